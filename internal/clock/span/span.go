// Package span adds lengths of time to instants and measures between them. The two
// agree: adding the span that [Between] returns to its start gives its end.
package span

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

// A Span is a length of time. Months and days move along the calendar and keep
// the time of day, so a day is not always 24 hours. All parts have one sign.
type Span struct {
	Months, Days int
	Exact        time.Duration
}

// Negate returns the same length in the other direction.
func (s Span) Negate() Span { return Span{-s.Months, -s.Days, -s.Exact} }

// InRange refuses a time whose year cannot be written in four digits.
func InRange(t time.Time) error {
	if year := t.Year(); year < 1 || year > 9999 {
		return errors.New("the date falls outside the years 1 to 9999")
	}
	return nil
}

// AddToWall adds the months, then the days, to a wall-clock time. A day of the
// month that the new month lacks becomes its last.
func (s Span) AddToWall(wall time.Time) time.Time {
	moved := wall.AddDate(0, s.Months, 0)
	if moved.Day() != wall.Day() { // it spilled into the month after
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return moved.AddDate(0, 0, s.Days)
}

// AddTo adds the months, the days and then the exact time to t, in t's zone.
// The note points out a skipped or repeated time on the way.
func (s Span) AddTo(t time.Time) (sum time.Time, note string, err error) {
	reading := s.addCalendar(t)
	sum = reading.Time.Add(s.Exact)
	return sum, reading.Note(), InRange(sum)
}

func (s Span) addCalendar(t time.Time) zone.Reading {
	if s.Months == 0 && s.Days == 0 {
		return zone.Reading{Time: t} // if the clocks showed t twice, zone.At would move it to the first
	}
	return zone.At(s.AddToWall(zone.Wall(t)), t.Location())
}

// Between returns the span that takes start to end in start's zone: as many
// months as fit, then as many days, then the rest.
func Between(start, end time.Time) Span {
	end = end.In(start.Location())
	sign := end.Compare(start)
	if sign == 0 {
		return Span{}
	}
	overshoots := func(s Span) bool { return s.addCalendar(start).Time.Compare(end) == sign }

	s := Span{Months: (end.Year()-start.Year())*12 + int(end.Month()-start.Month())}
	if s.Months*sign < 0 { // the clocks went back over the start of a month
		s.Months = 0
	}
	for overshoots(s) {
		s.Months -= sign
	}
	s.Days = CalendarDays(s.AddToWall(zone.Wall(start)), end)
	if s.Days*sign < 0 {
		s.Days = 0
	}
	for overshoots(s) {
		s.Days -= sign
	}
	s.Exact = end.Sub(s.addCalendar(start).Time)
	return s
}

// CalendarDays counts the midnights from start's date to end's, each in its own zone.
func CalendarDays(start, end time.Time) int {
	return int((zone.Date(end).Unix() - zone.Date(start).Unix()) / (24 * 60 * 60))
}

// parts returns the years, months, days, hours, minutes and seconds, and their sign as "-" or "".
func (s Span) parts() (parts [6]string, sign string) {
	if s.Months < 0 || s.Days < 0 || s.Exact < 0 {
		sign = "-"
		s = s.Negate()
	}
	for i, n := range []int{s.Months / 12, s.Months % 12, s.Days, int(s.Exact / time.Hour), int(s.Exact % time.Hour / time.Minute)} {
		parts[i] = strconv.Itoa(n)
	}
	parts[5] = strconv.FormatFloat(float64(s.Exact%time.Minute)/1e9, 'f', -1, 64)
	return parts, sign
}

// String writes the span in ISO 8601, as in P1Y2M3DT4H or -PT30S.
func (s Span) String() string {
	if s == (Span{}) {
		return "PT0S"
	}
	parts, sign := s.parts()
	var text strings.Builder
	for i, n := range parts {
		if i == 3 && s.Exact != 0 {
			text.WriteByte('T')
		}
		if n != "0" {
			text.WriteString(n + "YMDHMS"[i:i+1])
		}
	}
	return sign + "P" + text.String()
}

// Words writes the span as in "1 year, 2 months, 4 hours", with a minus sign if it goes back.
func (s Span) Words() string {
	parts, sign := s.parts()
	var words []string
	for i, unit := range []string{"year", "month", "day", "hour", "minute", "second"} {
		switch parts[i] {
		case "0":
		case "1":
			words = append(words, "1 "+unit)
		default:
			words = append(words, fmt.Sprintf("%s %ss", parts[i], unit))
		}
	}
	return cmp.Or(sign+strings.Join(words, ", "), "0 seconds")
}
