package recur

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/parse"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

var (
	frequencies = []string{"SECONDLY", "MINUTELY", "HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"}
	weekdays    = []string{"SU", "MO", "TU", "WE", "TH", "FR", "SA"}
)

// parseRRULE reads an RRULE, with or without DTSTART and EXDATE lines, in upper case.
func parseRRULE(text string, start parse.Result) (*Rule, error) {
	// Line breaks are often lost or added in pasting, so a line starts wherever a word names a property.
	var lines []string
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, `\N`, "\n")) {
		if len(lines) == 0 || startsProperty(word) && !strings.HasSuffix(lines[len(lines)-1], ";") {
			lines = append(lines, word)
		} else {
			lines[len(lines)-1] += word
		}
	}
	// The others depend on the zone of DTSTART, so it goes first.
	slices.SortStableFunc(lines, func(a, b string) int { return strings.Index(b, "DTSTART") - strings.Index(a, "DTSTART") })

	r := &Rule{Zone: start.Zone, Anchored: true, anchor: start.Time.Truncate(time.Second), excluded: map[time.Time]bool{}, excludedDates: map[time.Time]bool{}}
	first := start.Wall.Truncate(time.Second)
	var p *pattern
	for _, line := range lines {
		var err error
		switch name := line[:strings.IndexAny(line+":", ":;")]; {
		case name == "DTSTART" && r.Start.IsZero():
			first, err = r.readStart(line)
		case name == "EXDATE":
			err = r.readExclusions(line)
		case p == nil && (name == "RRULE" || strings.Contains(name, "=")):
			p, err = r.readPattern(strings.TrimPrefix(line, "RRULE:"))
		default:
			err = fmt.Errorf("%q is not supported: give one RRULE, with at most a DTSTART and EXDATE lines", line)
		}
		if err != nil {
			return nil, err
		}
	}
	if p == nil {
		return nil, errors.New("it has no FREQ")
	}
	p.fillFrom(first)
	r.wallTimes = p.wallTimes
	r.everyHour = p.hours == nil && p.step() <= 3600
	return r, nil
}

func startsProperty(word string) bool {
	name := word[:strings.IndexAny(word+":", ":;=")]
	return slices.Contains([]string{"DTSTART", "DTEND", "RRULE", "FREQ", "EXDATE", "RDATE", "EXRULE"}, name)
}

// property splits DTSTART;TZID=Asia/Tokyo:20270305T090000 into its zone and its value.
func property(line string, fallback zone.Zone) (z zone.Zone, value string, err error) {
	head, value, _ := strings.Cut(line, ":")
	if value == "" {
		return z, "", fmt.Errorf("%q has no date after a colon", line)
	}
	for parameter := range strings.SplitSeq(head, ";") {
		if name, ok := strings.CutPrefix(parameter, "TZID="); ok {
			z, err = zone.Resolve(name)
			return z, value, err
		}
	}
	return fallback, value, nil
}

// readStart returns DTSTART's time as it was written, even if the clocks skip it that day.
func (r *Rule) readStart(line string) (wall time.Time, err error) {
	z, value, err := property(line, r.Zone)
	if err != nil {
		return wall, err
	}
	start, err := r.moment(value, z)
	r.Zone = start.Zone
	r.Start, r.anchor = start.Time, start.Time
	return start.Wall, err
}

func (r *Rule) moment(value string, z zone.Zone) (parse.Result, error) {
	if len(value) < len("20270305") || value[0] > '9' {
		return parse.Result{}, fmt.Errorf("%q is not a date like 20270305 or 20270305T090000", value)
	}
	return parse.Time(value, r.anchor, z)
}

func (r *Rule) readExclusions(line string) error {
	z, values, err := property(line, r.Zone)
	if err != nil {
		return err
	}
	for value := range strings.SplitSeq(values, ",") {
		t, err := r.moment(value, z)
		if err != nil {
			return err
		}
		if strings.Contains(value, "T") {
			r.excluded[t.Time.UTC()] = true
		} else {
			r.excludedDates[t.Wall] = true
		}
	}
	return nil
}

func (r *Rule) readUntil(value string) error {
	t, err := r.moment(value, r.Zone)
	r.until = t.Time
	if err == nil && !strings.Contains(value, "T") { // a date counts to its end
		r.until = zone.At(t.Wall.Add(day), r.Zone.Location).Time.Add(-time.Second)
	}
	return err
}

