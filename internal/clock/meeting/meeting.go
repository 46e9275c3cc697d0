// Package meeting finds the hours that people in several zones are all at work.
package meeting

import (
	"slices"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

const day = 24 * time.Hour

// Hours is a working day, measured by the wall clock from the start of its date. For a night shift, End is over 24 hours.
type Hours struct{ Start, End time.Duration }

// A Window is a stretch of time.
type Window struct{ Start, End time.Time }

// Shared returns the parts of the first zone's working day on date in which every
// zone is at work. The notes point out working hours that were skipped or repeated.
func Shared(date time.Time, hours Hours, zones []*time.Location) (windows []Window, notes []string) {
	shift := func(loc *time.Location, days int) (start, end zone.Reading) {
		midnight := date.AddDate(0, 0, days)
		return zone.At(midnight.Add(hours.Start), loc), zone.At(midnight.Add(hours.End), loc)
	}
	start, end := shift(zones[0], 0)
	windows = []Window{{start.Time, end.Time}}
	for _, loc := range zones {
		var narrowed []Window
		for _, w := range windows {
			for days := -2; days <= 2; days++ { // zones lie up to 26 hours apart
				start, end := shift(loc, days)
				both := Window{
					slices.MaxFunc([]time.Time{w.Start, start.Time}, time.Time.Compare),
					slices.MinFunc([]time.Time{w.End, end.Time}, time.Time.Compare),
				}
				if !both.Start.Before(both.End) {
					continue
				}
				notes = append(notes, start.Note(), end.Note())
				if last := len(narrowed) - 1; last >= 0 && !narrowed[last].End.Before(both.Start) {
					narrowed[last].End = both.End // one working day runs into the next
				} else {
					narrowed = append(narrowed, both)
				}
			}
		}
		windows = narrowed
	}
	return windows, notes
}

// Nearest widens the hours at both ends, half an hour at a time, until the zones
// share a window. It returns those windows, and by how much it had to.
func Nearest(date time.Time, hours Hours, zones []*time.Location) (windows []Window, widened time.Duration) {
	const step = 30 * time.Minute
	for len(windows) == 0 && widened < day {
		widened += step
		windows, _ = Shared(date, Hours{hours.Start - widened, hours.End + widened}, zones)
	}
	return windows, widened
}
