// Package server is mcp-time: its flag, and one file for each tool.
package server

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/internal/clock/workday"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

type server struct {
	clock     func() time.Time
	localFlag string

	mu          sync.Mutex
	local       zone.Zone
	localSource string
	localAsked  time.Time
}

// Definition describes mcp-time.
func Definition() serve.Definition {
	s := &server{clock: time.Now}
	return serve.Definition{
		Name:    "mcp-time",
		Summary: "Tell, convert and calculate dates and times in any zone",
		Instructions: "A zone is an IANA name, city, country, offset or abbreviation; omitted, it is the user's. " +
			"A time is ISO 8601, a written date, Unix time, or like 'next friday 3pm'; omitted, it is now.",
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&s.localFlag, "local-timezone", "", "`zone` to use when a call names none (default: the machine's)")
		},
		Open: s.open,
	}
}

func (s *server) open(serve.Config) (*serve.Service, error) {
	if s.localFlag != "" {
		var err error
		if s.local, err = zone.Resolve(s.localFlag); err != nil {
			return nil, fmt.Errorf("--local-timezone: %w", err)
		}
		s.localSource = "--local-timezone"
	}
	return &serve.Service{
		Tools: []tool.Tool{
			tool.NewStructured(getCurrentTime, s.getCurrentTime),
			tool.NewStructured(convertTime, s.convertTime),
			tool.NewStructured(addTime, s.addTime),
			tool.NewStructured(timeBetween, s.timeBetween),
			tool.NewStructured(findTimezone, s.findTimezone),
			tool.NewStructured(listHolidays, s.listHolidays),
			tool.NewStructured(listOccurrences, s.listOccurrences),
			tool.NewStructured(findMeetingTimes, s.findMeetingTimes),
		},
		Templates: s.templates(),
		Prompts:   s.prompts(),
		Complete:  completeZone,
		Check:     s.check,
	}, nil
}

func (s *server) now() time.Time { return s.clock().Truncate(time.Second) }

// localZone asks the machine again each minute, since a laptop travels with its servers running.
func (s *server) localZone() (z zone.Zone, source string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := s.now(); s.localFlag == "" && now.Sub(s.localAsked).Abs() > time.Minute {
		s.local, s.localSource = zone.Local()
		s.localAsked = now
	}
	return s.local, s.localSource
}

func (s *server) check(context.Context) []serve.Finding {
	data := serve.Finding{Subject: "zone data", Detail: zone.Data().Version + ", built in"}
	if dir := zone.Data().Dir; dir != "" {
		data.Detail = zone.Data().Version + ", from " + dir
	}
	z, source := s.localZone()
	local := serve.Finding{Subject: "local zone", Detail: z.String() + ", from " + source}
	if source == "" {
		local.Detail, local.Remedy = "unknown, so UTC is used", "set --local-timezone"
	}
	return []serve.Finding{data, local, {Subject: "holiday data", Detail: workday.Version()}}
}
