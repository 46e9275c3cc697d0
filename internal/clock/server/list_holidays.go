package server

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/workday"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

var listHolidays = tool.Spec{
	Name:        "list_holidays",
	Title:       "List holidays",
	Description: "List a year's public holidays in a country or region, with observed days and any weekend days worked to make up for them.",
	Hints:       tool.Reads,
}

type listHolidaysArgs struct {
	Country string `json:"country" doc:"ISO 3166 code, with or without a region: US, DE-BY, CN"`
	Year    *int   `json:"year,omitempty" min:"1" max:"9999" doc:"Default: this year"`
}

type holidayYear struct {
	Country  string     `json:"country"`
	Year     int        `json:"year"`
	Weekend  []string   `json:"weekend"`
	Holidays []namedDay `json:"holidays"`
	Workdays []namedDay `json:"makeup_workdays,omitempty"`
	Note     string     `json:"note,omitempty"`
}

type namedDay struct {
	Date string `json:"date"`
	Name string `json:"name"`
}

func (s *server) listHolidays(_ context.Context, _ *tool.Call, args listHolidaysArgs) (holidayYear, error) {
	if isBlank(args.Country) {
		return holidayYear{}, errors.New("country is empty. Give a code such as US, DE-BY or CN")
	}
	calendar, err := workday.Open(args.Country)
	if err != nil {
		return holidayYear{}, err
	}
	year := *cmp.Or(args.Year, new(s.now().In(s.localZone().Location).Year()))
	holidays, workdays, err := calendar.Year(year)
	if err != nil {
		return holidayYear{}, err
	}
	out := holidayYear{Country: calendar.Code, Year: year, Holidays: namedDays(holidays), Workdays: namedDays(workdays), Note: calendar.Note}
	for _, weekday := range calendar.Weekend(time.Date(year, time.December, 31, 0, 0, 0, 0, time.UTC)) {
		out.Weekend = append(out.Weekend, weekday.String())
	}
	return out, nil
}

func namedDays(entries []workday.Entry) []namedDay {
	days := make([]namedDay, len(entries))
	for i, e := range entries {
		days[i] = namedDay{e.Date.Format(time.DateOnly), e.Name}
	}
	return days
}
