// Package change makes every change to files, so that none is half made or lost and each can be undone
// for as long as the store keeps it, unless it was asked to be permanent.
//
// An [Engine] runs each operation as a transaction (transaction.go). That has one step for each path that it
// touches, and a step is a pair of descriptions: what is at the path Before, and what will be there After.
// The steps and the old content are kept in one record of package history.
//
// # How an edit is recorded
//
//  1. [Engine.Rewrite] (write.go) resolves each path in the sandbox, locks the folders (lock.go),
//     reads each file, and asks its caller for the new content.
//  2. stageReplacement (stage.go) begins a record in the store's folder "pending", and writes the new content
//     to a temporary file beside the target. save (content.go) copies the old content into the record.
//  3. commit (commit.go) seals the record: it adds the steps, and syncs it and the temporary files.
//     Up to here, a failure or a cancellation has touched no target.
//  4. commit applies each step: it checks that the file still is as Before says, and renames the temporary file over it.
//     If another program got there first, transact (engine.go) starts again from 1.
//     A file that a rename would harm, such as one with hard links, is overwritten instead (inplace.go).
//  5. close (transaction.go) moves the record to the folder "done", which lists the change, and releases the locks.
//
// delete.go, copy.go and move.go stage other steps, for whole trees too (tree.go), and commit in the same way.
// A move within one file system is a single rename, so its record has two paths and no steps.
//
// # How it is undone
//
//  1. [Engine.Undo] (undo.go) finds the change in the list (list.go), and opens its record.
//  2. restore starts a new transaction on the same paths. Unless forced, it refuses if a path is no longer
//     as its step's After says, since a later change would be lost. Force applies only where old content can come back
//     with its own type and mode, so not to a move, a creation or an append.
//  3. stageReverse stages each step's Before, with the content that the record holds.
//  4. The transaction commits as an edit does, into a record of its own that names the change that it undoes.
//
// No finished record is ever rewritten. A change counts as undone while a later one, not itself undone,
// names it. To redo a change is therefore to undo its undo.
//
// # After a failure or a crash
//
// If a step fails, commit rolls back those that it has applied (rollback.go). If the process dies, its record stays
// in "pending" with nobody holding its lock, and the next [Engine.Recover] (recover.go) compares the paths with the steps:
// it lists the change if all were applied, and otherwise rolls it back. A change that can be neither finished nor rolled
// back goes to the folder "interrupted", where its old content is kept and reported (interrupted.go).
package change
