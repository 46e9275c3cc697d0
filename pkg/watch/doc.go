// Package watch reports changes to the files and trees of a [sandbox.Sandbox].
//
// Make one [Watcher] for a sandbox with [New]. Start a [Watch] on each path of
// interest, call [Watch.Next] in a loop to read its events, and close it when done.
//
// A Watcher remembers what each watched folder holds, and makes events by
// comparing that with the disk. The kernel, through fsnotify, only says where to
// look. Where it cannot, the same comparison runs on a timer: on network and FUSE
// file systems, past the system's limit on watches, and on Windows.
//
// # Guarantees
//
//   - Every change that lasts is followed by an event, so a program that reads a
//     path again on each event, before it asks for more, ends up with what the disk holds.
//   - A watch is on a path, not on a file. The path need not exist, and it survives
//     a save by rename, log rotation, or the removal of any folder above it.
//   - What is in a folder that appears or goes is reported name by name.
//   - The first change to a path is reported at once. Those that follow closely are
//     merged, into one event every 100 ms at the least.
//   - A full kernel queue costs a rescan and loses nothing. A slow reader delays no other.
//   - Folders are read only through the sandbox's handles. No event names anything
//     outside the roots, a denied name, or one of the sandbox's temporary files.
//   - Watches share their folders, and the last one to close frees them.
//
// # Not covered
//
//   - Events are not a history. A move is a removal and a creation, order across
//     paths is not kept, and an event may repeat an earlier one.
//   - Links inside a tree are reported but not followed. If the watched path itself
//     leads through a link, a new target is noticed at the next poll.
//   - The kernel does not report writes through a memory map or through a hard link
//     in another folder. Polling sees those, but not a file that comes and goes between polls.
//   - Only Linux can be given a handle to watch. On macOS fsnotify takes a path and
//     follows links, so it may listen to their targets, though nothing is reported of them.
//   - A file system that hangs holds up every watch of its [Watcher].
package watch
