package parse

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rickar/cal/v2"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

// An annual gives the date of a yearly event.
type annual func(year int) time.Time

func onDate(month time.Month, day int) annual {
	return func(year int) time.Time { return time.Date(year, month, day, 0, 0, 0, 0, time.UTC) }
}

func onWeekday(n int, weekday time.Weekday, month time.Month) annual {
	return func(year int) time.Time {
		first, last := months(year, month, 1)
		return nthWeekday(n, weekday, first, last)
	}
}

// fromEaster counts days from Easter Sunday, which is Orthodox Easter in the countries that mostly keep that one.
func fromEaster(days int) byCountry {
	easter := func(julian bool) annual {
		return func(year int) time.Time {
			return zone.Date(cal.CalcEasterOffset(&cal.Holiday{Offset: days, Julian: julian}, year))
		}
	}
	dates := byCountry{"": easter(false)}
	for country := range strings.FieldsSeq("BG BY CY ET GE GR MD ME MK RO RS RU UA") {
		dates[country] = easter(true)
	}
	return dates
}

// byCountry maps ISO 3166 codes to the date that a name has there. The key "" stands for everywhere else.
type byCountry map[string]annual

// namedRules read the days that are known by name. A longer name comes before one that starts it.
var namedRules = []rule{
	namedDay(`new year'?s? eve|nye`, byCountry{"": onDate(time.December, 31)}),
	namedDay(`new year(?:'?s)?(?: day)?`, byCountry{"": onDate(time.January, 1)}),
	namedDay(`(?:st\.? |saint )?valentine'?s(?: day)?`, byCountry{"": onDate(time.February, 14)}),
	namedDay(`(?:st\.?|saint) patrick'?s(?: day)?`, byCountry{"": onDate(time.March, 17)}),
	namedDay(`april fool'?s(?:'? day)?`, byCountry{"": onDate(time.April, 1)}),
	namedDay(`juneteenth`, byCountry{"": onDate(time.June, 19)}),
	namedDay(`hallowe'?en`, byCountry{"": onDate(time.October, 31)}),
	namedDay(`(?:christmas|xmas) eve`, byCountry{"": onDate(time.December, 24)}),
	namedDay(`(?:christmas|xmas)(?: day)?`, byCountry{"": onDate(time.December, 25)}),
	namedDay(`boxing day`, byCountry{"": onDate(time.December, 26)}),
	namedDay(`ash wednesday`, byCountry{"": fromEaster(-46)[""]}),
	namedDay(`good friday`, fromEaster(-2)),
	namedDay(`easter monday`, fromEaster(1)),
	namedDay(`easter(?: sunday| day)?`, fromEaster(0)),
	namedDay(`pentecost`, fromEaster(49)),
	namedDay(`black friday`, byCountry{"": func(year int) time.Time { return usThanksgiving(year).AddDate(0, 0, 1) }}),
	namedDay(`(?:mlk|martin luther king(?: jr\.?)?) day`, byCountry{"": onWeekday(3, time.Monday, time.January)}),
	namedDay(`president'?s'? day`, byCountry{"US": onWeekday(3, time.Monday, time.February)}),
	namedDay(`memorial day`, byCountry{"US": onWeekday(-1, time.Monday, time.May)}),
	namedDay(`independence day`, byCountry{"US": onDate(time.July, 4), "IN": onDate(time.August, 15)}),
	namedDay(`thanksgiving(?: day)?`, byCountry{"US": usThanksgiving, "CA": onWeekday(2, time.Monday, time.October)}),
	namedDay(`labou?r day`, byCountry{"US": onWeekday(1, time.Monday, time.September), "CA": onWeekday(1, time.Monday, time.September), "DE": onDate(time.May, 1)}),
	namedDay(`mother'?s'? day`, byCountry{"US": onWeekday(2, time.Sunday, time.May), "GB": fromEaster(-21)[""]}),
	namedDay(`father'?s'? day`, byCountry{"US": onWeekday(3, time.Sunday, time.June), "GB": onWeekday(3, time.Sunday, time.June), "AU": onWeekday(1, time.Sunday, time.September)}),
}

var usThanksgiving = onWeekday(4, time.Thursday, time.November)

// namedDay reads a day by its name. If its date differs between countries, the zone's country decides.
func namedDay(names string, dates byCountry) rule {
	return rule{datePart, pattern(`(?:` + whichWord + ` )?(?:` + names + `)\b`), func(p *parser, m []string) error {
		if strings.HasPrefix(p.rest, " island") { // Christmas Island is a zone
			return errNoMatch
		}
		p.findDate = func(today time.Time) (time.Time, error) {
			for _, country := range []string{p.zone.Place().Country, ""} {
				if event, ok := dates[country]; ok {
					return p.occurrence(event, m[1], today), nil
				}
			}
			var candidates []string
			for _, country := range slices.Sorted(maps.Keys(dates)) {
				candidates = append(candidates, fmt.Sprintf("%s (%s)", p.occurrence(dates[country], m[1], today).Format(time.DateOnly), country))
			}
			return today, ambiguous(append(candidates, "the date that list_holidays gives for another country")...)
		}
		return nil
	}}
}

// occurrence returns an event's date in the year given. Without one it is the
// first from today on, unless which says this, next or last.
func (p *parser) occurrence(event annual, which string, today time.Time) time.Time {
	year := today.Year()
	switch date := event(year); {
	case which == "" && date.Before(today), which == "next" && !date.After(today):
		year++
	case which == "last" && !date.Before(today):
		year--
	}
	return event(p.yearOr(year))
}
