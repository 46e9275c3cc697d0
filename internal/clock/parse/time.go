// Package parse reads times and durations as people and logs write them. It is
// strict: every word must be understood, and a text with two readings is refused.
//
// [Time] works in two steps. First it consumes the text with a table of rules, each of
// which reads one way of writing a date, a time of day or a zone. Then it combines
// what they found (instant.go). Every function is safe for concurrent use.
package parse

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/mcptrio/mcptrio/internal/clock/span"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

const maxText = 200

// CST is ambiguous, except in a mail date, for which RFC 5322 defines it.
var mailCST = pattern(`([a-z]{3}, \d\d? [a-z]{3} \d{4} [\d:]+ )cst$`)

// A Result is an instant that a text named.
type Result struct {
	Time  time.Time // in Zone
	Wall  time.Time // as written, which differs from Time if the clocks skip it
	Zone  zone.Zone // the text's own, if it has one
	Notes []string  // what was assumed, and any gap or overlap
}

// Time reads a moment. Whatever the text leaves out comes from now and z: the
// zone, the date of a time of day, the year of a date. A date alone means the
// start of that day, and an empty text means now.
func Time(text string, now time.Time, z zone.Zone) (Result, error) {
	rest, err := normalize(text)
	if err != nil {
		return Result{}, err
	}
	if m := mailCST().FindStringSubmatch(rest); m != nil {
		rest = m[1] + "-0600"
	}
	p := parser{rest: rest, now: now.In(z.Location), zone: z}
	t, err := p.parse()
	if err != nil {
		return Result{}, fmt.Errorf("cannot read the time %q: %w", text, err)
	}
	return Result{t, zone.Wall(t).Add(-p.skipped), p.zone, p.notes}, nil
}

// TimeOfDay reads a time such as 9:30 or 5pm as the hours since 00:00, up to 24.
func TimeOfDay(text string) (time.Duration, error) {
	rest, err := normalize(text)
	if err != nil {
		return 0, err
	}
	if len(rest) <= 2 {
		rest += ":00"
	}
	p := parser{rest: rest}
	if err := p.applyRule(clockRules); err != nil || p.rest != "" {
		return 0, fmt.Errorf("%q is not a time of day such as 09:00 or 5pm", text)
	}
	return p.clock, nil
}

// Plain undoes what typing and pasting do to a text: full-width digits, typographic
// dashes and apostrophes, invisible marks, and quotes round the whole.
func Plain(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '−' || unicode.Is(unicode.Pd, r):
			return '-'
		case r == '’':
			return '\''
		case unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, norm.NFKC.String(text))
	return strings.Trim(text, " \t\r\n\"'`“”‘")
}

// normalize returns the [Plain] text in lower case, with single spaces, as the rules expect it.
func normalize(text string) (string, error) {
	if len(text) > maxText {
		return "", fmt.Errorf("a time or duration is at most %d bytes, and this one has %d", maxText, len(text))
	}
	if unclearM().MatchString(text) {
		return "", fmt.Errorf("the m in %q could be months or minutes: write mo or min", text)
	}
	text = strings.Join(strings.Fields(strings.ToLower(Plain(text))), " ")
	if len(text) > 2 && text[0] == '[' && text[len(text)-1] == ']' { // as logs have it
		text = text[1 : len(text)-1]
	}
	return text, nil
}

// A part is something that a text may say once.
type part int

const (
	datePart part = 1 << iota
	yearPart
	weekdayPart
	clockPart
	offsetPart
	zonePart
	relativePart // a distance from now
	shiftPart    // a distance from the time that the other parts name
	dayPartPart  // morning, afternoon, evening or night
)

// A parser consumes one text from left to right and collects its parts, in whatever
// order they come. It lives for one call of [Time] or [TimeOfDay].
type parser struct {
	rest    string // the text that is still unread
	now     time.Time
	zone    zone.Zone
	notes   []string
	skipped time.Duration // how far the result moved because the clocks jumped over it

	seen     part
	previous string // the text that the last rule consumed

	year, month, day int
	yearsAway        *int // the year, if it is given as this, next or last
	// findDate is set for a date that is described instead of written. It runs
	// last, because a zone later in the text decides which day today is.
	findDate func(today time.Time) (time.Time, error)
	weekday  time.Weekday
	which    string // next, last or this before the weekday; after or before behind it

	clock      time.Duration
	dayPart    string
	eitherHalf bool // the hour is from 1 to 12, without am or pm
	needsHalf  bool // that hour was spoken, as in "at 8", so it cannot be taken for the 24-hour clock
	midnight   bool // the time was given as "midnight"
	sameTime   bool // the time of day is the present one
	precise    bool // a dash after the time starts an offset, not a range
	offset     time.Duration

	relative, shift span.Span
	wholeDay        bool // "tomorrow" starts at 00:00, while "in 1 day" keeps the time
	wholeWeek       bool // "next week" can take a weekday, while "in 7 days" cannot
	unix            *time.Time
}

// has reports whether the text has given any of the parts.
func (p *parser) has(parts part) bool { return p.seen&parts != 0 }

// errNoMatch is what a rule returns if its pattern matched but it does not apply, so that the next is tried.
var errNoMatch = errors.New("no match")

func notUnderstood(text string) error {
	return fmt.Errorf("%q is not understood. Write it like 2027-03-05 15:00, 5 March 2027, 3pm, next friday or in 2 hours", text)
}

// parse consumes the whole text and returns the time that it names.
func (p *parser) parse() (time.Time, error) {
	text := p.rest
	for p.rest != "" {
		err := p.applyRule(allRules)
		if errors.Is(err, errNoMatch) {
			err = notUnderstood(p.rest)
		}
		if err != nil {
			return time.Time{}, err
		}
		p.rest = strings.TrimLeft(p.rest, " ,")
	}
	if text != "" && !p.has(datePart|weekdayPart|clockPart|relativePart|dayPartPart) || p.has(offsetPart) && !p.has(clockPart) {
		return time.Time{}, notUnderstood(text)
	}
	if err := p.resolveHour(); err != nil {
		return time.Time{}, err
	}
	return p.instant()
}

// A rule reads one way of writing some parts. It is passed over once the text has given any of them.
type rule struct {
	parts   part
	pattern func() *regexp.Regexp
	read    func(p *parser, groups []string) error
}

// allRules has the rules in the order in which they are tried.
var allRules = slices.Concat(dateRules, clockRules, periodRules, namedRules, spokenRules, wordRules, zoneRules)

// applyRule applies the first of the rules that matches the start of the unread text.
func (p *parser) applyRule(rules []rule) error {
	text := p.rest
	for _, rule := range rules {
		if p.has(rule.parts) {
			continue
		}
		m := rule.pattern().FindStringSubmatch(text)
		if m == nil || splitsNumber(m[0], text[len(m[0]):]) {
			continue
		}
		p.rest = text[len(m[0]):]
		if err := rule.read(p, m); !errors.Is(err, errNoMatch) {
			p.seen |= rule.parts
			p.previous = m[0]
			return err
		}
		p.rest = text
	}
	return errNoMatch
}

func splitsNumber(before, after string) bool {
	isDigit := func(b byte) bool { return '0' <= b && b <= '9' }
	return after != "" && isDigit(after[0]) && isDigit(before[len(before)-1])
}

func (p *parser) note(text string) {
	if text != "" {
		p.notes = append(p.notes, text)
	}
}
