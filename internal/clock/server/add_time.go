package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"

	"github.com/mcptrio/mcptrio/internal/clock/parse"
	"github.com/mcptrio/mcptrio/internal/clock/span"
	"github.com/mcptrio/mcptrio/internal/clock/workday"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

const maxFormat = 200

var addTime = tool.Spec{
	Name:  "add_time",
	Title: "Add to a time",
	Description: "Add or subtract a duration, then business days. " +
		"With neither, it describes or formats the time: weekday, Unix time, ISO week.",
	Hints: tool.Reads,
}

type addTimeArgs struct {
	Time         string `json:"time,omitempty" doc:"Default: now"`
	Timezone     string `json:"timezone,omitempty"`
	Duration     string `json:"duration,omitempty" doc:"P1M2D, -90m, 3 weeks. Days keep the time of day; hours are exact"`
	BusinessDays int    `json:"business_days,omitempty" min:"-100000" max:"100000"`
	Country      string `json:"country,omitempty" doc:"Whose holidays to skip: US, DE-BY, CN. Default: none, Monday to Friday"`
	Format       string `json:"format,omitempty" doc:"strftime"`
}

type sum struct {
	moment
	Unix          int64  `json:"unix"`
	ISOWeek       string `json:"iso_week"`
	IsBusinessDay *bool  `json:"is_business_day,omitzero"`
	Formatted     string `json:"formatted,omitempty"`
}

func (s *server) addTime(_ context.Context, _ *tool.Call, args addTimeArgs) (sum, error) {
	if len(args.Format) > maxFormat {
		return sum{}, fmt.Errorf("a format is at most %d bytes, and this one has %d", maxFormat, len(args.Format))
	}
	if args.Format != "" && !strings.Contains(args.Format, "%") {
		return sum{}, fmt.Errorf("the format %q has no strftime codes. Write it like %%Y-%%m-%%d %%H:%%M", args.Format)
	}
	start, startErr := s.time(args.Time, args.Timezone)
	calendar, countryErr := workday.Open(args.Country)
	var length span.Span
	var lengthErr error
	if !isBlank(args.Duration) {
		length, lengthErr = parse.Duration(args.Duration)
	}
	if err := cmp.Or(startErr, countryErr, lengthErr); err != nil {
		return sum{}, err
	}
	t, note, err := length.AddTo(start.Time)
	if err != nil {
		return sum{}, err
	}
	notes := slices.Concat(start.Notes, []string{note, shortMonth(start.Time, length.Months), clockChange(start.Time, t)})
	if args.BusinessDays != 0 {
		date, err := calendar.Add(zone.Date(t), args.BusinessDays)
		if err != nil {
			return sum{}, err
		}
		days := span.Span{Days: span.CalendarDays(t, date)}
		t, note, err = days.AddTo(t)
		if err != nil {
			return sum{}, err
		}
		notes = append(notes, note, "The start date is not counted.", calendar.Note)
	}
	if span.CalendarDays(start.Time, t) != 0 {
		notes = append(notes, keptOffset(args.Timezone, start.Zone))
	}

	year, week := t.ISOWeek()
	out := sum{moment: momentIn(start.Zone, t, notes...), Unix: t.Unix(), ISOWeek: fmt.Sprintf("%04d-W%02d", year, week)}
	if calendar.Code != "" {
		worked, err := calendar.IsWorked(zone.Date(t))
		if err != nil {
			return sum{}, err
		}
		out.IsBusinessDay = &worked
	}
	out.Formatted = strftime.Format(args.Format, t)
	return out, nil
}

// shortMonth points out that adding months to start leads to a month that lacks its day.
func shortMonth(start time.Time, months int) string {
	moved := span.Span{Months: months}.AddToWall(zone.Wall(start))
	if moved.Day() == start.Day() {
		return ""
	}
	return fmt.Sprintf("%s has no day %d, so its last day is used.", moved.Format("January 2006"), start.Day())
}

// clockChange points out that two times in one zone are at different offsets.
func clockChange(start, end time.Time) string {
	if zone.Offset(start) == zone.Offset(end) {
		return ""
	}
	return fmt.Sprintf("The clocks change on the way, from %s to %s: days keep the time of day, and hours count elapsed time.",
		zone.FormatOffset(zone.Offset(start)), zone.FormatOffset(zone.Offset(end)))
}
