package server

import (
	"context"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

var getCurrentTime = tool.Spec{
	Name:        "get_current_time",
	Title:       "Get the current time",
	Description: "Get the current date, time and weekday in a time zone.",
	Hints:       tool.Reads,
}

type getCurrentTimeArgs struct {
	Timezone string `json:"timezone,omitempty" doc:"IANA name, city, country or offset. Default: the user's local zone"`
}

func (s *server) getCurrentTime(_ context.Context, _ *tool.Call, args getCurrentTimeArgs) (moment, error) {
	z, err := s.zone(args.Timezone)
	if err != nil {
		return moment{}, officialError(err)
	}
	return momentIn(z, s.now()), nil
}
