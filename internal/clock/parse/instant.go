package parse

import (
	"errors"
	"fmt"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/span"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

// instant puts the parts together.
func (r *reader) instant() (time.Time, error) {
	if r.has(offsetPart) && !r.has(zonePart) {
		r.zone = zone.Fixed(r.offset)
	}
	r.now = r.now.In(r.zone.Location)
	switch {
	case r.unix != nil:
		return r.add(r.unix.In(r.zone.Location), r.shift)
	case r.seen&^(relativePart|shiftPart|zonePart) == 0 && !r.wholeDay:
		t, err := r.add(r.now, r.relative)
		if err != nil {
			return t, err
		}
		return r.add(t, r.shift)
	}
	if err := r.conflict(); err != nil {
		return time.Time{}, err
	}
	date, err := r.date()
	if err != nil {
		return time.Time{}, err
	}
	if r.shift.Exact != 0 && !r.has(clockPart) {
		return time.Time{}, errors.New("hours and minutes are counted from a time of day; add one")
	}
	if r.sameTime {
		r.clock = zone.Wall(r.now).Sub(zone.Date(r.now))
	}
	if r.midnight && r.shift.Exact < 0 { // two hours before midnight is in the evening of the day named
		r.clock = day
	}
	if r.midnight && r.clock == 0 {
		r.note("Midnight was read as 00:00, the start of the day.")
	}
	t, err := r.inZone(r.shift.AddToWall(date).Add(r.clock))
	if err != nil || r.shift.Exact == 0 {
		return t, err
	}
	r.skipped = 0
	return r.add(t, span.Span{Exact: r.shift.Exact})
}

func (r *reader) add(t time.Time, length span.Span) (time.Time, error) {
	sum, note, err := length.AddTo(t)
	r.note(note)
	return sum, err
}

// weekdayBesideDate reports whether the text has the form "the Monday after DATE".
func (r *reader) weekdayBesideDate() bool { return r.which == "after" || r.which == "before" }

// conflict refuses parts that do not go together.
func (r *reader) conflict() error {
	switch {
	case r.weekdayBesideDate() && !r.has(datePart) && !r.wholeDay:
		return fmt.Errorf("%q is not understood without a date behind it", r.which)
	case r.which != "" && !r.weekdayBesideDate() && r.has(datePart|relativePart),
		r.has(weekdayPart) && r.has(relativePart) && !r.wholeDay && !r.wholeWeek:
		return errors.New("a weekday beside another way of naming the day is not understood; give one of them")
	case r.has(relativePart) && (r.has(datePart|yearPart) || r.relative.Exact != 0):
		return errors.New("it names both a fixed time and a distance from now")
	case r.clock == day && r.seen&^(clockPart|offsetPart|zonePart) == 0:
		return errors.New("24:00 needs a date; a day starts at 00:00")
	}
	return nil
}

// inZone returns the instant at which the zone's clocks show wall.
func (r *reader) inZone(wall time.Time) (time.Time, error) {
	if err := span.InRange(wall); err != nil {
		return time.Time{}, err
	}
	if r.has(offsetPart) {
		t := wall.Add(-r.offset).In(r.zone.Location)
		if zone.Offset(t) != r.offset && r.offset != 0 { // RFC 9557 lets Z stand before any zone
			return time.Time{}, fmt.Errorf("%s is at %s then, not %s", r.zone, zone.FormatOffset(zone.Offset(t)), zone.FormatOffset(r.offset))
		}
		return t, span.InRange(t)
	}
	reading := zone.At(wall, r.zone.Location)
	r.note(reading.Note())
	r.skipped = reading.Skipped
	return reading.Time, nil
}

// date returns the start of the day named, as a wall-clock time.
func (r *reader) date() (date time.Time, err error) {
	today := zone.Date(r.now)
	date = r.relative.AddToWall(today)
	switch {
	case r.findDate != nil:
		date, err = r.findDate(today)
		r.note(fmt.Sprintf("The day named was read as %s.", date.Format(time.DateOnly)))
	case r.has(datePart):
		if !r.has(yearPart) {
			r.note(fmt.Sprintf("No year was given, so it is %d.", today.Year()))
		}
		date, err = calendarDate(r.yearOr(today.Year()), r.month, r.day)
	case r.has(weekdayPart) && r.wholeWeek:
		return weekdayOfWeek(date, r.weekday)
	case r.has(weekdayPart) && !r.has(relativePart):
		return r.nearestWeekday(today), nil
	}
	switch {
	case err != nil || !r.has(weekdayPart):
		return date, err
	case r.weekdayBesideDate():
		return r.weekdayFrom(date), nil
	case date.Weekday() != r.weekday:
		return date, fmt.Errorf("%s is a %s, not a %s", date.Format(time.DateOnly), date.Weekday(), r.weekday)
	}
	return date, nil
}

// yearOr returns the year that the text gives, or else the one assumed.
func (r *reader) yearOr(assumed int) int {
	switch {
	case r.yearsAway != nil:
		return r.now.Year() + *r.yearsAway
	case r.has(yearPart):
		return r.year
	}
	return assumed
}

func calendarDate(year, month, day int) (time.Time, error) {
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	switch {
	case month < 1 || month > 12:
		return date, fmt.Errorf("there is no month %d", month)
	case date.Day() != day:
		return date, fmt.Errorf("%s %d has no day %d", time.Month(month), year, day)
	}
	return date, nil
}

// weekdayFrom returns the nearest date with the text's weekday, in the direction that the text gives.
func (r *reader) weekdayFrom(date time.Time) time.Time {
	days := map[string]int{"next": 1, "after": 1, "last": -7, "before": -7}[r.which]
	return onOrAfter(date.AddDate(0, 0, days), r.weekday)
}

// nearestWeekday settles "next friday", on which people disagree, and says how.
func (r *reader) nearestWeekday(today time.Time) time.Time {
	relation := "first %s from today on"
	switch r.which {
	case "next":
		relation = "first %s after today"
	case "last":
		relation = "last %s before today"
	}
	date := r.weekdayFrom(today)
	opening := "Read as the "
	if r.has(shiftPart) {
		opening = "Counted from the "
	}
	r.note(fmt.Sprintf(opening+relation+", %s.", r.weekday, date.Format(time.DateOnly)))
	return date
}
