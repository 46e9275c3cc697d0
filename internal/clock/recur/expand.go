package recur

import (
	"iter"
	"slices"
	"sort"
	"time"
)

type frequency int

const (
	secondly frequency = iota
	minutely
	hourly
	daily
	weekly
	monthly
	yearly
)

const secondsPerDay = 24 * 60 * 60

// A pattern is the FREQ, INTERVAL and BY parts of an RRULE. A nil list allows every value.
type pattern struct {
	first     time.Time // DTSTART, as a wall-clock time
	frequency frequency
	interval  int
	weekStart time.Weekday

	seconds, minutes, hours            []int
	months, monthDays, yearDays, weeks []int
	weekdays                           []nthWeekday
	positions                          []int
}

// An nthWeekday is BYDAY's 2TU or -1FR. With n zero it is every such day.
type nthWeekday struct {
	n       int
	weekday time.Weekday
}

// fillFrom takes from DTSTART whatever the rule leaves unsaid.
func (p *pattern) fillFrom(first time.Time) {
	p.first = first
	fill := func(list *[]int, needed bool, value int) {
		if needed && *list == nil {
			*list = []int{value}
		}
	}
	fill(&p.seconds, p.frequency > secondly, first.Second())
	fill(&p.minutes, p.frequency > minutely, first.Minute())
	fill(&p.hours, p.frequency > hourly, first.Hour())
	switch {
	case p.weekdays != nil || p.monthDays != nil || p.yearDays != nil:
	case p.frequency == weekly || p.weeks != nil:
		p.weekdays = []nthWeekday{{weekday: first.Weekday()}}
	default:
		fill(&p.monthDays, p.frequency >= monthly, first.Day())
		fill(&p.months, p.frequency == yearly, int(first.Month()))
	}
}

// unit is the seconds in one period of a frequency up to daily.
func (p *pattern) unit() int {
	return [...]int{1, 60, 3600, secondsPerDay}[min(p.frequency, daily)]
}

func (p *pattern) step() int64 { return int64(p.unit()) * int64(p.interval) }

// wallTimes yields the rule's times from a given one on. It goes day by day, never
// second by second, so even a rule that never occurs is done in milliseconds.
func (p *pattern) wallTimes(from time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		offsets := p.offsets()
		timesByPhase := map[int][]int{}
		idle := 0 // days examined since the last occurrence
		for n := p.periodAt(from); idle < searchYears*366; n++ {
			start, end := p.period(n)
			if start.Year() > 9999 {
				return
			}
			var days []time.Time
			for date := start; date.Before(end); date = date.Add(day) {
				idle++
				if p.allows(date) {
					days = append(days, date)
				}
			}
			if len(days) == 0 {
				continue
			}
			phase := p.phase(start)
			times, ok := timesByPhase[phase]
			if !ok {
				times = p.times(phase, offsets)
				timesByPhase[phase] = times
			}
			for t := range p.combine(days, times, from) {
				idle = 0
				if !yield(t) {
					return
				}
			}
		}
	}
}

// period returns the days of the nth period that the interval selects.
// Below daily, every day is a period, and the interval acts within it.
func (p *pattern) period(n int) (start, end time.Time) {
	start = p.first.Truncate(day)
	switch p.frequency {
	case yearly:
		year := start.Year() + n*p.interval
		return p.yearStart(year), p.yearStart(year + 1)
	case monthly:
		start = start.AddDate(0, n*p.interval, 1-start.Day())
		return start, start.AddDate(0, 1, 0)
	case weekly:
		start = p.startOfWeek(start).AddDate(0, 0, 7*n*p.interval)
		return start, start.Add(7 * day)
	case daily:
		n *= p.interval
	}
	start = start.AddDate(0, 0, n)
	return start, start.Add(day)
}

// periodAt returns a period that is no later than the one holding t.
func (p *pattern) periodAt(t time.Time) int {
	t = slices.MaxFunc([]time.Time{t, p.first}, time.Time.Compare)
	days := int((t.Unix() - p.first.Unix()) / secondsPerDay)
	switch p.frequency {
	case yearly:
		return (t.Year() - p.first.Year() - 1) / p.interval // week 53 can reach into January
	case monthly:
		return ((t.Year()-p.first.Year())*12 + int(t.Month()-p.first.Month())) / p.interval
	case weekly:
		return days / 7 / p.interval
	case daily:
		return days / p.interval
	}
	return days
}

