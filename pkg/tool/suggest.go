package tool

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// nearest returns the choice that a mistaken name is plainly a form of, or "".
// A far-fetched guess is worse than none, because a model will follow it.
func nearest(name string, choices []string) (best string) {
	name = MatchKey(Cut(name, 100))
	fewest := (len(name)+1)/3 + 1
	for _, choice := range choices {
		key := MatchKey(choice)
		edits := levenshtein.ComputeDistance(name, key)
		// As with file_path for path, dry for dryRun, and txet for text.
		if len(name) > 2 && (strings.Contains(name, key) || strings.HasPrefix(key, name) || sortedLetters(name) == sortedLetters(key)) {
			edits = min(edits, 1)
		}
		if edits < fewest {
			best = choice
			fewest = edits
		}
	}
	return best
}

func sortedLetters(name string) string { return string(slices.Sorted(slices.Values([]byte(name)))) }

// Suggest says what to give in place of a name that is none of the choices.
func Suggest(name string, choices []string) string {
	if choice := nearest(name, choices); choice != "" {
		return `Did you mean "` + choice + `"?`
	}
	return "The choices are: " + strings.Join(choices, ", ")
}
