package walk

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// maxCombinations bounds the work for one name, which is matched against each in turn.
const maxCombinations = 1000

func hasTooManyCombinations(pattern string) bool {
	combinations := 1
	for _, group := range strings.Split(pattern, "{")[1:] {
		combinations *= max(strings.Count(group, ",")+1, 2)
		if combinations > maxCombinations {
			return true
		}
	}
	return false
}

const escapeOrClass = `(?s)\\.|\[(?:\\.|[^\]])*\]`

// tokens finds the escapes, classes and single characters that make up a valid glob.
var tokens = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(escapeOrClass + `|.`) })

// extensions finds what follows the last dot of a glob, or of an alternative between braces.
// It finds escapes and classes too, so that a dot inside one is passed over.
var extensions = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(escapeOrClass + `|\.(?:` + escapeOrClass + `|\{[^{}/]*\}|[^./*{},\[\\])*\**(?:[,}]|$)`)
})

func replaceExtensions(pattern string, replace func(extension string) string) string {
	return extensions().ReplaceAllStringFunc(pattern, func(match string) string {
		if match[0] != '.' {
			return match
		}
		return replace(match)
	})
}

func extensionInEitherCase(pattern string) string { return replaceExtensions(pattern, inEitherCase) }

// inEitherCase turns each letter outside a class into a class of its cases.
func inEitherCase(pattern string) string {
	return tokens().ReplaceAllStringFunc(pattern, func(token string) string {
		r := []rune(token)[0]
		if unicode.ToLower(r) == unicode.ToUpper(r) {
			return token
		}
		return string([]rune{'[', r, unicode.ToLower(r), unicode.ToUpper(r), ']'})
	})
}

// splitOutsideBraces splits a pattern at each separator that is not between braces.
func splitOutsideBraces(pattern, separator string) (parts []string) {
	depth, start := 0, 0
	for _, at := range tokens().FindAllStringIndex(pattern, -1) {
		switch token := pattern[at[0]:at[1]]; {
		case token == separator && depth == 0:
			parts = append(parts, pattern[start:at[0]])
			start = at[1]
		case token == "{":
			depth++
		case token == "}":
			depth--
		}
	}
	return append(parts, pattern[start:])
}

// expandPaths spells out the braces that can span several names, as those of {src/lib,cmd}/*.go do.
func expandPaths(pattern string) (branches []string) {
	for _, at := range tokens().FindAllStringIndex(pattern, -1) {
		if pattern[at[0]] != '{' {
			continue
		}
		group := splitOutsideBraces(pattern[at[1]:], "}")[0]
		if strings.Contains(group, "/") || strings.Contains(group, anyDepth) {
			after := strings.TrimPrefix(pattern[at[1]+len(group):], "}")
			for _, alternative := range splitOutsideBraces(group, ",") {
				branches = append(branches, expandPaths(pattern[:at[0]]+alternative+after)...)
			}
			return branches
		}
	}
	return []string{pattern}
}

// quoteGroups makes brackets, braces and commas plain text. Its first pairs keep the escapes that are there.
var quoteGroups = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, `\]`, `\]`, `\{`, `\{`, `\}`, `\}`, `\,`, `\,`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`, `,`, `\,`)

// withLiteralGroups gives each class and each pair of braces one more alternative: its own text.
// If that makes too many combinations, they stand only for their text.
func withLiteralGroups(pattern string) string {
	var result strings.Builder
	for _, at := range tokens().FindAllStringIndex(pattern, -1) {
		token := pattern[at[0]:at[1]]
		if token == "{" {
			token = `{\{` + quoteGroups.Replace(splitOutsideBraces(pattern[at[1]:], "}")[0]) + `\},`
		} else if token[0] == '[' && len(token) > 1 {
			token = "{[" + quoteGroups.Replace(token[1:len(token)-1]) + "]," + quoteGroups.Replace(token) + "}"
		}
		result.WriteString(token)
	}
	if hasTooManyCombinations(result.String()) {
		return quoteGroups.Replace(pattern)
	}
	return result.String()
}
