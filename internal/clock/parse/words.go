package parse

import (
	"errors"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/span"
)

// wordRules read weekdays, distances such as "tomorrow" or "in 2 hours", and the small words between parts.
var wordRules = []rule{
	{0, pattern(`(?:at|on|the|by|-) |sharp\b`), skip},
	{relativePart, pattern(`(?:right )?now\b`), skip},
	{relativePart, pattern(`day before yesterday\b|前天`), daysAway(-2)},
	{relativePart, pattern(`yesterday\b|昨天`), daysAway(-1)},
	{relativePart, pattern(`today\b|今天`), daysAway(0)},
	{relativePart, pattern(`(?:tomorrow|tmrw?)\b|明天`), daysAway(1)},
	{relativePart, pattern(`day after tomorrow\b|后天`), daysAway(2)},
	{relativePart, pattern(`(?:of )?(?:` + whichWord + ` (week|month|year)|(week|month|year) (?:after (next)|before (last)))\b`), unitsAway},
	{shiftPart, pattern(`day (after|before) `), func(p *parser, m []string) error {
		return p.setShift(span.Span{Days: 1}, m[1])
	}},
	{shiftPart, pattern(`week\b|after (next)\b`), func(p *parser, m []string) error { // Friday week
		if !p.weekdayAlone() {
			return errNoMatch
		}
		p.which = m[1]
		return p.setShift(span.Span{Days: 7}, "after")
	}},
	{0, pattern(`(after|before) `), func(p *parser, m []string) error { // the Monday after Easter
		if !p.weekdayAlone() {
			return errNoMatch
		}
		p.which = m[1]
		return nil
	}},
	{weekdayPart, pattern(`(?:(?:this )?(coming|past) |` + whichWord + ` )?([a-z]{3,})\.?`), weekday},
	{weekdayPart, pattern(`(?:星期|周)([日一二三四五六])`), func(p *parser, m []string) error {
		p.weekday = time.Weekday(strings.Index("日一二三四五六", m[1]) / len("日"))
		return nil
	}},
	{shiftPart, pattern(`(?:in )?(.+?) (from|after|before|on) `), shift},
	{relativePart, pattern(`(in )?(.+)`), distance},
	{0, pattern(`.*(?:business|work(?:ing)?|week) ?days?\b`), func(*parser, []string) error {
		return errors.New("business days are not read here; give their number as business_days to add_time")
	}},
}

func skip(*parser, []string) error { return nil }

func daysAway(days int) func(*parser, []string) error {
	return func(p *parser, _ []string) error {
		p.relative = span.Span{Days: days}
		p.wholeDay = true
		return nil
	}
}

// unitsAway reads "next week" or "the month after next".
func unitsAway(p *parser, m []string) error {
	unit, _ := unitNamed(m[2] + m[3])
	n := steps[m[1]] + 2*steps[m[4]+m[5]]
	p.relative = span.Span{Months: n * unit.Months, Days: n * unit.Days}
	p.wholeWeek = unit.Days > 0
	return nil
}

func weekday(p *parser, m []string) error {
	named, ok := weekdayNamed(m[3])
	if !ok {
		return errNoMatch
	}
	p.weekday = named
	p.which = m[2] + map[string]string{"coming": "next", "past": "last"}[m[1]]
	return nil
}

// weekdayAlone reports whether a plain weekday is all that names the day so far.
func (p *parser) weekdayAlone() bool {
	return p.has(weekdayPart) && p.which == "" && !p.has(datePart|relativePart)
}

// weekdayNamed takes three or more letters of an English name.
func weekdayNamed(word string) (time.Weekday, bool) {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if word != "" && strings.HasPrefix(strings.ToLower(weekday.String()), word) {
			return weekday, true
		}
	}
	return 0, false
}

var nowOrToday = pattern(`(?:now|today)\b`)

// shift reads the first words of "a week from Friday" or "2 hours before noon".
func shift(p *parser, m []string) error {
	length, rest, err := readDuration(m[1])
	switch {
	case err != nil:
		return err
	case rest != "", m[2] == "from" && nowOrToday().MatchString(p.rest):
		return errNoMatch
	case m[2] == "on" && (strings.HasPrefix(m[0], "in ") || !strings.Contains(m[1], "week")): // only "a week on Friday"
		return errNoMatch
	}
	return p.setShift(length, m[2])
}

func (p *parser) setShift(length span.Span, direction string) error {
	if p.weekdayBesideDate() {
		return errNoMatch
	}
	p.shift = length
	if direction == "before" {
		p.shift = length.Negate()
	}
	return nil
}

// distance reads "in 2 hours", "3 days ago" or "a week from now".
func distance(p *parser, m []string) error {
	length, rest, err := readDuration(m[2])
	if err != nil {
		return err
	}
	past, ago := strings.CutPrefix(rest, "ago")
	future, fromNow := strings.CutPrefix(strings.Replace(rest, "from today", "from now", 1), "from now")
	switch in := m[1] != ""; {
	case rest == m[2]: // no duration was read
		return errNoMatch
	case ago && !in:
		p.relative = length.Negate()
		p.rest = past
	case fromNow || in:
		p.relative = length
		p.rest = future
	default:
		return errNoMatch
	}
	return nil
}
