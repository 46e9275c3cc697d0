package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// searchedFolders are searched for links, besides the folders that an entry of credentialStores leads through.
var searchedFolders = []string{".ssh", ".config", ".local", "share", ".cache", "library", "application support", "appdata", "roaming", "local"}

const (
	maxLinkDepth  = 6   // ends a loop of linked folders
	maxSubfolders = 256 // a root with more entries is searched at its top only
)

// findLinkTargets returns a rule for each file or folder that a hidden name leads to through a link, as dotfile
// managers make them. Reading whole roots would take too long, so it looks in the home folder, in each
// root and its subfolders, and from those in the folders that programs keep credentials in.
func (s *Sandbox) findLinkTargets() rules {
	withoutTargets := *s // the search must not ask for its own result
	withoutTargets.linkTargets = func() rules { return nil }
	var targets rules
	for _, r := range s.roots {
		targets = append(targets, dirPolicy{box: &withoutTargets, path: r.Path}.searchLinks(0, false, true)...)
	}
	if s.home != "" {
		targets = append(targets, dirPolicy{box: &withoutTargets, path: s.home}.searchLinks(0, false, false)...)
	}
	return targets
}

// searchLinks searches one folder. linked says that its path crosses a link, and isRoot that every subfolder is wanted.
func (p dirPolicy) searchLinks(depth int, linked, isRoot bool) (targets rules) {
	entries, _ := os.ReadDir(p.path) // a folder that cannot be read has no links to follow
	for _, entry := range entries {
		name, folded, kind := entry.Name(), foldName(entry.Name()), entry.Type()
		path := join(p.path, name)
		isLink := kind&fs.ModeSymlink != 0
		if isLink {
			info, err := os.Stat(path)
			if err != nil {
				continue
			}
			kind = info.Mode().Type()
		}
		if (linked || isLink) && (kind.IsDir() || kind.IsRegular()) {
			if reason, _ := p.whyHidden(name, kind); reason == Secret {
				if target := realPath(path); !isTemplate(foldName(filepath.Base(target))) {
					targets = append(targets, literalRule(target))
				}
				continue
			}
		}
		if !kind.IsDir() || depth == maxLinkDepth {
			continue
		}
		leadsToSecrets := secrets().byFolder[folded] != nil || slices.Contains(searchedFolders, folded) || isEnvFile(folded)
		if leadsToSecrets || isRoot && !isLink && len(entries) <= maxSubfolders {
			targets = append(targets, p.enter(name).searchLinks(depth+1, linked || isLink, false)...)
		}
	}
	return targets
}
