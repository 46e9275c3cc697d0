package change

import (
	"log/slog"
	"strconv"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// maxFoldersSearched bounds the time that a search for temporary files adds to the start.
const maxFoldersSearched = 20_000

// tempName is where a step is staged. It follows from the record, so that recovery can find the file.
func tempName(id string, target int) string {
	return sandbox.TempName(id + "-" + strconv.Itoa(target))
}

func (tx *transaction) temp(s *step) string { return tempName(tx.change.ID, s.Target) }

// removeTemps removes what has been staged, and reports whether it is all gone.
func (tx *transaction) removeTemps() (all bool) {
	all = true
	for _, s := range tx.steps {
		info, err := s.dir.Stat(tx.temp(s))
		if err != nil {
			continue
		}
		if err := removeTree(s.dir, sandbox.DirEntry{Name: tx.temp(s), Type: info.Mode.Type()}, "", nil); err != nil {
			slog.Warn("cannot remove a temporary file", "cause", err)
			all = false
		}
	}
	return all
}

// removeMovedTemps removes a dead process's temporary files from a folder that has been moved since.
// It searches the allowed folders from the top down.
func removeMovedTemps(box *sandbox.Sandbox, change history.Change) {
	temps := map[string]bool{}
	for i := range change.Targets {
		temps[tempName(change.ID, i)] = true
	}
	var folders []string
	for _, root := range box.Roots() {
		folders = append(folders, root.Path)
	}
	for i := 0; i < min(len(folders), maxFoldersSearched); i++ {
		dir, err := box.OpenDir(folders[i])
		if err != nil {
			continue
		}
		listing, _ := dir.List() // what cannot be listed or removed stays as it is
		for _, entry := range listing.Temporary {
			if temps[entry.Name] {
				_ = removeTree(dir, entry, "", nil)
			}
		}
		for _, entry := range listing.Entries {
			if entry.Type.IsDir() {
				folders = append(folders, dir.Join(entry.Name))
			}
		}
		_ = dir.Close()
	}
}
