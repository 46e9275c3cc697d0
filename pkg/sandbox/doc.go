// Package sandbox gives access to files under one [Policy]: allowed folders,
// read-only folders, denied and protected names, file types and a size limit.
//
// [Sandbox.Resolve] is the only way in from a path. It walks the path one name
// at a time through directory handles, reads each symbolic link itself, and
// checks every name on the way. What it returns holds a [Dir], whose methods
// take single names and never follow a link.
//
// # Guarantees
//
//   - No operation reads or changes anything outside the roots, even if a link
//     or folder is swapped in while the operation runs.
//   - A denied name cannot be reached through a link, another case, a
//     [LookAlike] or a short name, or by renaming a folder above it, and is left out of listings.
//   - Opening a pipe, socket or device fails at once instead of blocking.
//   - No handle is held between operations, so a drive can be ejected, and a
//     root that is deleted and made again keeps working.
//
// # Not covered
//
//   - Rules go by name. A hard link to a denied file, or a copy of it that
//     another program makes, is an ordinary file. The target of a link with a
//     secret's name is hidden only if the link was near the top of a root or the
//     home folder when the sandbox was first used.
//   - Whatever is mounted below a root is inside it.
//   - A folder that another program moves away stays usable through a [Dir]
//     that is already open on it.
//
// Package confine enforces the same policy on processes.
package sandbox
