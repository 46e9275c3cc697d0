// Package sandbox gives access to files under one [Policy]: allowed folders,
// read-only folders, denied and protected names, file types and a size limit.
// Well-known secrets, such as .env and .ssh, are hidden by default.
//
// Most programs need five things:
//
//   - [New] makes a [Sandbox] from a policy.
//   - [Sandbox.ReadFile] reads a file.
//   - [Sandbox.WriteFile] writes one, atomically.
//   - [Sandbox.FS] gives the first folder as an [io/fs.FS], to walk, glob or serve.
//   - A [Refusal] is the error for what the policy forbids. Its message is fit to show to a person or a model.
//
// For example:
//
//	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: "~/notes"}}})
//	...
//	err = box.WriteFile("todo.md", []byte("milk\n"), 0o644)
//	_, err = box.ReadFile("../.ssh/id_ed25519") // a *Refusal
//
// # Working by handle
//
// To make, move or remove files, or to walk a large tree quickly, call [Sandbox.Resolve], on which the rest is built.
// It walks a path one name at a time through directory handles, reads each symbolic link itself, and checks every
// name on the way. The [Entry] that it returns holds a [Dir], whose methods take single names and never follow a link.
//
// # Guarantees
//
//   - No operation reads or changes anything outside the roots, even if a link
//     or folder is swapped in while the operation runs.
//   - A hidden name cannot be reached through a link, another case, a [LookAlike] or
//     a short name, or by renaming a folder above it, and is left out of listings.
//   - A reader of a file that [Sandbox.WriteFile] writes sees the old content or the new, even after a crash.
//   - Opening a pipe, socket or device fails at once instead of blocking.
//   - A Sandbox holds no handle between operations, so a drive can be ejected,
//     and a root that is deleted and made again keeps working.
//
// # Not covered
//
//   - Rules go by name, and by content only for settings files such as .npmrc. A hard link to a hidden
//     file, or a copy under an unrelated name, is an ordinary file.
//   - The target of a link with a secret's name is hidden only if the link was near the top
//     of a root or the home folder when the sandbox was first used.
//   - Whatever is mounted below a root is inside it.
//   - A folder that another program moves away stays usable through a [Dir] that is already open on it.
//   - [Sandbox.WriteFile] takes no lock and keeps no old content: the last writer wins.
//     [Dir.TryLock] and [Dir.ReplaceFile] are for programs that must not lose another's write.
//   - The policy binds only calls to this package. Package confine enforces it on processes.
package sandbox
