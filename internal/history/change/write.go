package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A Rewriter returns a file's new content, given its real path and its old content,
// which it must not modify. It is called again if another program changes the file meanwhile.
type Rewriter func(path string, old []byte) ([]byte, error)

// Rewrite changes the content of existing files: all of them or none, as one change to undo.
func (e *Engine) Rewrite(ctx context.Context, request Request, paths []string, rewrite Rewriter) error {
	return e.transact(ctx, request, func(tx *transaction) error { return tx.editFiles(paths, nil, rewrite.stage) })
}

// Write is [Engine.Rewrite] for one file, which it creates with its parents if need be. The old content is then nil.
func (e *Engine) Write(ctx context.Context, request Request, path string, rewrite Rewriter) error {
	return e.transact(ctx, request, func(tx *transaction) error { return tx.editFiles([]string{path}, rewrite, rewrite.stage) })
}

// editFiles stages each file with stageEdit, and commits. If create is not nil, it gives the content of a file that is missing.
func (tx *transaction) editFiles(paths []string, create Rewriter, stageEdit func(*transaction, *step, *sandbox.File) error) error {
	for _, path := range paths {
		if _, err := tx.add(path, sandbox.Write, create != nil); err != nil {
			return err
		}
	}
	if err := tx.lock(); err != nil {
		return err
	}
	done := map[sandbox.FileID]bool{}
	for i, s := range tx.steps {
		file, err := s.open()
		switch {
		case errors.Is(err, fs.ErrNotExist) && create != nil:
			err = tx.createFile(s, create)
		case err == nil && !done[file.Info.ID]: // hard links are one file, to be changed once
			done[file.Info.ID] = true
			err = stageEdit(tx, s, file)
		}
		if file != nil {
			_ = file.Close()
		}
		if err != nil {
			return err
		}
		if len(paths) > 1 && tx.Progress != nil {
			tx.Progress(int64(i+1), int64(len(paths)))
		}
	}
	if len(tx.activeSteps()) == 0 {
		return nil
	}
	return tx.commit()
}

// open opens the target as it is now that its folder is locked.
func (s *step) open() (*sandbox.File, error) {
	if s.exists && !s.info.Mode.IsRegular() && !s.info.Mode.IsDir() { // merely opening a device can set it going
		return nil, &fs.PathError{Op: "write", Path: s.path, Err: sandbox.ErrNotRegular}
	}
	return s.dir.Open(s.name)
}

func (tx *transaction) createFile(s *step, rewrite Rewriter) error {
	if s.namesFolder {
		return s.errNamesFolder("NAME")
	}
	content, err := tx.newContent(s, nil, rewrite)
	if err != nil {
		return err
	}
	s.After = []history.Item{{Kind: history.File}}
	s.new = fromBytes(content)
	return tx.stage(s)
}

// stage stages the new content of an open file, unless that is the same as the old.
func (rewrite Rewriter) stage(tx *transaction, s *step, file *sandbox.File) error {
	old, err := file.ReadAll()
	if err != nil {
		return err
	}
	content, err := tx.newContent(s, old, rewrite)
	if err != nil || bytes.Equal(content, old) {
		return err
	}
	s.old, s.new = fromBytes(old), fromBytes(content)
	err = tx.stageReplacement(s, file, history.Item{Kind: history.File, Size: int64(len(content))})
	if !s.InPlace {
		s.new = nil // it is on disk now, and many files must not all stay in memory
	}
	return err
}

func (tx *transaction) newContent(s *step, old []byte, rewrite Rewriter) ([]byte, error) {
	content, err := rewrite(s.path, old)
	if err != nil {
		return nil, err
	}
	return content, tx.Box.CheckSize(s.path, int64(len(content)))
}

// An Appender returns what to add to a file, given its real path and its content, which is empty if it is new.
type Appender func(path string, old *io.SectionReader) ([]byte, error)

// Append adds to the end of a file of any size, creating it if need be.
func (e *Engine) Append(ctx context.Context, request Request, path string, addition Appender) error {
	create := func(path string, _ []byte) ([]byte, error) {
		return addition(path, io.NewSectionReader(bytes.NewReader(nil), 0, 0))
	}
	return e.transact(ctx, request, func(tx *transaction) error { return tx.editFiles([]string{path}, create, addition.stage) })
}

// stage stages an addition to an open file, as a step in place that keeps all that the file has.
func (addition Appender) stage(tx *transaction, s *step, file *sandbox.File) error {
	added, err := addition(s.path, io.NewSectionReader(file, 0, file.Info.Size))
	if err != nil || len(added) == 0 {
		return err
	}
	if err := tx.Box.CheckSize(s.path, int64(len(added))); err != nil {
		return err
	}
	s.InPlace, s.appends = true, true
	s.Keep = file.Info.Size
	s.old, s.new = fromBytes(nil), fromBytes(added)
	return tx.stageReplacement(s, file, history.Item{Kind: history.File, Size: int64(len(added))})
}

// MakeFolder creates a folder and its parents. One that exists is fine.
func (e *Engine) MakeFolder(ctx context.Context, request Request, path string) error {
	return e.transact(ctx, request, func(tx *transaction) error {
		s, err := tx.add(path, sandbox.Write, true)
		switch {
		case err != nil:
			return err
		case s.exists && s.info.Mode.IsDir():
			return nil
		case s.exists:
			return fmt.Errorf("%s exists and is not a folder; choose another name", s.path)
		}
		tx.change.Targets[0].Kind = history.Folder
		s.After = []history.Item{{Kind: history.Folder}}
		if err := tx.stage(s); err != nil {
			return err
		}
		return tx.commit()
	})
}

// Preview is a dry run of [Engine.Rewrite] on one file: it refuses what that would, and writes nothing.
func Preview(box *sandbox.Sandbox, path string, rewrite Rewriter) error {
	entry, err := box.Resolve(path, sandbox.Write)
	if err != nil {
		return err
	}
	defer entry.Close()
	file, err := entry.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	old, err := file.ReadAll()
	if err != nil {
		return err
	}
	content, err := rewrite(entry.Path, old)
	if err != nil || bytes.Equal(content, old) {
		return err
	}
	dir, _ := entry.Parent()
	return cmp.Or(checkNotReadOnly(entry.Path, file.Info), dir.Writable(entry.Name()), box.CheckSize(entry.Path, int64(len(content))))
}
