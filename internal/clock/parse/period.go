package parse

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	whichWord = `(this|next|last)`
	nthWord   = `(first|second|third|fourth|fifth|last|\d\d?(?:st|nd|rd|th))`
)

// periodRules read a day by its place in a week, month, quarter or year.
var periodRules = []rule{
	{datePart, pattern(`(?:end of (?:the )?(?:` + whichWord + ` )?week|eow)\b`), func(p *parser, m []string) error {
		return p.ambiguousWeekdays(m[1], time.Friday, time.Sunday)
	}},
	{datePart, pattern(`(?:` + whichWord + ` )?weekend\b`), func(p *parser, m []string) error {
		return p.ambiguousWeekdays(m[1], time.Saturday, time.Sunday)
	}},
	{datePart | yearPart, pattern(`(?:start|beginning) of (?:the )?(?:` + whichWord + ` )?week\b`), func(p *parser, m []string) error {
		p.findDate = func(today time.Time) (time.Time, error) {
			return weekdayOfWeek(today.AddDate(0, 0, 7*steps[m[1]]), time.Monday)
		}
		return nil
	}},
	{datePart, pattern(`(?:(start|beginning)|end) of `), func(p *parser, m []string) error {
		return p.periodEdge(m[1] == "")
	}},
	{datePart, pattern(`(month|quarter|year)[- ]end\b|eo([mqy])\b`), func(p *parser, m []string) error {
		p.rest = m[1] + map[string]string{"m": "month", "q": "quarter", "y": "year"}[m[2]] + p.rest
		return p.periodEdge(true)
	}},
	{datePart, pattern(nthWord + ` (?:day |([a-z]{3,}) )?(?:of|in) `), nthOfPeriod},
	{datePart | yearPart, pattern(`(\d\d?)(?:st|nd|rd|th)\b`), dayOfMonth},
	{yearPart, pattern(`(?:of )?` + whichWord + ` year\b`), func(p *parser, m []string) error {
		if !p.has(datePart) {
			return errNoMatch
		}
		p.yearsAway = new(steps[m[1]])
		return nil
	}},
}

// steps gives the distance that a word such as "next" stands for. "this" is zero.
var steps = map[string]int{"next": 1, "last": -1}

