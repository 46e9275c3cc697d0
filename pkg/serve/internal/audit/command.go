package audit

import (
	"regexp"
	"strings"
	"sync"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// omitted stands in the log for a file's content that a command spells out.
const omitted = "[CONTENT]"

// These patterns go by the look of a command, not by its grammar. A parser would
// know only one shell, and would miss what is quoted for ssh or sh -c.
const shellText = `(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^'"\\\s;&|<>()])`

var (
	// hereDocument's group is the word that ends it. It also matches arithmetic and <<<, to pass over them.
	hereDocument = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\(\(.*?\)\)|<<<|<<-?[ \t]*['"\\]*([^\s'"\\;&|<>()]+)`)
	})
	inlineContent = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)` + strings.Join([]string{
			`(\b(?:echo|printf) )(?:` + shellText + `| )+?( *(?:>>? *[^&>\s]|\| *(?:sudo +)?tee\b))`,
			`(\b(?:echo|printf) )(?:` + shellText + `| )*(?:'[^']*|"(?:[^"\\]|\\.)*\\?)$`, // cut before its quote closes
			`(<<< *)(?:` + shellText + `|['"].*)+`,
			`(@['"]\r?\n).*?(\n['"]@|$)`, // PowerShell
		}, "|"))
	})
)

// loggableCommand leaves out here-documents, here-strings, and what echo or printf sends to a file.
func loggableCommand(command string) string {
	return maskAndCut(withoutHereDocuments(command), maxCommand, func(text string) string {
		return maskForLog(inlineContent().ReplaceAllString(text, "$1$3$4$5"+omitted+"$2$6"))
	})
}

func withoutHereDocuments(command string) string {
	var kept strings.Builder
	var ends []string // the words that end the documents which are still open
	var inside bool   // the first of those documents has been replaced by omitted
	for line := range strings.Lines(command) {
		if len(ends) > 0 {
			// In a quoted command, the closing quote follows the word.
			rest, found := strings.CutPrefix(strings.TrimLeft(line, "\t"), ends[0])
			if !found || strings.TrimRight(rest, "'\")\r\n") != "" {
				if !inside {
					kept.WriteString(omitted + "\n")
				}
				inside = true
				continue
			}
			ends = ends[1:]
			inside = false
		} else if strings.Contains(line, "<<") {
			for _, match := range hereDocument().FindAllStringSubmatch(tool.Cut(line, maxCommand+maskMargin-kept.Len()), -1) {
				if match[1] != "" {
					ends = append(ends, match[1])
				}
			}
		}
		kept.WriteString(line)
	}
	return kept.String()
}
