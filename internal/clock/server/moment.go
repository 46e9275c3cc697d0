package server

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/parse"
	"github.com/mcptrio/mcptrio/internal/clock/span"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

// A moment is how every tool prints an instant. Its first four keys are the official server's.
type moment struct {
	Timezone  string `json:"timezone"`
	Datetime  string `json:"datetime"`
	DayOfWeek string `json:"day_of_week"`
	IsDST     bool   `json:"is_dst"`
	UTC       string `json:"utc"`
	Note      string `json:"note,omitempty"`
}

func newMoment(t time.Time, notes ...string) moment {
	return moment{
		Timezone: t.Location().String(), Datetime: zone.Format(t), DayOfWeek: t.Weekday().String(),
		IsDST: t.IsDST(), UTC: t.UTC().Format(time.RFC3339Nano), Note: joinNotes(notes...),
	}
}

// momentIn shows t in z, with whatever should be said about the choice of z.
func momentIn(z zone.Zone, t time.Time, notes ...string) moment {
	return newMoment(t.In(z.Location), append(notes, z.Note(t))...)
}

// indented writes an answer as the text of a tool's result has it.
func indented(answer any) string {
	text, _ := json.Marshal(answer, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)) // plain structs cannot fail
	return string(text)
}

// joinNotes makes one note of several, leaving out empty ones and repeats.
func joinNotes(notes ...string) string {
	var kept []string
	for _, note := range notes {
		if note != "" && !slices.Contains(kept, note) {
			kept = append(kept, note)
		}
	}
	return strings.Join(kept, " ")
}

// zone resolves a zone argument.
func (s *server) zone(name string) (zone.Zone, error) {
	if isBlank(name) || strings.EqualFold(strings.TrimSpace(name), "local") {
		return s.localZone().Zone, nil
	}
	z, err := zone.Resolve(name)
	if err != nil {
		return z, fmt.Errorf("Invalid timezone: %w", err)
	}
	return z, nil
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// timeIn reads a time argument beside the zone argument z, and returns it in z.
// If the call named no zone and the text does, it stays in the text's.
func (s *server) timeIn(z zone.Zone, named bool, text string) (parse.Result, error) {
	t, err := parse.Time(text, s.now(), z)
	if err != nil || !named || t.Zone.Location == z.Location {
		return t, err
	}
	t.Notes = append(t.Notes, t.Zone.Note(t.Time))
	t.Zone = z
	t.Time = t.Time.In(z.Location)
	t.Wall = zone.Wall(t.Time)
	return t, span.InRange(t.Time)
}

// time reads a time argument and its zone argument.
func (s *server) time(text, zoneName string) (parse.Result, error) {
	z, err := s.zone(zoneName)
	if err != nil {
		return parse.Result{}, err
	}
	return s.timeIn(z, !isBlank(zoneName), text)
}

// keptOffset warns of counting days in z when it is only the offset that ended a time.
func keptOffset(zoneName string, z zone.Zone) string {
	if !isBlank(zoneName) || !strings.HasPrefix(z.String(), "UTC+") && !strings.HasPrefix(z.String(), "UTC-") {
		return ""
	}
	return "The offset is kept on every date; give timezone to follow a place's daylight time."
}

// officialError starts an error as the official time server does, because its users match on those words.
func officialError(err error) error {
	return fmt.Errorf("Error processing mcp-server-time query: %w", err)
}
