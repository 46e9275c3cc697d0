package recur

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

// As in Vixie cron, a day of the month and a weekday mean either, unless one starts with *.
const cronOptions = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor |
	cron.Extended | cron.DowOrDom | cron.StepWildcard | cron.LenientSteps

func parseCron(text string, z zone.Zone) (*Rule, error) {
	rule := &Rule{Zone: z}
	fields := strings.Fields(text)
	if strings.HasPrefix(strings.TrimPrefix(strings.TrimSpace(text), "CRON_"), "TZ=") {
		_, name, _ := strings.Cut(fields[0], "=")
		var err error
		rule.Zone, err = zone.Resolve(name)
		if err != nil {
			return nil, err
		}
		fields = fields[1:]
	}
	if len(fields) == 0 {
		return nil, errors.New("it is empty")
	}
	options := cronOptions
	weekdays := 4 // the index of that field
	if len(fields) > 5 {
		options |= cron.Second
		weekdays++
		rule.Note = "The first field was read as seconds."
		if strings.ContainsAny(fields[weekdays], "01234567") {
			rule.Note += " Weekdays run from 0 or 7 for Sunday; Quartz counts Sunday as 1."
		}
	}
	if len(fields) > 6 {
		options |= cron.Year
	}
	if len(fields) > weekdays {
		if i := slices.Index(fields, "?"); i >= 0 && i != weekdays && i != weekdays-2 {
			return nil, errors.New("? stands only for a day. With six fields the first is seconds, so put 0 before an AWS expression")
		}
		days := strings.Split(strings.ToUpper(fields[weekdays]), ",")
		for i, day := range days {
			if len(day) == 2 && day[1] == 'L' {
				days[i] = day[:1] + "#L" // 5L, in the library's spelling
			}
		}
		fields[weekdays] = strings.Join(days, ",")
	}
	schedule, err := cron.MustNewParser(options).WithMaxSearchYears(searchYears).Parse("TZ=UTC " + strings.Join(fields, " "))
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), ": strconv")
		return nil, errors.New(reason)
	}
	spec, ok := schedule.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("it names no fixed times")
	}
	const allHours = 1<<24 - 1
	rule.everyHour = spec.Hour&allHours == allHours
	rule.wallTimes = func(from time.Time) iter.Seq[time.Time] {
		return func(yield func(time.Time) bool) {
			t := spec.Next(from.Add(-time.Second))
			for !t.IsZero() && yield(t) {
				t = spec.Next(t)
			}
		}
	}
	return rule, nil
}
