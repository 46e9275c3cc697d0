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
// cache folders, and have no network unless it is granted. At [Full], denied names
// that git does not track cannot be read, and protected names cannot be changed.
//
// # Not covered
//
//   - What [Report.Gaps] lists for the level and the machine.
//   - Files that the user will later run outside, such as a Makefile.
//   - A denied file that appears or is replaced while a command is running is open to that
//     command: a replaced one for a moment, a new one until the next command starts.
//   - A denied file's content under another name, as a copy or a hard link made outside has it.
//   - A protected name that does not exist can be created. [Jail.News] reports it.
//   - Processor time, memory and disk space.
package confine
