package resources

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

const maxTypedLength = 4096

// Complete suggests paths, with a slash after each folder.
func (p *Provider) Complete(ctx context.Context, argument, typed string) []string {
	box, err := p.Grants.Sandbox(ctx, nil)
	if err != nil || argument != "path" || len(typed) > maxTypedLength {
		return nil
	}
	if !serve.CompletesTemplate(ctx) {
		return completePath(box, typed)
	}
	// The template's path is absolute but has no first slash. Someone who types a relative one gets it in full.
	values := completePath(box, absolutePath(typed))
	if values == nil {
		values = completePath(box, filepath.ToSlash(box.Roots()[0].Path)+"/"+typed)
	}
	for i, value := range values {
		values[i] = strings.TrimPrefix(value, "/")
	}
	return values
}

// absolutePath turns the template's path back into an absolute one, which on Windows starts with a drive.
func absolutePath(typed string) string {
	typed = strings.TrimPrefix(typed, "/")
	if filepath.VolumeName(typed) != "" {
		return typed
	}
	return "/" + typed
}

// completePath offers the roots that start as typed, and the names in the typed folder that do.
func completePath(box *sandbox.Sandbox, typed string) (values []string) {
	typed = filepath.ToSlash(typed)
	for _, root := range box.Roots() {
		value := filepath.ToSlash(root.Path) + "/"
		if value != typed && (hasFoldedPrefix(value, typed) || hasFoldedPrefix("/"+value, typed)) {
			values = append(values, value)
		}
	}
	folder, start := path.Split(typed)
	if strings.HasPrefix(folder, "/") && !filepath.IsAbs(folder) { // Windows would take it as relative.
		return values
	}
	dir, err := box.OpenDir(folder)
	if err != nil {
		return values
	}
	defer dir.Close()
	listing, _ := dir.List() // A folder that cannot be read has nothing to offer.
	for _, entry := range listing.Entries {
		value := folder + entry.Name
		if entry.Type.IsDir() {
			value += "/"
		}
		if hasFoldedPrefix(entry.Name, start) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values) // A nested root is found both ways.
}

// hasFoldedPrefix ignores case and look-alike characters.
func hasFoldedPrefix(name, typed string) bool {
	return strings.HasPrefix(strings.ToLower(sandbox.LookAlike(name)), strings.ToLower(sandbox.LookAlike(typed)))
}
