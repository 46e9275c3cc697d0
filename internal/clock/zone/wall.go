package zone

import (
	"fmt"
	"time"
)

const day = 24 * time.Hour

// Wall returns what the clocks of t's zone show at t, carried in a UTC value.
// UTC never changes its clocks, so calendar arithmetic on the result is safe.
func Wall(t time.Time) time.Time { return t.UTC().Add(Offset(t)) }

// Date returns the start of t's calendar day as a wall-clock time.
func Date(t time.Time) time.Time { return Wall(t).Truncate(day) }

// Offset returns how far t's zone is ahead of UTC at t.
func Offset(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// A Reading is the instant that a wall-clock time stands for.
type Reading struct {
	Time    time.Time
	Skipped time.Duration // if the clocks jumped over the time, by how much
	Other   time.Time     // if they showed it twice, the other instant
}

// At turns a wall-clock time, carried in a UTC value, into an instant in loc.
// As in RFC 5545, a time shown twice is its first occurrence, and a skipped
// time moves forward by the length of the jump.
//
// Every such conversion goes through here, because time.Date settles these
// cases one way west of Greenwich and the other way east of it.
func At(wall time.Time, loc *time.Location) Reading {
	before, after := Offset(wall.Add(-day).In(loc)), Offset(wall.Add(day).In(loc))
	byOld, byNew := wall.Add(-before).In(loc), wall.Add(-after).In(loc)
	oldHolds, newHolds := Offset(byOld) == before, Offset(byNew) == after
	switch {
	case oldHolds && newHolds && before != after:
		return Reading{Time: byOld, Other: byNew}
	case oldHolds:
		return Reading{Time: byOld}
	case newHolds:
		return Reading{Time: byNew}
	}
	return Reading{Time: byOld, Skipped: after - before}
}

// Wall returns the wall-clock time that was read, even one that was skipped.
func (r Reading) Wall() time.Time { return Wall(r.Time).Add(-r.Skipped) }

// Note points out a skipped or repeated time. It is empty for any other.
func (r Reading) Note() string {
	wall := r.Wall()
	switch {
	case r.Skipped != 0:
		return fmt.Sprintf("%s does not exist in %s: it was skipped when the clocks went forward, and is read as %s.",
			wall.Format(time.DateTime), r.Time.Location(), Format(r.Time))
	case !r.Other.IsZero():
		this, other := "first", "second"
		if r.Other.Before(r.Time) {
			this, other = other, this
		}
		return fmt.Sprintf("%s occurs twice in %s, as the clocks go back. This is the %s; the %s is %s (%s).",
			wall.Format(time.DateTime), r.Time.Location(), this, other, Format(r.Other), r.Other.UTC().Format(time.RFC3339))
	}
	return ""
}

// Format writes t in ISO 8601 with whole seconds and a numeric offset.
func Format(t time.Time) string {
	return t.Format("2006-01-02T15:04:05") + FormatOffset(Offset(t))
}

// FormatOffset writes an offset as +05:30, with seconds only where an old one has them.
func FormatOffset(offset time.Duration) string {
	sign, layout := "+", "15:04"
	if offset < 0 {
		sign = "-"
	}
	if offset%time.Minute != 0 {
		layout = time.TimeOnly
	}
	return sign + time.Time{}.Add(offset.Abs()).Format(layout)
}

// NextChange returns the first instant after t at which its zone's offset changes.
func NextChange(t time.Time) (change time.Time, ok bool) {
	// Past a zone's listed transitions, ZoneBounds also stops at each new year,
	// and on the last day of a leap year it does not advance at all.
	from := Offset(t)
	for range 16 {
		_, end := t.ZoneBounds()
		if end.IsZero() {
			break
		}
		if !end.After(t) {
			end = t.Add(day)
		}
		if Offset(end) != from {
			return end, true
		}
		t = end
	}
	return time.Time{}, false
}
