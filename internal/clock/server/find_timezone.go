package server

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

var findTimezone = tool.Spec{
	Name:        "find_timezone",
	Title:       "Find a time zone",
	Description: "Find the IANA zones for a place or name, each with its offset now and its next change of the clocks.",
	Hints:       tool.Reads,
}

type findTimezoneArgs struct {
	Query string `json:"query,omitempty" doc:"City, country, abbreviation, offset or Windows name. Default: the local zone"`
}

type foundZones struct {
	Zones   []foundZone `json:"zones"`
	Version string      `json:"tzdata_version"`
	Note    string      `json:"note,omitempty"`
}

// Text repeats, in a block of its own, the note that the list was cut short. Every tool reports a cut in that way.
func (f foundZones) Text() tool.Result {
	return tool.Result{Text: indented(f), Notes: []string{f.Note}}
}

// zoneSize is about how many bytes a foundZone takes in a reply, without its name and match.
const zoneSize = 310

type foundZone struct {
	Timezone     string  `json:"timezone"`
	Match        string  `json:"match,omitempty"`
	Offset       string  `json:"utc_offset"`
	Abbreviation string  `json:"abbreviation"`
	IsDST        bool    `json:"is_dst"`
	NextChange   *change `json:"next_change,omitzero"`
}

type change struct {
	UTC  string `json:"utc"`
	From string `json:"from"`
	To   string `json:"to"`
}

func (s *server) findTimezone(_ context.Context, call *tool.Call, args findTimezoneArgs) (foundZones, error) {
	now := s.now()
	zones, err := s.candidates(args.Query, now)
	if err != nil {
		return foundZones{}, err
	}
	out := foundZones{Version: zone.Data().Version}
	room := call.Budget() - notesRoom
	for _, z := range zones {
		t := now.In(z.Region())
		found := foundZone{Timezone: z.Region().String(), Match: z.Label, Offset: zone.FormatOffset(zone.Offset(t)), IsDST: t.IsDST()}
		if slices.ContainsFunc(out.Zones, func(f foundZone) bool { return f.Timezone == found.Timezone }) {
			continue
		}
		room -= zoneSize + len(found.Timezone) + len(found.Match)
		if room < 0 && len(out.Zones) > 0 {
			out.Note = fmt.Sprintf("Stopped after the %d most populous zones. For another, give a city in it.", len(out.Zones))
			break
		}
		found.Abbreviation, _ = t.Zone()
		if next, ok := zone.NextChange(t); ok {
			// The one instant by the old clock and by the new: 02:00-05:00 becomes 03:00-04:00.
			found.NextChange = &change{next.UTC().Format(time.RFC3339), zone.Format(next.In(zone.Fixed(zone.Offset(t)).Location)), zone.Format(next)}
		}
		out.Zones = append(out.Zones, found)
	}
	return out, nil
}

func (s *server) candidates(query string, now time.Time) ([]zone.Zone, error) {
	if isBlank(query) {
		return []zone.Zone{s.localZone().Zone}, nil
	}
	if offset, ok := zone.ParseOffset(strings.TrimSpace(query)); ok {
		zones := zone.WithOffset(offset, now)
		if len(zones) == 0 {
			return nil, fmt.Errorf("no place is at UTC%s now. The other tools take that offset as a zone all the same", zone.FormatOffset(offset))
		}
		return zones, nil
	}
	return zone.Search(query)
}
