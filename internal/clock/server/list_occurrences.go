package server

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/recur"
	"github.com/mcptrio/mcptrio/internal/clock/zone"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

var listOccurrences = tool.Spec{
	Name:        "list_occurrences",
	Title:       "List occurrences",
	Description: "List when a cron expression or an iCalendar RRULE fires, at or after start.",
	Hints:       tool.Reads,
}

type listOccurrencesArgs struct {
	Rule     string `json:"rule" doc:"0 9 * * MON-FRI, or FREQ=MONTHLY;BYDAY=-1FR with optional DTSTART and EXDATE lines"`
	Timezone string `json:"timezone,omitempty"`
	Start    string `json:"start,omitempty" doc:"Default: DTSTART, or now"`
	Count    int    `json:"count,omitempty" min:"1" max:"1000" doc:"Default: 10, or all of a rule that ends"`
}

type occurrences struct {
	Occurrences []moment `json:"occurrences"`
	Note        string   `json:"note,omitempty"`

	cut string // says how to go on, if the list was cut short
}

// Text repeats, in a block of its own, the note that the list was cut short. Every tool reports a cut in that way.
func (o occurrences) Text() tool.Result {
	return tool.Result{Text: indented(o), Notes: []string{o.cut}}
}

func (s *server) listOccurrences(ctx context.Context, call *tool.Call, args listOccurrencesArgs) (occurrences, error) {
	start, err := s.time(args.Start, args.Timezone)
	if err != nil {
		return occurrences{}, err
	}
	if isBlank(args.Start) { // or BYHOUR=9 would take its minutes and seconds from the moment of asking
		start.Wall = zone.Date(start.Time)
	}
	rule, err := recur.Parse(args.Rule, start)
	if err != nil {
		return occurrences{}, err
	}
	shown := start.Zone
	if isBlank(args.Timezone) && rule.Zone.Location != shown.Location { // the rule's own zone stands in for the argument
		shown = rule.Zone
		start, err = s.timeIn(shown, true, args.Start)
		if err != nil {
			return occurrences{}, err
		}
	}
	if isBlank(args.Start) && !rule.Start.IsZero() {
		start.Time = rule.Start
	}
	count := cmp.Or(args.Count, 10)
	wantsAll := args.Count == 0 && rule.Ends()
	if wantsAll {
		count = 1000
	}
	found, err := rule.From(ctx, start.Time, count+1) // one more tells whether the rule goes on
	if err != nil {
		return occurrences{}, err
	}

	var out occurrences
	notes := append([]string{rule.Note, keptOffset(args.Timezone, rule.Zone)}, start.Notes...)
	room := call.Budget() - notesRoom
	for i, o := range found {
		m := newMoment(o.Time.In(shown.Location), o.Note())
		room -= momentSize + len(m.Timezone) + len(m.Note)
		if room < 0 && i > 0 || i == count {
			if i < count || wantsAll {
				out.cut = fmt.Sprintf("Stopped after %d. To go on, repeat the call with %s.", i, resume(rule, found[0], o.Time))
			}
			break
		}
		out.Occurrences = append(out.Occurrences, m)
		notes = append(notes, shown.Note(o.Time))
	}
	if len(out.Occurrences) == len(found) {
		notes = append(notes, "The rule has no further occurrences.")
	}
	out.Note = joinNotes(append(notes, out.cut)...)
	return out, nil
}

// momentSize is about how many bytes a moment takes in a reply, without its zone and note.
// notesRoom is how many are kept for the note on a whole list.
const momentSize, notesRoom = 200, 600

// resume gives the arguments that list a rule from next on.
func resume(rule *recur.Rule, first zone.Reading, next time.Time) string {
	arguments := fmt.Sprintf("start=%q", zone.Format(next))
	if rule.Anchored && rule.Start.IsZero() { // a new start must not move the rule
		arguments += fmt.Sprintf(" and the line DTSTART:%s before the rule", first.Wall().Format("20060102T150405"))
	}
	return arguments + fmt.Sprintf(", in timezone=%q", next.Location())
}
