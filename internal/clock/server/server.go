// Package server is mcp-time. [Definition] describes it to package serve, and each tool has
// a file of its own. The tools read their arguments with the sibling packages, which know
// nothing of MCP, and put whatever they had to assume into a note in the answer.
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

// A server holds what the tools share. There is one for the life of the process, and calls use it concurrently.
type server struct {
	clock     func() time.Time
	localFlag string

	mu           sync.Mutex // guards the fields below
	local        localZone
	localChecked time.Time
}

// A localZone is the zone that is used when a call names none.
type localZone struct {
	zone.Zone
	source string // where it was found, or "" if it is unknown
}

// Definition describes mcp-time.
func Definition() serve.Definition {
	s := &server{clock: time.Now}
	return serve.Definition{
		Name:    "mcp-time",
		Summary: "Tell, convert and calculate dates and times in any zone",
		Example: "mcp-time install claude-desktop\n" +
			"mcp-time call convert_time time=3pm source_timezone=Berlin target_timezone=Tokyo",
		Instructions: "A zone is an IANA name, city, country, offset or abbreviation; omitted, it is the user's. " +
			"A time is ISO 8601, a written date, Unix time, or like 'next friday 3pm'; omitted, it is now.",
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&s.localFlag, "local-timezone", "", "`zone` to use when a call names none (default: the machine's)")
			serve.GroupFlags(flags, "Time", "local-timezone")
		},
		Open: s.open,
	}
}

func (s *server) open(serve.Config) (*serve.Service, error) {
	if s.localFlag != "" {
		z, err := zone.Resolve(s.localFlag)
		if err != nil {
			return nil, fmt.Errorf("--local-timezone: %w", err)
		}
		s.local = localZone{z, "--local-timezone"}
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

// localZone returns the user's zone. It asks the machine again each minute, since a laptop travels with its servers running.
func (s *server) localZone() localZone {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.localFlag == "" && s.now().Sub(s.localChecked).Abs() > time.Minute {
		s.local.Zone, s.local.source = zone.Local()
		s.localChecked = s.now()
	}
	return s.local
}

func (s *server) check(context.Context) []serve.Finding {
	data := serve.Finding{Subject: "zone data", Detail: zone.Data().Version + ", built in"}
	if dir := zone.Data().Dir; dir != "" {
		data.Detail = zone.Data().Version + ", from " + dir
	}
	z := s.localZone()
	local := serve.Finding{Subject: "local zone", Detail: z.String() + ", from " + z.source}
	if z.source == "" {
		local.Detail = "unknown, so UTC is used"
		local.Remedy = "set --local-timezone"
	}
	return []serve.Finding{data, local, {Subject: "holiday data", Detail: workday.Version()}}
}
