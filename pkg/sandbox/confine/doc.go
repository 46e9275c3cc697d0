// Package confine runs commands under a [sandbox.Sandbox]'s policy, enforced by the kernel.
//
// [Start] builds a [Jail] at the best [Level] that the machine allows, and proves it
// with a canary before it runs anything else. On Unix a jail is a helper process,
// which is the importing program started again; nothing needs to be installed.
//
// # Guarantees
//
// At every level, commands get a filtered environment, and end with their jail even if
// the program is killed, though a daemon can escape on macOS and at [None]. At [Reduced] they also read only the roots, system
// files and toolchains, write only the writable roots and their own temporary and
// cache folders, and have no network unless it is granted. A root that is a linked worktree or a submodule
// brings its git folder along, and at [Reduced] /dev/shm is shared with the machine. At [Full], denied names
// that git does not track cannot be read, and protected names cannot be changed.
//
// # Not covered
//
//   - What [Report.Gaps] lists for the level and the machine.
//   - Files that the user will later run outside, such as a Makefile.
//   - A denied file that appears or is replaced while a command is running is open to that
//     command: a replaced one for a moment, a new one until the next command starts.
//   - A denied file's content under another name, as a copy or a hard link made outside has it.
//   - A protected name that does not exist can be created. [Jail.Notes] reports it.
//   - On Linux a denied .env is a socket, so that programs that load one go on without it. A program that
//     copies only regular files, such as Python's shutil.make_archive, leaves it out and says nothing.
//   - Processor time, memory and disk space.
//
// # How a command is confined
//
// [Start], in jail.go, takes steps 1 to 4 once, and [Jail.Run] takes the rest for each command.
// The other files named here are below internal/.
//
//  1. A search of the roots for denied and protected names starts in the background (mask/scanner.go).
//  2. The policy becomes a list of grants (spec/spec.go): the roots, the system's files and the user's
//     toolchains (toolchain/grants.go), and a cache of the jail's own (toolchain/cache.go).
//  3. This system's back end (backend/backend.go) starts the helper process and sends it the grants
//     (process/launcher_unix.go, process/helper_unix.go). On Linux the helper has new namespaces. It builds
//     a root that holds only the grants (backend/root_linux.go), and puts one of its threads under Landlock,
//     where the kernel has it, and seccomp (backend/backend_linux.go). Windows has no helper, and only the level [None].
//  4. A canary runs as the first command, and tries what the level promises to stop (backend/canary.go).
//     If the level cannot be built or the canary gets through, steps 2 to 4 are taken for the next level.
//  5. The command gets a filtered environment (toolchain/env.go), and the search catches up with the
//     files (mask/masker.go). Denied names that git does not track are to be masked (mask/denied.go),
//     and protected names to be read-only (mask/restrictions.go).
//  6. The helper is sent these restrictions. On Linux it mounts over each path (backend/restrict_linux.go).
//     On macOS it writes them, with the grants, into a profile for sandbox-exec (backend/backend_darwin.go).
//  7. The helper forks the command (process/children_unix.go): on Linux from the restricted thread, and on
//     macOS through sandbox-exec. From then on the kernel confines it and all its descendants.
//  8. The helper finds those descendants by a tag or their session (process/tree_unix.go), and ends them on
//     [Process.Stop] or when its socket to the jail closes. On Windows a Job Object holds them
//     (process/launcher_windows.go).
//
// # Importing the package
//
// The helper and the canary are the importing program, started again with a flag and an environment
// variable. Init functions check os.Args for those, and in such a process take over before main. An importer
// needs that because its main, or that of its tests, calls nothing of this package and would otherwise run
// a second time. The flag alone selects nothing, so no command line reaches these modes. Packages that are
// initialised earlier run in those processes too, so their init functions should not print or need the environment.
package confine
