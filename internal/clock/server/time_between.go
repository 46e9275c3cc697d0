package server

import (
	"cmp"
	"context"

	"github.com/mcptrio/mcptrio/internal/clock/span"
	"github.com/mcptrio/mcptrio/internal/clock/workday"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

var timeBetween = tool.Spec{
	Name:  "time_between",
	Title: "Measure between times",
	Description: "Measure from one time to another in seconds, calendar days, business days, and years, months and days. " +
		"Day counts leave out the start date and include the end date.",
	Hints: tool.Reads,
}

type timeBetweenArgs struct {
	Start    string `json:"start,omitempty" doc:"Default: now"`
	End      string `json:"end,omitempty" doc:"Default: now"`
	Timezone string `json:"timezone,omitempty"`
	Country  string `json:"country,omitempty" doc:"Whose holidays to skip: US, DE-BY, CN. Default: none, Monday to Friday"`
}

type distance struct {
	Start        moment  `json:"start"`
	End          moment  `json:"end"`
	Seconds      float64 `json:"seconds"`
	CalendarDays int     `json:"calendar_days"`
	BusinessDays int     `json:"business_days"`
	Duration     string  `json:"duration"`
	InWords      string  `json:"in_words"`
	Note         string  `json:"note"`
}

func (s *server) timeBetween(_ context.Context, _ *tool.Call, args timeBetweenArgs) (distance, error) {
	start, startErr := s.time(args.Start, args.Timezone)
	end, endErr := s.time(args.End, args.Timezone)
	calendar, countryErr := workday.Open(args.Country)
	if err := cmp.Or(startErr, endErr, countryErr); err != nil {
		return distance{}, err
	}
	from, to := start.Time, end.Time.In(start.Zone.Location)
	businessDays, err := calendar.Count(zone.Date(from), zone.Date(to))
	if err != nil {
		return distance{}, err
	}
	counting := "Day counts leave out the start date and include the end date."
	if !zone.Date(to).Equal(zone.Date(end.Time)) {
		counting += " Both dates are taken in the start's zone."
	}
	length := span.Between(from, to)
	return distance{
		Start: momentIn(start.Zone, start.Time, start.Notes...),
		End:   momentIn(end.Zone, end.Time, end.Notes...),
		// A time.Duration would overflow at 292 years.
		Seconds:      float64(to.Unix()-from.Unix()) + float64(to.Nanosecond()-from.Nanosecond())/1e9,
		CalendarDays: span.CalendarDays(from, to),
		BusinessDays: businessDays,
		Duration:     length.String(),
		InWords:      length.Words(),
		Note:         joinNotes(counting, calendar.Note, clockChange(from, to)),
	}, nil
}