// yearStart is 1 January or, for a rule that numbers weeks, the start of week 1.
func (p *pattern) yearStart(year int) time.Time {
	if p.weeks != nil {
		return p.startOfWeek(time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC))
	}
	return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
}

func (p *pattern) startOfWeek(date time.Time) time.Time {
	return date.Add(-time.Duration((date.Weekday()-p.weekStart+7)%7) * day)
}

// allows reports whether a date passes every BY part that is about days.
func (p *pattern) allows(date time.Time) bool {
	year, month, dayOfMonth := date.Date()
	if !allowed(p.months, int(month)) {
		return false
	}
	inMonth := position{dayOfMonth, time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC).Day()}
	inYear := position{date.YearDay(), time.Date(year, time.December, 31, 0, 0, 0, 0, time.UTC).YearDay()}
	if !inMonth.in(p.monthDays) || !inYear.in(p.yearDays) || p.weeks != nil && !p.week(date).in(p.weeks) {
		return false
	}
	if p.frequency == yearly && p.months == nil {
		inMonth = inYear // 20MO counts through the year
	}
	return p.weekdays == nil || slices.ContainsFunc(p.weekdays, func(w nthWeekday) bool {
		return w.weekday == date.Weekday() && (w.n == 0 || w.n == (inMonth.n+6)/7 || w.n == -(inMonth.of-inMonth.n)/7-1)
	})
}

// week places a date among the weeks of the year that holds most of its week.
func (p *pattern) week(date time.Time) position {
	year := p.startOfWeek(date).Add(3 * day).Year()
	start := p.yearStart(year)
	return position{int(date.Sub(start)/(7*day)) + 1, int(p.yearStart(year+1).Sub(start) / (7 * day))}
}

// A position is a place in a sequence, such as day 30 of 31. A BY list counts from the start or, below zero, from the end.
type position struct{ n, of int }

func (p position) in(list []int) bool {
	return allowed(list, p.n) || allowed(list, p.n-p.of-1)
}

func allowed(list []int, n int) bool {
	_, found := slices.BinarySearch(list, n)
	return found || list == nil
}

// phase returns the second of a day at which its first hour, minute or second in step with the interval begins.
func (p *pattern) phase(date time.Time) int {
	if p.frequency >= daily {
		return 0
	}
	step := p.step()
	ahead := p.first.Truncate(time.Duration(p.unit())*time.Second).Unix() - date.Unix()
	return int(min((ahead%step+step)%step, secondsPerDay))
}

// offsets returns the seconds into a day, hour or minute that the parts finer than the frequency give.
func (p *pattern) offsets() []int {
	offsets := []int{0}
	for i, list := range [][]int{p.hours, p.minutes, p.seconds} {
		if size := [...]int{3600, 60, 1}[i]; size < p.unit() {
			var finer []int
			for _, offset := range offsets {
				for _, n := range list {
					finer = append(finer, offset+n*size)
				}
			}
			offsets = finer
		}
	}
	if p.positions == nil || p.frequency >= daily { // longer periods choose among their days too
		return offsets
	}
	chosen := p.choose(len(offsets))
	for i, index := range chosen {
		chosen[i] = offsets[index]
	}
	return chosen
}

// times returns the seconds of the day at which the rule fires, on a day with that phase.
func (p *pattern) times(phase int, offsets []int) []int {
	var times []int
	for start := int64(phase); start < secondsPerDay; start += p.step() {
		for _, offset := range offsets {
			if t := int(start) + offset; allowed(p.hours, t/3600) && allowed(p.minutes, t/60%60) && allowed(p.seconds, t%60) {
				times = append(times, t)
			}
		}
	}
	return times
}

// choose returns, in order, the indexes that BYSETPOS picks from a period's n times.
func (p *pattern) choose(n int) []int {
	var picked []int
	for _, position := range p.positions {
		if position < 0 {
			position += n + 1
		}
		if position >= 1 && position <= n {
			picked = append(picked, position-1)
		}
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}

// combine yields each of a period's times on each of its days, leaving out those before from.
func (p *pattern) combine(days []time.Time, times []int, from time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		n := len(days) * len(times)
		nth := func(i int) time.Time { return days[i/len(times)].Add(time.Duration(times[i%len(times)]) * time.Second) }
		if p.positions != nil && p.frequency >= daily {
			for _, i := range p.choose(n) {
				if t := nth(i); !t.Before(from) && !yield(t) {
					return
				}
			}
			return
		}
		i := sort.Search(n, func(i int) bool { return !nth(i).Before(from) })
		for i < n && yield(nth(i)) {
			i++
		}
	}
}
