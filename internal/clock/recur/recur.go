// Package recur lists the occurrences of cron expressions and RFC 5545 rules.
//
// Both kinds yield wall-clock times, and one loop turns those into instants, so
// they treat a change of the clocks alike. A skipped time moves forward by the
// length of the jump. A repeated time occurs once, unless the rule fires in
// every hour, in which case it goes on through both passes.
package recur

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/parse"
	"github.com/mcptrio/mcptrio/internal/clock/span"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

const (
	maxRule = 4096
	// The calendar repeats itself every 400 years, so a search gives up after that.
	searchYears = 400
	// maxCandidates bounds the times looked at, which COUNT and EXDATE can make many.
	maxCandidates = 500_000

	day = 24 * time.Hour
)

// A Rule is a cron expression or RRULE. [Parse] makes it, and it never changes
// afterwards, so it is safe for concurrent use.
type Rule struct {
	Zone     zone.Zone // the rule's own, if it names one
	Start    time.Time // its DTSTART, if it has one
	Anchored bool      // it counts from a DTSTART, as any RRULE does
	Note     string    // says how it was read, if there is another way

	// wallTimes yields wall-clock times in order, with none missing from "from" on.
	wallTimes     func(from time.Time) iter.Seq[time.Time]
	everyHour     bool
	anchor        time.Time // the instant before which nothing occurs
	count         int
	until         time.Time
	excluded      map[time.Time]bool // instants, in UTC
	excludedDates map[time.Time]bool // dates
}

// Ends reports whether the rule has a COUNT or an UNTIL.
func (r *Rule) Ends() bool { return r.count > 0 || !r.until.IsZero() }

// Parse reads a rule whose times are in start's zone, unless it names another.
// An RRULE without a DTSTART takes start.Wall for one, and occurs from start.Time on.
func Parse(text string, start parse.Result) (*Rule, error) {
	if len(text) > maxRule {
		return nil, fmt.Errorf("a rule is at most %d bytes, and this one has %d", maxRule, len(text))
	}
	text = parse.Plain(text)
	if upper := strings.ToUpper(text); strings.Contains(upper, "FREQ") || strings.Contains(upper, "RRULE") {
		rule, err := parseRRULE(upper, start)
		if err != nil {
			return nil, fmt.Errorf("cannot read the RRULE: %w", err)
		}
		return rule, nil
	}
	rule, err := parseCron(text, start.Zone)
	if err != nil {
		return nil, fmt.Errorf("cannot read %q as cron: %w. Write it like \"0 9 * * MON-FRI\", with no command, or as an RRULE like FREQ=WEEKLY;BYDAY=MO", text, err)
	}
	return rule, nil
}

// From returns the first n occurrences at or after start, or as many as there are.
func (r *Rule) From(ctx context.Context, start time.Time, n int) ([]zone.Reading, error) {
	from := start.In(r.Zone.Location)
	if r.count > 0 || start.Before(r.anchor) { // COUNT runs from the anchor
		from = r.anchor.In(r.Zone.Location)
	}
	if start.Year()-from.Year() > searchYears {
		return nil, fmt.Errorf("COUNT would have to run for over %d years. Move DTSTART nearer to start", searchYears)
	}
	// Near a change of the clocks, an earlier wall-clock time can be a later instant.
	from = from.UTC().Add(min(zone.Offset(from.Add(-day)), zone.Offset(from), zone.Offset(from.Add(day))))
	var found []zone.Reading
	examined, counted := 0, 0
	for o := range r.readings(from) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		examined++
		if examined > maxCandidates {
			return nil, fmt.Errorf("gave up after passing over %d times of this rule. Move its DTSTART nearer to start", maxCandidates)
		}
		if o.Time.Before(r.anchor) {
			continue
		}
		counted++
		if r.count > 0 && counted > r.count || !r.until.IsZero() && o.Time.After(r.until) || span.InRange(o.Time) != nil {
			break
		}
		if !o.Time.Before(start) && !r.excluded[o.Time.UTC()] && !r.excludedDates[zone.Date(o.Time)] {
			found = append(found, o)
		}
		if len(found) == n {
			break
		}
	}
	if examined == 0 {
		return nil, ErrNever
	}
	return found, nil
}

// ErrNever reports a rule whose parts no date satisfies.
var ErrNever = errors.New("the rule never occurs: no time from start on fits all of its parts. Check for a day that the month lacks, or a value that INTERVAL steps over")

// readings yields the rule's instants in order, each once.
func (r *Rule) readings(from time.Time) iter.Seq[zone.Reading] {
	return func(yield func(zone.Reading) bool) {
		// Moved times and second passes wait here until the wall clock has caught up.
		var pending []zone.Reading
		for wall := range r.wallTimes(from) {
			o := zone.At(wall, r.Zone.Location)
			if o.Skipped != 0 {
				pending = append(pending, o)
				// Every earlier instant has been seen, which matters to a rule that always lands in a gap.
				o.Time = o.Time.Add(-o.Skipped)
			}
			duplicate := false
			for len(pending) > 0 && !pending[0].Time.After(o.Time) {
				if !yield(pending[0]) {
					return
				}
				duplicate = pending[0].Time.Equal(o.Time)
				pending = pending[1:]
			}
			if o.Skipped == 0 && !duplicate && !yield(o) {
				return
			}
			if r.everyHour && !o.Other.IsZero() {
				pending = append(pending, zone.Reading{Time: o.Other, Other: o.Time})
			}
		}
		slices.Values(pending)(yield)
	}
}
