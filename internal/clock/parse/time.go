// Package parse reads times and durations as people and logs write them. It is
// strict: every word must be understood, and what has two readings is refused.
package parse

import (
	"errors"
	"fmt"
	"regexp"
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
	r := reader{rest: rest, now: now.In(z.Location), zone: z}
	if err = r.readAll(); err == nil {
		var t time.Time
		if t, err = r.instant(); err == nil {
			return Result{t, zone.Wall(t).Add(-r.skipped), r.zone, r.notes}, nil
		}
	}
	return Result{}, fmt.Errorf("cannot read the time %q: %w", text, err)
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
	r := reader{rest: rest}
	if err := r.readPiece(clockPieces); err != nil || r.rest != "" {
		return 0, fmt.Errorf("%q is not a time of day such as 09:00 or 5pm", text)
	}
	return r.clock, nil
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

// normalize also evens out case and spaces.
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

// A reader consumes a text piece by piece, in whatever order the pieces come.
type reader struct {
	rest    string
	now     time.Time
	zone    zone.Zone
	notes   []string
	skipped time.Duration

	seen     part
	previous string // the text of the piece just read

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
	needsHalf  bool // and is said, so that it is not on the 24-hour clock
	midnight   bool // the time is that word
	sameTime   bool // the time of day is the present one
	precise    bool // a dash after the time starts an offset, not a range
	offset     time.Duration

	relative, shift span.Span
	wholeDay        bool // "tomorrow" starts at 00:00, while "in 1 day" keeps the time
	wholeWeek       bool // "next week" can take a weekday, while "in 7 days" cannot
	unix            *time.Time
}

func (r *reader) has(p part) bool { return r.seen&p != 0 }

// errNoMatch tells that a piece does not apply after all, so the next is tried.
var errNoMatch = errors.New("no match")

func notUnderstood(text string) error {
	return fmt.Errorf("%q is not understood. Write it like 2027-03-05 15:00, 5 March 2027, 3pm, next friday or in 2 hours", text)
}

func (r *reader) readAll() error {
	text := r.rest
	for r.rest != "" {
		err := r.readPiece(datePieces, clockPieces, periodPieces, namedPieces, spokenPieces, wordPieces, zonePieces)
		if errors.Is(err, errNoMatch) {
			return notUnderstood(r.rest)
		}
		if err != nil {
			return err
		}
		r.rest = strings.TrimLeft(r.rest, " ,")
	}
	if text != "" && !r.has(datePart|weekdayPart|clockPart|relativePart|dayPartPart) || r.has(offsetPart) && !r.has(clockPart) {
		return notUnderstood(text)
	}
	return r.settleClock()
}

// A piece is one form of one part.
type piece struct {
	gives   part
	pattern func() *regexp.Regexp
	read    func(r *reader, groups []string) error
}

// readPiece consumes the first piece that fits and gives something new.
func (r *reader) readPiece(tables ...[]piece) error {
	text := r.rest
	for _, table := range tables {
		for _, p := range table {
			if r.has(p.gives) {
				continue
			}
			m := p.pattern().FindStringSubmatch(text)
			if m == nil || splitsNumber(m[0], text[len(m[0]):]) {
				continue
			}
			r.rest = text[len(m[0]):]
			if err := p.read(r, m); !errors.Is(err, errNoMatch) {
				r.seen |= p.gives
				r.previous = m[0]
				return err
			}
			r.rest = text
		}
	}
	return errNoMatch
}

func splitsNumber(before, after string) bool {
	isDigit := func(b byte) bool { return '0' <= b && b <= '9' }
	return after != "" && isDigit(after[0]) && isDigit(before[len(before)-1])
}

func (r *reader) note(text string) {
	if text != "" {
		r.notes = append(r.notes, text)
	}
}
