// Package workday knows which days are worked in each country and region.
//
// The data is embedded, and a country's part is read when it is first needed. A date outside
// the years that it covers is an error, never a guess. Dates are wall-clock times, as zone.Date returns them.
package workday

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

// A day is a date, counted from 1970-01-01.
type day int

const secondsPerDay = 24 * 60 * 60

func dayOf(date time.Time) day      { return day(date.Unix() / secondsPerDay) }
func (d day) date() time.Time       { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }
func (d day) weekday() time.Weekday { return (time.Weekday(d%7) + 7 + time.Thursday) % 7 }

// An Entry is a holiday, or a weekend day that is worked to make up for one.
type Entry struct {
	Date time.Time
	Name string
}

// A Calendar holds the days off of one country or region. [Open] and [At] return
// calendars that are shared for the life of the process, so a caller must not change one.
type Calendar struct {
	Code string // such as DE-BY
	Note string // what a user of this calendar should know

	first, last        int // years
	weekends           []weekend
	holidays, workdays []Entry
	exceptions         map[day]bool // whether the day is worked, whatever its weekday
}

var (
	saturdayAndSunday = []weekend{{Days: []time.Weekday{time.Saturday, time.Sunday}}}
	mondayToFriday    = &Calendar{Note: "Business days are Monday to Friday; give a country to skip its holidays too.", first: 1, last: 9999, weekends: saturdayAndSunday}

	// cache holds each *Calendar under its Code, and under every region's name and place that has led to it.
	cache sync.Map
)

// Open returns the calendar for a code such as US or DE-BY, or for the name of
// a country or region. The empty name gives Monday to Friday, without holidays.
func Open(name string) (*Calendar, error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return mondayToFriday, nil
	}
	if len(name) > 100 {
		return nil, fmt.Errorf("a country is a code such as US or DE-BY, not %d bytes of text", len(name))
	}
	if c, ok := cache.Load(strings.ToUpper(name)); ok {
		return c.(*Calendar), nil
	}
	code, region, note, err := identify(name)
	if err != nil {
		return nil, err
	}
	c, err := cached(code+":"+zone.Fold(region), func() (*Calendar, error) { return open(code, region) })
	if err != nil || note == "" {
		return c, err
	}
	noted := *c
	noted.Note = strings.TrimSpace(note + " " + c.Note)
	return &noted, nil
}

// At returns the calendar of a place's region, if it has its own, or else of its country.
func At(place zone.Place) (*Calendar, error) {
	if _, ok := countryNames()[place.Country]; !ok {
		return nil, errors.New("it is in no known country; name a city")
	}
	key := place.Country + "@" + zone.Fold(strings.Join(place.Areas, " "))
	return cached(key, func() (*Calendar, error) { return open(place.Country, regionOf(place)) })
}

// cached returns the calendar under key, and builds it the first time. Keys that lead to the same Code share one calendar.
func cached(key string, build func() (*Calendar, error)) (*Calendar, error) {
	if c, ok := cache.Load(key); ok {
		return c.(*Calendar), nil
	}
	c, err := build()
	if err != nil {
		return nil, err
	}
	shared, _ := cache.LoadOrStore(c.Code, c)
	cache.Store(key, shared)
	return shared.(*Calendar), nil
}

// covers returns an error for a year that the calendar has no data for.
func (c *Calendar) covers(years ...int) error {
	for _, year := range years {
		if year < c.first || year > c.last {
			return fmt.Errorf("the calendar %s covers the years %d to %d, not %d", cmp.Or(c.Code, "of weekdays"), c.first, c.last, year)
		}
	}
	return nil
}

// Year returns a year's holidays, observed days included, and its make-up workdays.
func (c *Calendar) Year(year int) (holidays, workdays []Entry, err error) {
	from, to := newYear(year), newYear(year+1)-1
	return within(c.holidays, from, to), within(c.workdays, from, to), c.covers(year)
}

// On returns the holidays that fall on a date.
func (c *Calendar) On(date time.Time) []Entry { return within(c.holidays, dayOf(date), dayOf(date)) }

func newYear(year int) day { return dayOf(time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)) }

func within(entries []Entry, from, to day) []Entry {
	index := func(d day) int {
		i, _ := slices.BinarySearchFunc(entries, d, func(e Entry, d day) int { return int(dayOf(e.Date) - d) })
		return i
	}
	return entries[index(from):index(to+1)]
}

// Weekend returns the weekly days off that were in force on a date.
func (c *Calendar) Weekend(date time.Time) []time.Weekday { return c.weekendOn(dayOf(date)) }

func (c *Calendar) weekendOn(d day) []time.Weekday {
	i := len(c.weekends) - 1
	for i > 0 && c.weekends[i].From > d {
		i--
	}
	return c.weekends[i].Days
}

func (c *Calendar) worked(d day) bool {
	if worked, ok := c.exceptions[d]; ok {
		return worked
	}
	return !slices.Contains(c.weekendOn(d), d.weekday())
}

// Count returns the business days from start to end. The start date is not
// counted and the end date is, so Count undoes Add. It is negative if end is earlier.
func (c *Calendar) Count(start, end time.Time) (int, error) {
	if err := c.covers(start.Year(), end.Year()); err != nil {
		return 0, err
	}
	count, step := 0, end.Compare(start)
	for d := dayOf(start); d != dayOf(end); d += day(step) {
		if c.worked(d + day(step)) {
			count += step
		}
	}
	return count, nil
}

// Add returns the nth business day after date, or before it if n is negative.
func (c *Calendar) Add(date time.Time, n int) (time.Time, error) {
	d, step := dayOf(date), cmp.Compare(n, 0)
	first, end := newYear(c.first), newYear(c.last+1)
	for n != 0 && first <= d && d < end {
		d += day(step)
		if c.worked(d) {
			n -= step
		}
	}
	return d.date(), c.covers(d.date().Year())
}

// IsWorked reports whether a date is a business day, if the calendar covers it.
func (c *Calendar) IsWorked(date time.Time) (bool, error) {
	return c.worked(dayOf(date)), c.covers(date.Year())
}
