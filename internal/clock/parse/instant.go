package parse

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/span"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

// instant returns the time that the parts of the text name together.
func (p *parser) instant() (time.Time, error) {
	if p.has(offsetPart) && !p.has(zonePart) {
		p.zone = zone.Fixed(p.offset)
	}
	p.now = p.now.In(p.zone.Location)
	switch {
	case p.unix != nil:
		return p.add(p.unix.In(p.zone.Location), p.shift)
	case p.seen&^(relativePart|shiftPart|zonePart) == 0 && !p.wholeDay:
		t, err := p.add(p.now, p.relative)
		if err != nil {
			return t, err
		}
		return p.add(t, p.shift)
	}
	if err := p.conflict(); err != nil {
		return time.Time{}, err
	}
	date, err := p.date()
	if err != nil {
		return time.Time{}, err
	}
	if p.shift.Exact != 0 && !p.has(clockPart) {
		return time.Time{}, errors.New("hours and minutes are counted from a time of day; add one")
	}
	if p.sameTime {
		p.clock = zone.Wall(p.now).Sub(zone.Date(p.now))
	}
	if p.midnight && p.shift.Exact < 0 { // two hours before midnight is in the evening of the day named
		p.clock = day
	}
	if p.midnight && p.clock == 0 {
		p.note("Midnight was read as 00:00, the start of the day.")
	}
	t, err := p.inZone(p.shift.AddToWall(date).Add(p.clock))
	if err != nil || p.shift.Exact == 0 {
		return t, err
	}
	p.skipped = 0
	return p.add(t, span.Span{Exact: p.shift.Exact})
}

func (p *parser) add(t time.Time, length span.Span) (time.Time, error) {
	sum, note, err := length.AddTo(t)
	p.note(note)
	return sum, err
}

// weekdayBesideDate reports whether the text has the form "the Monday after DATE".
func (p *parser) weekdayBesideDate() bool { return p.which == "after" || p.which == "before" }

// conflict refuses parts that do not go together.
func (p *parser) conflict() error {
	switch {
	case p.weekdayBesideDate() && !p.has(datePart) && !p.wholeDay:
		return fmt.Errorf("%q is not understood without a date behind it", p.which)
	case p.which != "" && !p.weekdayBesideDate() && p.has(datePart|relativePart),
		p.has(weekdayPart) && p.has(relativePart) && !p.wholeDay && !p.wholeWeek:
		return errors.New("a weekday beside another way of naming the day is not understood; give one of them")
	case p.has(relativePart) && (p.has(datePart|yearPart) || p.relative.Exact != 0):
		return errors.New("it names both a fixed time and a distance from now")
	case p.clock == day && p.seen&^(clockPart|offsetPart|zonePart) == 0:
		return errors.New("24:00 needs a date; a day starts at 00:00")
	}
	return nil
}

// inZone returns the instant at which the zone's clocks show wall.
func (p *parser) inZone(wall time.Time) (time.Time, error) {
	if err := span.InRange(wall); err != nil {
		return time.Time{}, err
	}
	if p.has(offsetPart) {
		t := wall.Add(-p.offset).In(p.zone.Location)
		if zone.Offset(t) != p.offset && p.offset != 0 { // RFC 9557 lets Z stand before any zone
			return time.Time{}, fmt.Errorf("%s is at %s then, not %s", p.zone, zone.FormatOffset(zone.Offset(t)), zone.FormatOffset(p.offset))
		}
		return t, span.InRange(t)
	}
	reading := zone.At(wall, p.zone.Location)
	p.note(reading.Note())
	p.skipped = reading.Skipped
	return reading.Time, nil
}

// date returns the start of the day named, as a wall-clock time.
func (p *parser) date() (date time.Time, err error) {
	today := zone.Date(p.now)
	date = p.relative.AddToWall(today)
	switch {
	case p.findDate != nil:
		date, err = p.findDate(today)
		p.note(fmt.Sprintf("The day named was read as %s.", date.Format(time.DateOnly)))
	case p.has(datePart):
		if !p.has(yearPart) {
			p.note(fmt.Sprintf("No year was given, so it is %d.", today.Year()))
		}
		date, err = calendarDate(p.yearOr(today.Year()), p.month, p.day)
	case p.has(weekdayPart) && p.wholeWeek:
		return weekdayOfWeek(date, p.weekday)
	case p.has(weekdayPart) && !p.has(relativePart):
		return p.nearestWeekday(today), nil
	}
	switch {
	case err != nil || !p.has(weekdayPart):
		return date, err
	case p.weekdayBesideDate():
		return p.weekdayFrom(date), nil
	case date.Weekday() != p.weekday:
		return date, fmt.Errorf("%s is a %s, not a %s", date.Format(time.DateOnly), date.Weekday(), p.weekday)
	}
	return date, nil
}

// yearOr returns the year that the text gives, or else the one assumed.
func (p *parser) yearOr(assumed int) int {
	switch {
	case p.yearsAway != nil:
		return p.now.Year() + *p.yearsAway
	case p.has(yearPart):
		return p.year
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
func (p *parser) weekdayFrom(date time.Time) time.Time {
	days := map[string]int{"next": 1, "after": 1, "last": -7, "before": -7}[p.which]
	return onOrAfter(date.AddDate(0, 0, days), p.weekday)
}

// nearestWeekday returns the date of "friday" or "next friday". People disagree on these, so a note says which date it took.
func (p *parser) nearestWeekday(today time.Time) time.Time {
	relations := map[string]string{"next": "first %s after today", "last": "last %s before today"}
	relation := cmp.Or(relations[p.which], "first %s from today on")
	date := p.weekdayFrom(today)
	opening := "Read as the "
	if p.has(shiftPart) {
		opening = "Counted from the "
	}
	p.note(fmt.Sprintf(opening+relation+", %s.", p.weekday, date.Format(time.DateOnly)))
	return date
}
