package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A Rewriter returns a file's new content, given its real path and its old content,
// which it must not modify. It is called again if another program changes the file meanwhile.
type Rewriter func(path string, old []byte) ([]byte, error)

// Rewrite changes the content of existing files: all of them or none, as one step to undo.
func (e *Engine) Rewrite(ctx context.Context, request Request, paths []string, rewrite Rewriter) error {
	return e.transact(ctx, request, func(tx *transaction) error { return tx.rewriteAll(paths, false, rewrite) })
}

// Write is [Engine.Rewrite] for one file, which it creates with its parents if need be. The old content is then nil.
func (e *Engine) Write(ctx context.Context, request Request, path string, rewrite Rewriter) error {
	return e.transact(ctx, request, func(tx *transaction) error { return tx.rewriteAll([]string{path}, true, rewrite) })
}

func (tx *transaction) rewriteAll(paths []string, create bool, rewrite Rewriter) error {
	for _, path := range paths {
		if _, err := tx.add(path, sandbox.Write, create); err != nil {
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
		case errors.Is(err, fs.ErrNotExist) && create:
			err = tx.createFile(s, rewrite)
		case err == nil && !done[file.Info.ID]: // hard links are one file, to be changed once
			done[file.Info.ID] = true
			err = tx.rewriteFile(s, file, rewrite)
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
	if !slices.ContainsFunc(tx.steps, (*step).active) {
		return nil
	}
	return tx.commit()
}

// open opens the target as it is now that its folder is locked.
func (s *step) open() (*sandbox.File, error) {
	if s.exists && !s.seen.Mode.IsRegular() && !s.seen.Mode.IsDir() { // merely opening a device can set it going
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
	s.After, s.new = []history.Item{{Kind: history.File}}, fromBytes(content)
	if err := tx.begin(); err != nil {
		return err
	}
	return tx.stage(s)
}

func (tx *transaction) rewriteFile(s *step, file *sandbox.File, rewrite Rewriter) error {
	old, err := file.ReadAll()
	if err != nil {
		return err
	}
	content, err := tx.newContent(s, old, rewrite)
	if err != nil || bytes.Equal(content, old) {
		return err
	}
	if err := tx.begin(); err != nil {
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
	return e.transact(ctx, request, func(tx *transaction) error {
		s, err := tx.add(path, sandbox.Write, true)
		if err != nil {
			return err
		}
		if err := tx.lock(); err != nil {
			return err
		}
		file, err := s.open()
		if errors.Is(err, fs.ErrNotExist) {
			err = tx.createFile(s, func(path string, _ []byte) ([]byte, error) {
				return addition(path, io.NewSectionReader(bytes.NewReader(nil), 0, 0))
			})
		} else if err == nil {
			defer file.Close()
			err = tx.stageAddition(s, file, addition)
		}
		if err != nil || !s.active() {
			return err
		}
		return tx.commit()
	})
}

func (tx *transaction) stageAddition(s *step, file *sandbox.File, addition Appender) error {
	added, err := addition(s.path, io.NewSectionReader(file, 0, file.Info.Size))
	if err != nil || len(added) == 0 {
		return err
	}
	if err := tx.Box.CheckSize(s.path, int64(len(added))); err != nil {
		return err
	}
	if err := tx.begin(); err != nil {
		return err
	}
	s.InPlace, s.appends, s.Keep, s.old, s.new = true, true, file.Info.Size, fromBytes(nil), fromBytes(added)
	return tx.stageReplacement(s, file, history.Item{Kind: history.File, Size: int64(len(added))})
}

// MakeFolder creates a folder and its parents. One that exists is fine.
func (e *Engine) MakeFolder(ctx context.Context, request Request, path string) error {
	return e.transact(ctx, request, func(tx *transaction) error {
		s, err := tx.add(path, sandbox.Write, true)
		switch {
		case err != nil:
			return err
		case s.exists && s.seen.Mode.IsDir():
			return nil
		case s.exists:
			return fmt.Errorf("%s exists and is not a folder; choose another name", s.path)
		}
		tx.change.Targets[0].Kind, s.After = history.Folder, []history.Item{{Kind: history.Folder}}
		if err := tx.begin(); err != nil {
			return err
		}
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
