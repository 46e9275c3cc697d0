package workday

import (
	"archive/zip"
	"cmp"
	_ "embed"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// Made by scripts/time-data.sh; ../NOTICE credits the source.
//
//go:embed data.zip
var dataZip string

var archive = sync.OnceValue(func() *zip.Reader {
	r, err := zip.NewReader(strings.NewReader(dataZip), int64(len(dataZip)))
	must(err)
	return r
})

// must stops on embedded data that does not load, which only a broken build has.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func load[T any](name string) (value T) {
	f, err := archive().Open(name)
	must(err)
	defer f.Close()
	must(json.UnmarshalRead(f, &value, json.MatchCaseInsensitiveNames(true)))
	return value
}

// Version names the release of the holiday data.
func Version() string { return archive().Comment }

// A country is one file of the archive. The region "" is the country as a whole.
type country struct {
	First, Last int                  // the years covered
	Regions     map[string][]string  // code → names
	Weekends    map[string][]weekend // by region, where it differs from the country's
	Holidays    []series
	Workdays    []series
}

type weekend struct {
	From day
	Days []time.Weekday
}

// A series is the dates of one holiday.
type series struct {
	Name  string
	In    []string // the regions that keep it; empty for all
	Steps []day    // from each date to the next, starting at day 0
}

// entries returns the dates of the series that a region keeps, in order.
func entries(all []series, region string) []Entry {
	var list []Entry
	for _, s := range all {
		if len(s.In) > 0 && !slices.Contains(s.In, region) {
			continue
		}
		var d day
		for _, step := range s.Steps {
			d += step
			list = append(list, Entry{d.date(), s.Name})
		}
	}
	slices.SortStableFunc(list, func(a, b Entry) int { return a.Date.Compare(b.Date) })
	return slices.Compact(list)
}

func loadCountry(code string) country {
	if code == "CN" {
		return china()
	}
	return load[country](code)
}

// open builds the calendar of a country's region or, if regionName is empty, of the whole country.
func open(code, regionName string) (*Calendar, error) {
	data := loadCountry(code)
	regions := slices.Sorted(maps.Keys(data.Regions))
	c := &Calendar{Code: code, first: data.First, last: data.Last, exceptions: map[day]bool{}}
	region, known := codeFor(regionName, data.Regions)
	switch {
	case known:
		c.Code += "-" + region
	case regionName != "":
		return nil, fmt.Errorf("%s has no region %q. Give %[1]s alone, or one of its regions (%[3]s)", code, regionName, cmp.Or(strings.Join(regions, ", "), "none"))
	case code == "GB": // the days that all its parts share are nobody's calendar
		region = "ENG"
		c.Note = "These are the bank holidays of England and Wales; for the others give GB-SCT or GB-NIR."
	case slices.ContainsFunc(data.Holidays, func(s series) bool { return len(s.In) > 0 }):
		c.Note = fmt.Sprintf("Only nationwide holidays count; for a region's too, give a code such as %s-%s.", code, regions[0])
	}
	c.weekends = data.Weekends[region]
	if c.weekends == nil {
		c.weekends = data.Weekends[""]
	}
	c.holidays, c.workdays = entries(data.Holidays, region), entries(data.Workdays, region)
	if n := len(c.workdays); n > 0 && code != "CN" && c.workdays[n-1].Date.Year() >= 2020 {
		c.Note = strings.TrimSpace(fmt.Sprintf("%s Days off are moved here by decree; moves announced for years after %d may be missing.", c.Note, c.workdays[n-1].Date.Year()))
	}
	if slices.ContainsFunc(c.holidays, func(e Entry) bool { return strings.Contains(e.Name, "estimated") }) {
		c.Note = strings.TrimSpace(c.Note + " Lunar holidays not yet announced are estimated, and can be a day early or late.")
	}
	for _, e := range c.holidays {
		c.exceptions[dayOf(e.Date)] = false
	}
	for _, e := range c.workdays {
		c.exceptions[dayOf(e.Date)] = true
	}
	return c, nil
}
