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

// namedPieces read the days that are known by name. A longer name comes before one that starts it.
var namedPieces = []piece{
	named(`new year'?s? eve|nye`, byCountry{"": onDate(time.December, 31)}),
	named(`new year(?:'?s)?(?: day)?`, byCountry{"": onDate(time.January, 1)}),
	named(`(?:st\.? |saint )?valentine'?s(?: day)?`, byCountry{"": onDate(time.February, 14)}),
	named(`(?:st\.?|saint) patrick'?s(?: day)?`, byCountry{"": onDate(time.March, 17)}),
	named(`april fool'?s(?:'? day)?`, byCountry{"": onDate(time.April, 1)}),
	named(`juneteenth`, byCountry{"": onDate(time.June, 19)}),
	named(`hallowe'?en`, byCountry{"": onDate(time.October, 31)}),
	named(`(?:christmas|xmas) eve`, byCountry{"": onDate(time.December, 24)}),
	named(`(?:christmas|xmas)(?: day)?`, byCountry{"": onDate(time.December, 25)}),
	named(`boxing day`, byCountry{"": onDate(time.December, 26)}),
	named(`ash wednesday`, byCountry{"": fromEaster(-46)[""]}),
	named(`good friday`, fromEaster(-2)),
	named(`easter monday`, fromEaster(1)),
	named(`easter(?: sunday| day)?`, fromEaster(0)),
	named(`pentecost`, fromEaster(49)),
	named(`black friday`, byCountry{"": func(year int) time.Time { return usThanksgiving(year).AddDate(0, 0, 1) }}),
	named(`(?:mlk|martin luther king(?: jr\.?)?) day`, byCountry{"": onWeekday(3, time.Monday, time.January)}),
	named(`president'?s'? day`, byCountry{"US": onWeekday(3, time.Monday, time.February)}),
	named(`memorial day`, byCountry{"US": onWeekday(-1, time.Monday, time.May)}),
	named(`independence day`, byCountry{"US": onDate(time.July, 4), "IN": onDate(time.August, 15)}),
	named(`thanksgiving(?: day)?`, byCountry{"US": usThanksgiving, "CA": onWeekday(2, time.Monday, time.October)}),
	named(`labou?r day`, byCountry{"US": onWeekday(1, time.Monday, time.September), "CA": onWeekday(1, time.Monday, time.September), "DE": onDate(time.May, 1)}),
	named(`mother'?s'? day`, byCountry{"US": onWeekday(2, time.Sunday, time.May), "GB": fromEaster(-21)[""]}),
	named(`father'?s'? day`, byCountry{"US": onWeekday(3, time.Sunday, time.June), "GB": onWeekday(3, time.Sunday, time.June), "AU": onWeekday(1, time.Sunday, time.September)}),
}

var usThanksgiving = onWeekday(4, time.Thursday, time.November)

// named reads a day by its name. If its date differs between countries, the zone's country decides.
func named(names string, dates byCountry) piece {
	return piece{datePart, pattern(`(?:` + whichWord + ` )?(?:` + names + `)\b`), func(r *reader, m []string) error {
		if strings.HasPrefix(r.rest, " island") { // Christmas Island is a zone
			return errNoMatch
		}
		r.findDate = func(today time.Time) (time.Time, error) {
			for _, country := range []string{r.zone.Place().Country, ""} {
				if event, ok := dates[country]; ok {
					return r.occurrence(event, m[1], today), nil
				}
			}
			var candidates []string
			for _, country := range slices.Sorted(maps.Keys(dates)) {
				candidates = append(candidates, fmt.Sprintf("%s (%s)", r.occurrence(dates[country], m[1], today).Format(time.DateOnly), country))
			}
			return today, ambiguous(append(candidates, "the date that list_holidays gives for another country")...)
		}
		return nil
	}}
}

// occurrence returns an event's date in the year given. Without one it is the
// first from today on, unless which says this, next or last.
func (r *reader) occurrence(event annual, which string, today time.Time) time.Time {
	year := today.Year()
	switch date := event(year); {
	case which == "" && date.Before(today), which == "next" && !date.After(today):
		year++
	case which == "last" && !date.Before(today):
		year--
	}
	return event(r.yearOr(year))
}
