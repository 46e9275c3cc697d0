package server

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/mcptrio/mcptrio/internal/clock/span"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

var convertTime = tool.Spec{
	Name:        "convert_time",
	Title:       "Convert a time",
	Description: "Convert a time of day, a full date and time, or a Unix time from one zone to another.",
	Hints:       tool.Reads,
}

type convertTimeArgs struct {
	Source string `json:"source_timezone,omitempty" doc:"Default: local"`
	Time   string `json:"time,omitempty" doc:"15:00 (today in the source zone), 2027-03-05 15:00, next friday 3pm... Default: now"`
	Target string `json:"target_timezone,omitempty" doc:"Default: local"`
}

type conversion struct {
	Source     moment `json:"source"`
	Target     moment `json:"target"`
	Difference string `json:"time_difference"`
}

func (s *server) convertTime(_ context.Context, _ *tool.Call, args convertTimeArgs) (conversion, error) {
	source, sourceErr := s.zone(args.Source)
	target, targetErr := s.zone(args.Target)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return conversion{}, officialError(err)
	}
	from, err := s.timeIn(source, !isBlank(args.Source), args.Time)
	to := from.Time.In(target.Location)
	if err := cmp.Or(err, span.InRange(to)); err != nil {
		return conversion{}, officialError(fmt.Errorf("Invalid time format. Expected HH:MM [24-hour format], or a date and time; %w", err))
	}
	// As the official server has it: +9.0h, +8.5h, -4.75h.
	hours := fmt.Sprintf("%+.2f", (zone.Offset(to) - zone.Offset(from.Time)).Hours())
	return conversion{
		Source:     momentIn(from.Zone, from.Time, from.Notes...),
		Target:     momentIn(target, to),
		Difference: strings.TrimSuffix(hours, "0") + "h",
	}, nil
}
