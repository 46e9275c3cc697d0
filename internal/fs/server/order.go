package server

import (
	"encoding/json/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// anyFile is the key of a request that may touch every file, and the start of each file's key.
const anyFile = "file:"

// access keeps calls in order if they name the same path, or one below the other's.
// All changes keep their order too, since undo takes back the latest.
func (s *server) access(t *tool.Tool, arguments []byte) tool.Access {
	writes := t != nil && !t.Hints.ReadOnly
	return tool.Access{Writes: writes, Keys: func() []string {
		keys := []string{anyFile}
		if t != nil && t.Group != "history" {
			keys = pathKeys(s.grants.Latest(), arguments)
		}
		if writes {
			keys = append(keys, "history")
		}
		return keys
	}}
}

// pathKeys returns a key for each path in a call's arguments, the same for every spelling.
// If it cannot tell what the call touches, it returns anyFile.
func pathKeys(box *sandbox.Sandbox, arguments []byte) (keys []string) {
	var args struct {
		Path        string   `json:"path"`
		Paths       []string `json:"paths"`
		Source      string   `json:"source"`
		Destination string   `json:"destination"`
	}
	err := json.Unmarshal(arguments, &args)
	paths := slices.Concat(args.Paths, []string{args.Path, args.Source, args.Destination})
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	if box == nil || err != nil || len(paths) == 0 {
		return []string{anyFile}
	}
	for _, path := range paths {
		for _, intent := range []sandbox.Intent{sandbox.Read, sandbox.NoFollow} { // A link stands for its target and for itself.
			entry, err := locate(box, path, intent)
			if err != nil {
				return []string{anyFile}
			}
			folded := foldPath(filepath.ToSlash(entry.Path))
			keys = append(keys, anyFile+strings.TrimSuffix(folded, "/")+"/")
		}
	}
	return slices.Compact(keys)
}