var ordinals = map[string]int{"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "last": -1}

// A period gives the first and last dates of a month, quarter or year.
type period func(today time.Time) (first, last time.Time)

var (
	relativePeriod = pattern(`(?:the )?(?:` + whichWord + ` |current )?(month|quarter|year)\b`)
	namedPeriod    = pattern(`(?:` + whichWord + ` )?(?:q([1-4])|([a-z]{3,}))\b`)
	wholeYear      = pattern(`[1-9]\d{3}\b`)
)

// readPeriod consumes "next month", "March", "Q2" or "2028". It returns nil if none comes next.
func (p *parser) readPeriod() period {
	if m := relativePeriod().FindStringSubmatch(p.rest); m != nil {
		p.rest = p.rest[len(m[0]):]
		p.seen |= yearPart
		unit, _ := unitNamed(m[2])
		return func(today time.Time) (first, last time.Time) {
			index := (int(today.Month())-1)/unit.Months + steps[m[1]]
			return months(today.Year(), time.Month(1+index*unit.Months), unit.Months)
		}
	}
	if year := wholeYear().FindString(p.rest); year != "" {
		p.rest = p.rest[len(year):]
		p.seen |= yearPart
		return func(time.Time) (first, last time.Time) { return months(number(year), time.January, 12) }
	}
	m := namedPeriod().FindStringSubmatch(p.rest)
	if m == nil {
		return nil
	}
	month, count := time.Month(3*number(m[2])-2), 3
	if m[3] != "" {
		month, count = monthNamed(m[3]), 1
	}
	if month == 0 {
		return nil
	}
	p.rest = p.rest[len(m[0]):]
	return func(today time.Time) (first, last time.Time) {
		year := p.yearOr(today.Year())
		first, last = months(year, month, count)
		if m[1] == "next" && !first.After(today) || m[1] == "last" && !last.Before(today) {
			return months(p.yearOr(year+steps[m[1]]), month, count)
		}
		return first, last
	}
}

// months returns the first and last dates of a run of months.
func months(year int, month time.Month, count int) (first, last time.Time) {
	first = time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	return first, first.AddDate(0, count, -1)
}

// periodEdge reads the period after "start of" or "end of". It ends with its last second, unless a time is given.
func (p *parser) periodEdge(end bool) error {
	within := p.readPeriod()
	if within == nil {
		return errNoMatch
	}
	p.findDate = func(today time.Time) (time.Time, error) {
		first, last := within(today)
		if !end {
			return first, nil
		}
		if !p.has(clockPart) {
			p.clock = day - time.Second
			p.seen |= clockPart
		}
		return last, nil
	}
	return nil
}

// nthOfPeriod reads "last day of February", "15th of next month" or "second Tuesday in March".
func nthOfPeriod(p *parser, m []string) error {
	weekday, byWeekday := weekdayNamed(m[2])
	if m[2] != "" && !byWeekday {
		return errNoMatch
	}
	within := p.readPeriod()
	if within == nil {
		return errNoMatch
	}
	n := cmp.Or(ordinals[m[1]], number(strings.TrimRight(m[1], "dhnrst")))
	p.findDate = func(today time.Time) (time.Time, error) {
		first, last := within(today)
		date := first.AddDate(0, 0, n-1)
		if byWeekday {
			date = nthWeekday(n, weekday, first, last)
		} else if n == -1 {
			date = last
		}
		if date.Before(first) || date.After(last) {
			return date, fmt.Errorf("there is no such day from %s to %s", first.Format(time.DateOnly), last.Format(time.DateOnly))
		}
		return date, nil
	}
	return nil
}

// nthWeekday counts a weekday from the date first. An n of -1 means the final one up to last.
func nthWeekday(n int, weekday time.Weekday, first, last time.Time) time.Time {
	if n == -1 {
		return onOrAfter(last.AddDate(0, 0, -6), weekday)
	}
	return onOrAfter(first, weekday).AddDate(0, 0, 7*(n-1))
}

func onOrAfter(date time.Time, weekday time.Weekday) time.Time {
	return date.AddDate(0, 0, int(weekday-date.Weekday()+7)%7)
}

// dayOfMonth reads "the 15th". Once that day has passed, people mean this month's as often as the next's.
func dayOfMonth(p *parser, m []string) error {
	next, _, _ := strings.Cut(strings.TrimSpace(p.rest), " ")
	if _, isWeekday := weekdayNamed(next); isWeekday { // the 2nd Tuesday, of no month
		return errNoMatch
	}
	p.findDate = func(today time.Time) (time.Time, error) {
		n := number(m[1])
		if n < today.Day() {
			return today, fmt.Errorf("the month is ambiguous. Write %[1]s of this month, or %[1]s of next month", m[0])
		}
		return calendarDate(today.Year(), int(today.Month()), n)
	}
	return nil
}

// weekdayOfWeek returns a weekday in the week of date. Weeks start on Monday for
// some people and on Sunday for others, so it refuses where that matters.
func weekdayOfWeek(date time.Time, weekday time.Weekday) (time.Time, error) {
	fromMonday, fromSunday := inWeek(date, time.Monday, weekday), inWeek(date, time.Sunday, weekday)
	if !fromMonday.Equal(fromSunday) {
		return date, ambiguous(fromMonday.Format(time.DateOnly)+" (if weeks start on Monday)", fromSunday.Format(time.DateOnly)+" (if on Sunday)")
	}
	return fromMonday, nil
}

func inWeek(date time.Time, start, weekday time.Weekday) time.Time {
	return onOrAfter(onOrAfter(date.AddDate(0, 0, -6), start), weekday)
}

// ambiguousWeekdays offers the days of this, next or last week that a phrase could mean.
func (p *parser) ambiguousWeekdays(which string, weekdays ...time.Weekday) error {
	p.findDate = func(today time.Time) (time.Time, error) {
		var candidates []string
		for _, weekday := range weekdays {
			date := inWeek(today.AddDate(0, 0, 7*steps[which]), time.Monday, weekday)
			candidates = append(candidates, date.Format("Monday 2006-01-02"))
		}
		return today, ambiguous(candidates...)
	}
	return nil
}

func ambiguous(candidates ...string) error {
	return errors.New("it is ambiguous. Write " + strings.Join(candidates, " or "))
}
