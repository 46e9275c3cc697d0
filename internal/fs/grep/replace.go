package grep

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcptrio/mcptrio/internal/fs/edit"
)

// maxMatches, in one file, bounds the memory that a replacement takes.
const maxMatches = 1_000_000

// A Replacer works out what replacing a pattern does to a text. It is for one goroutine.
type Replacer struct {
	ctx        context.Context
	scanner    *scanner
	submatcher *submatcher
	regexp     *regexp.Regexp // only to expand the template
	template   []byte
}

// NewReplacer takes the replacement as plain text if literal is set, or else with $1, ${name} and $$.
func NewReplacer(ctx context.Context, pattern *Pattern, replacement string, literal bool) (*Replacer, error) {
	re, err := regexp.Compile(pattern.source)
	if err != nil {
		return nil, err
	}
	replacement = strings.ReplaceAll(replacement, "\r\n", "\n")
	if literal {
		replacement = strings.ReplaceAll(replacement, "$", "$$")
	} else {
		replacement, err = checkTemplate(re, replacement)
	}
	if err != nil {
		return nil, err
	}
	submatcher := newSubmatcher(ctx, pattern.program, re.NumSubexp())
	return &Replacer{ctx: ctx, scanner: newScanner(ctx, pattern, span{}), submatcher: submatcher, regexp: re, template: []byte(replacement)}, nil
}

// checkTemplate puts references in braces and refuses those that name no group.
// regexp would take $1st for the group "1st", and quietly put nothing for it or for $HOME.
func checkTemplate(re *regexp.Regexp, template string) (checked string, err error) {
	references := regexp.MustCompile(`\$(\$|&|\d+|\{[^}]*\}|[\pL\p{Nd}_]+)|\\[1-9]`)
	return references.ReplaceAllStringFunc(template, func(reference string) string {
		name := strings.Trim(strings.Replace(reference[1:], "&", "0", 1), "{}")
		number, notNumber := strconv.Atoi(name)
		if notNumber != nil {
			number = re.SubexpIndex(name)
		}
		switch exists := 0 <= number && number <= re.NumSubexp(); {
		case reference[0] == '\\' && exists:
			err = fmt.Errorf("the replacement has %s; write ${%s} for that group, or make the group (?:...) if you mean a backslash", reference, name)
		case reference[0] == '\\' || reference == "$$":
		case exists:
			return fmt.Sprintf("${%d}", number)
		default:
			err = fmt.Errorf("the replacement has %.40s, but the pattern has no such group; write $$ for a dollar sign, or set literal=true", reference)
		}
		return reference
	}), err
}

// Splices returns the replacements for a text whose lines end in LF. It fails
// if what they put in is more than limit bytes.
func (r *Replacer) Splices(text []byte, limit int64) ([]edit.Splice, error) {
	if len(text) > 0 && !bytes.HasSuffix(text, []byte{'\n'}) {
		text = append(slices.Clip(bytes.TrimSuffix(text, []byte{'\r'})), '\n') // as a search ends it
	}
	// A CR that ends a line here is text, which the scanner would take for half of a CRLF.
	everyLine := bytes.Contains(text, []byte("\r\n"))
	var splices []edit.Splice
	var added int64
	r.scanner.prefilter.start(text)
	r.submatcher.wholeLetters = utf8.Valid(text)
	for from := 0; from < len(text) && r.ctx.Err() == nil; {
		at := from
		if !everyLine {
			at = r.scanner.nextMatch(text, from)
		}
		if at < 0 {
			break
		}
		start, end := lineAround(text, at)
		line := text[start : end-1]
		needsEncoding := r.scanner.encodingCheck.needed && r.scanner.encodingCheck.suspectLine(text[start:end], 0) >= 0
		for _, match := range r.submatcher.findAll(line, maxMatches+1) {
			replacement := r.regexp.Expand(nil, r.template, line, match)
			splices = append(splices, edit.Splice{Start: start + match[0], End: start + match[1], New: replacement, NeedsEncoding: needsEncoding})
			added += int64(len(replacement))
			if len(splices) > maxMatches {
				return nil, fmt.Errorf("there are more than %d matches, which is the limit for one file", maxMatches)
			} else if added > limit {
				return nil, fmt.Errorf("the result would be over %d bytes, which is the limit that --max-file-size sets", limit)
			}
		}
		from = end
	}
	return splices, r.ctx.Err()
}
