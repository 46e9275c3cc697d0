package tool

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/tool/word"
)

// DefaultMaxOutput is the default of --max-output, in bytes. Hosts cut a reply at about 40 KB, without saying where.
const DefaultMaxOutput = 32 << 10

// A Result is a tool's answer. The zero value is an empty one.
type Result struct {
	// Text is cut, with a note, if it exceeds [Call.MaxOutput]. Use a [Page] for a list that may.
	Text string
	// Media, if set, is sent in place of Text and does not count against the budget.
	Media mcp.Content
	// Notes say what was cut or skipped, and with which arguments to go on.
	// They follow in a block of their own, so that no model takes them for content.
	Notes []string

	structured []byte
}

// Textf returns a result that is only formatted text.
func Textf(format string, args ...any) Result { return Result{Text: fmt.Sprintf(format, args...)} }

// Notef adds a note.
func (r *Result) Notef(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// render puts the result in the protocol's form. Tools page their own answers;
// the cut here is what holds the limit for those that cannot, and for errors.
func (r *Result) render(maxOutput int) *mcp.CallToolResult {
	text, notes := r.Text, strings.Join(r.Notes, "\n")
	if len(text)+len(notes) > maxOutput {
		notes = Cut(notes, max(maxOutput/2, maxOutput-len(text)))
	}
	if len(text)+len(notes) > maxOutput {
		notes = strings.TrimSpace(fmt.Sprintf("This reply of %d bytes was cut to fit --max-output. Ask for less at a time.\n%s", len(text), notes))
		text = Cut(text, maxOutput-len(notes))
	}
	rendered := &mcp.CallToolResult{Content: []mcp.Content{r.Media}, RawStructuredContent: r.structured}
	if r.Media == nil {
		rendered.Content[0] = mcp.NewTextContent(text)
	}
	if notes != "" {
		rendered.Content = append(rendered.Content, mcp.NewTextContent(notes))
	}
	return rendered
}

// Cut returns at most limit bytes from the start of text, without splitting a character or, if it can, a word.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := max(limit, 0)
	for end > 0 && end > limit-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:word.Start(text, end, end/4)]
}

// OneLine returns a name as it is, or quoted if it could pass for more than one line of a listing.
func OneLine(name string) string {
	for _, r := range name {
		if r < ' ' || r > '~' && (unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == utf8.RuneError) {
			return strconv.Quote(name)
		}
	}
	return name
}
