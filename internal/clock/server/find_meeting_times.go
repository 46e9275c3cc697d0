package server

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/meeting"
	"github.com/mcptrio/mcptrio/internal/clock/parse"
	"github.com/mcptrio/mcptrio/internal/clock/span"
	"github.com/mcptrio/mcptrio/internal/clock/workday"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

var findMeetingTimes = tool.Spec{
	Name:        "find_meeting_times",
	Title:       "Find meeting times",
	Description: "Find when working hours overlap in several zones on a date. If they never do, it gives the nearest times outside them.",
	Hints:       tool.Reads,
}

type findMeetingTimesArgs struct {
	Timezones []string `json:"timezones" min:"1" max:"20"`
	Date      string   `json:"date,omitempty" doc:"In the first zone. Default: today"`
	WorkStart string   `json:"work_start,omitempty" doc:"Default: 09:00"`
	WorkEnd   string   `json:"work_end,omitempty" doc:"Default: 17:00"`
}

type meetingTimes struct {
	Windows []window `json:"windows"`
	Nearest []window `json:"nearest,omitempty"`
	Note    string   `json:"note,omitempty"`
}

type window struct {
	Start   string        `json:"start_utc"`
	End     string        `json:"end_utc"`
	Minutes int           `json:"minutes"`
	Local   []localWindow `json:"local"`
}

type localWindow struct {
	Timezone  string `json:"timezone"`
	Start     string `json:"start"`
	End       string `json:"end"`
	DayOfWeek string `json:"day_of_week"`
}

func (s *server) findMeetingTimes(_ context.Context, _ *tool.Call, args findMeetingTimesArgs) (meetingTimes, error) {
	hours, err := workingHours(cmp.Or(args.WorkStart, "09:00"), cmp.Or(args.WorkEnd, "17:00"))
	if err != nil {
		return meetingTimes{}, err
	}
	var zones []zone.Zone
	var locations []*time.Location
	for _, name := range args.Timezones {
		z, err := s.zone(name)
		if err != nil {
			return meetingTimes{}, err
		}
		zones = append(zones, z)
		locations = append(locations, z.Location)
	}
	// The date counts as written: moved into Los Angeles, 2027-03-05T00:00Z would be the 4th.
	day, err := parse.Time(args.Date, s.now(), zones[0])
	if err != nil {
		return meetingTimes{}, err
	}
	notes := day.Notes
	for _, z := range zones {
		notes = append(notes, z.Note(day.Time))
	}

	var out meetingTimes
	windows, clockNotes := meeting.Shared(zone.Date(day.Time), hours, locations)
	list := &out.Windows
	if len(windows) == 0 {
		var widened time.Duration
		windows, widened = meeting.Nearest(zone.Date(day.Time), hours, locations)
		notes = append(notes, fmt.Sprintf("The working hours do not overlap. The nearest times lie up to %s outside them.", span.Span{Exact: widened}.Words()))
		list = &out.Nearest
	}
	for _, w := range windows {
		shown := window{Start: w.Start.UTC().Format(time.RFC3339), End: w.End.UTC().Format(time.RFC3339), Minutes: int(w.End.Sub(w.Start).Minutes())}
		for _, z := range zones {
			start, end := w.Start.In(z.Location), w.End.In(z.Location)
			shown.Local = append(shown.Local, localWindow{z.String(), zone.Format(start), zone.Format(end), start.Weekday().String()})
			// A night shift lies on two dates.
			notes = append(notes, dayOff(z, zone.Date(start)), dayOff(z, zone.Date(end.Add(-time.Nanosecond))))
			if zone.Offset(start) != zone.Offset(end) {
				notes = append(notes, fmt.Sprintf("The clocks change in %s during a window.", z))
			}
		}
		*list = append(*list, shown)
	}
	out.Note = joinNotes(append(notes, clockNotes...)...)
	return out, nil
}

// dayOff says whether a date is a holiday, a weekend day or a make-up workday where z is, or returns "".
func dayOff(z zone.Zone, date time.Time) string {
	weekday, place := date.Weekday(), z.Place()
	calendar, err := workday.At(place)
	var worked bool
	if err == nil {
		worked, err = calendar.IsWorked(date)
	}
	isSaturdayOrSunday := weekday == time.Saturday || weekday == time.Sunday
	switch {
	case err != nil && isSaturdayOrSunday:
		return fmt.Sprintf("It is %s in %s.", weekday, z)
	case err != nil && z.String() != "UTC":
		return fmt.Sprintf("Holidays were not checked for %s: %v.", z, err)
	case err != nil:
		return ""
	}
	var names []string
	for _, holiday := range calendar.On(date) {
		names = append(names, holiday.Name)
	}
	where := fmt.Sprintf("%s (%s)", place.Name, calendar.Code)
	isWeekend := slices.Contains(calendar.Weekend(date), weekday)
	switch {
	case worked && isWeekend:
		return fmt.Sprintf("%s %s is worked in %s, to make up for a holiday.", weekday, date.Format(time.DateOnly), where)
	case worked:
		return ""
	case len(names) > 0:
		return fmt.Sprintf("%s is a public holiday in %s: %s.", date.Format(time.DateOnly), where, strings.Join(names, "; "))
	}
	return fmt.Sprintf("It is %s in %s, which is the weekend there.", weekday, z)
}

// workingHours reads the two ends of a working day. A night shift ends on the next date.
func workingHours(from, to string) (meeting.Hours, error) {
	start, startErr := parse.TimeOfDay(from)
	end, endErr := parse.TimeOfDay(to)
	if err := cmp.Or(startErr, endErr); err != nil {
		return meeting.Hours{}, err
	}
	switch {
	case start == end:
		return meeting.Hours{}, fmt.Errorf("work starts and ends at %s. For the whole day, give 00:00 and 24:00", from)
	case end < start && start <= 12*time.Hour && end > 0:
		return meeting.Hours{}, fmt.Errorf("work would end at %s, before it starts at %s. Use the 24-hour clock, as in 17:00", to, from)
	case end < start:
		end += 24 * time.Hour
	}
	return meeting.Hours{Start: start, End: end}, nil
}
