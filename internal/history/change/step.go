package change

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A step is the work on one target. Its [history.Step] goes into the record, and the rest serves to apply it.
type step struct {
	history.Step
	path string
	dir  *sandbox.Dir
	name string
	// info describes the target as it was when Before was read, and exists says whether it was there.
	info   sandbox.Info
	exists bool
	// old and new give the content of Before's and After's files, where it is at hand.
	old, new source
	// appends is set for an append, which still applies if another program has added to the file meanwhile.
	appends bool
	// namesFolder is set if the path was typed with a final slash.
	namesFolder bool
	// respelled is set on a move's destination that is only another spelling of its source.
	respelled bool
}

// active reports whether anything has been staged. A file whose content would not change has nothing.
func (s *step) active() bool { return len(s.Before)+len(s.After) > 0 }

func (s *step) errNamesFolder(fileName string) error {
	return fmt.Errorf("%s was given with a final slash, but would be a file. Give the file's full path, such as %s", s.path, filepath.Join(s.path, fileName))
}

// add resolves a target, and returns its step with nothing staged. With makeParents, its missing folders are created.
func (tx *transaction) add(path string, intent sandbox.Intent, makeParents bool) (*step, error) {
	entry, err := tx.Box.Resolve(path, intent|sandbox.Write)
	if err != nil {
		return nil, err
	}
	if makeParents {
		var made []string
		made, err = entry.MakeParents()
		for _, folder := range made {
			tx.change.MadeFolders = append(tx.change.MadeFolders, history.Name(folder))
		}
	}
	dir, missing := entry.Parent()
	if err := cmp.Or(err, missing); err != nil {
		_ = entry.Close()
		return nil, err
	}
	if tx.folders[dir.Path()] == nil {
		tx.folders[dir.Path()] = dir
		tx.onClose(func() { _ = entry.Close() })
	} else {
		_ = entry.Close()
	}
	s := &step{Target: len(tx.steps), path: entry.Path, dir: tx.folders[dir.Path()], name: entry.Name(), info: entry.Info, exists: entry.Exists}
	s.namesFolder = path != "" && os.IsPathSeparator(path[len(path)-1])
	tx.steps = append(tx.steps, s)
	tx.change.Targets = append(tx.change.Targets, history.Target{Path: history.Name(s.path), Kind: history.KindOf(s.info.Mode)})
	return s, nil
}

// addRecorded is add for a path out of a record, which must still lead to the same place.
func (tx *transaction) addRecorded(target history.Target, makeParents bool) (*step, error) {
	s, err := tx.add(string(target.Path), sandbox.NoFollow|sandbox.Exact, makeParents)
	if err != nil {
		return nil, err
	}
	if len(tx.steps) == 2 && tx.change.Move {
		tx.respell(tx.steps[0], s, filepath.Base(string(target.Path)))
	}
	if s.path != string(target.Path) {
		return nil, fmt.Errorf("%s now leads to %s, so it was left alone", target.Path, s.path)
	}
	tx.change.Targets[s.Target].Kind = target.Kind
	return s, nil
}