func (r *Rule) readPattern(text string) (*pattern, error) {
	p := &pattern{frequency: -1, interval: 1, weekStart: time.Monday}
	lists := map[string]struct {
		values   *[]int
		min, max int
	}{
		"BYSECOND": {&p.seconds, 0, 59}, "BYMINUTE": {&p.minutes, 0, 59}, "BYHOUR": {&p.hours, 0, 23},
		"BYMONTH": {&p.months, 1, 12}, "BYMONTHDAY": {&p.monthDays, -31, 31}, "BYYEARDAY": {&p.yearDays, -366, 366},
		"BYWEEKNO": {&p.weeks, -53, 53}, "BYSETPOS": {&p.positions, -366, 366},
	}
	seen := map[string]bool{}
	for part := range strings.SplitSeq(strings.TrimSuffix(text, ";"), ";") {
		name, value, _ := strings.Cut(part, "=")
		var err error
		switch list, isList := lists[name]; {
		case seen[name]:
			err = errors.New("it is given twice")
		case isList:
			*list.values, err = readList(value, func(item string) (int, error) { return number(item, list.min, list.max) })
			slices.Sort(*list.values)
		case name == "FREQ":
			p.frequency, err = oneOf[frequency](value, frequencies)
		case name == "WKST":
			p.weekStart, err = oneOf[time.Weekday](value, weekdays)
		case name == "INTERVAL":
			p.interval, err = number(value, 1, 1_000_000)
		case name == "COUNT":
			r.count, err = number(value, 1, 1_000_000_000)
		case name == "UNTIL":
			err = r.readUntil(value)
		case name == "BYDAY":
			p.weekdays, err = readList(value, readWeekday)
		case name == "DTSTART":
			err = fmt.Errorf("put it on a line of its own, as DTSTART:%s", value)
		default:
			err = errors.New("RFC 5545 has no such part")
		}
		if err != nil {
			return nil, fmt.Errorf("%q: %w", part, err)
		}
		seen[name] = true
	}
	if seen["COUNT"] && seen["UNTIL"] {
		return nil, errors.New("give COUNT or UNTIL, not both")
	}
	return p, p.check()
}

// check refuses the combinations that RFC 5545 forbids.
func (p *pattern) check() error {
	numbered := slices.ContainsFunc(p.weekdays, func(w nthWeekday) bool { return w.n != 0 })
	switch {
	case p.frequency < 0:
		return errors.New("it has no FREQ")
	case numbered && (p.frequency < monthly || p.weeks != nil):
		return errors.New("a numbered BYDAY needs FREQ=MONTHLY or YEARLY, and no BYWEEKNO")
	case p.weeks != nil && p.frequency != yearly:
		return errors.New("BYWEEKNO needs FREQ=YEARLY")
	case p.monthDays != nil && p.frequency == weekly:
		return errors.New("BYMONTHDAY cannot go with FREQ=WEEKLY")
	case p.yearDays != nil && p.frequency >= daily && p.frequency != yearly:
		return errors.New("BYYEARDAY cannot go with FREQ=DAILY, WEEKLY or MONTHLY")
	}
	return nil
}

func oneOf[T ~int](value string, names []string) (T, error) {
	if i := slices.Index(names, value); i >= 0 {
		return T(i), nil
	}
	return 0, fmt.Errorf("use one of %s", strings.Join(names, ", "))
}

// number reads an integer in a range. A range that counts from both ends has no zero.
func number(text string, low, high int) (int, error) {
	n, err := strconv.Atoi(text)
	switch {
	case err != nil || n < low || n > high:
		return 0, fmt.Errorf("%q is not a number from %d to %d", text, low, high)
	case n == 0 && low < 0:
		return 0, errors.New("the first is 1 and the last is -1; there is no 0")
	}
	return n, nil
}

// readList reads the items between commas, leaving out repeats.
func readList[T comparable](text string, read func(string) (T, error)) ([]T, error) {
	var list []T
	for item := range strings.SplitSeq(text, ",") {
		value, err := read(item)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list, nil
}

// readWeekday reads an item of BYDAY, such as MO, 2TU or -1FR.
func readWeekday(item string) (w nthWeekday, err error) {
	name := strings.TrimLeft(item, "+-0123456789")
	w.weekday, err = oneOf[time.Weekday](name, weekdays)
	if err == nil && name != item {
		w.n, err = number(strings.TrimSuffix(item, name), -53, 53)
	}
	return w, err
}
