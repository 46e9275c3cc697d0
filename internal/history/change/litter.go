package change

import (
	"strconv"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// mostFoldersSearched bounds the time that a search for temporary files adds to the start.
const mostFoldersSearched = 20_000

func tempName(id string, target int) string {
	return sandbox.TempName(id + "-" + strconv.Itoa(target))
}

// removeMovedTemps removes a dead change's temporary files from a folder that has been moved since.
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
	for i := 0; i < min(len(folders), mostFoldersSearched); i++ {
		dir, err := box.OpenDir(folders[i])
		if err != nil {
			continue
		}
		listing, _ := dir.List() // what cannot be listed or removed stays as it is
		for _, entry := range listing.Temporary {
			if temps[entry.Name] {
				_ = removeTree(dir, entry.Name, nil)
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
