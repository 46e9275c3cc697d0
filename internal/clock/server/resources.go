package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

const nowURI = "time://now/"

func (s *server) templates() []mcpserver.ServerResourceTemplate {
	return []mcpserver.ServerResourceTemplate{{
		Template: mcp.NewResourceTemplate(nowURI+"{+timezone}", "now",
			mcp.WithTemplateDescription("The current time in a zone"), mcp.WithTemplateMIMEType("application/json")),
		Handler: s.readNow,
	}}
}

func (s *server) readNow(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	uri := request.Params.URI
	name, escapeErr := url.PathUnescape(strings.TrimPrefix(uri, nowURI))
	z, zoneErr := s.zone(name)
	if err := cmp.Or(escapeErr, zoneErr); err != nil {
		return nil, serve.ResourceError(ctx, uri, err)
	}
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: uri, MIMEType: "application/json", Text: indented(momentIn(z, s.now()))}}, nil
}

func (s *server) prompts() []mcpserver.ServerPrompt {
	return []mcpserver.ServerPrompt{{
		Prompt: mcp.NewPrompt("plan_meeting",
			mcp.WithPromptDescription("Propose times for a meeting across time zones"),
			mcp.WithArgument("timezones", mcp.ArgumentDescription("Where the people are: zones or cities, with commas between"), mcp.RequiredArgument()),
			mcp.WithArgument("date", mcp.ArgumentDescription("The day to meet (default: the next working day)")),
			mcp.WithArgument("duration", mcp.ArgumentDescription("How long (default: 1 hour)"))),
		Handler: planMeeting,
	}}
}

func planMeeting(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	args := request.Params.Arguments
	if isBlank(args["timezones"]) {
		return nil, serve.PromptError(errors.New("plan_meeting needs timezones, such as: London, New York"))
	}
	text := fmt.Sprintf("Plan a meeting for people in %q, on %q, lasting %q.\n\n", args["timezones"],
		cmp.Or(args["date"], "the next working day"), cmp.Or(args["duration"], "1 hour")) +
		"Call find_meeting_times for the shared working hours; its note names weekends and holidays. " +
		"Then propose up to three starting times, each with its local time and weekday in every place. " +
		"Say so if one falls outside working hours, on a weekend or on a holiday for anyone."
	return mcp.NewGetPromptResult("Plan a meeting", []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), nil
}

// completeZone offers the zones that start with what was typed, then those that
// contain it. In a list it completes the last item.
func completeZone(_ context.Context, argument, typed string) []string {
	const maxValues = 100 // the protocol's limit
	if !strings.HasPrefix(argument, "timezone") || len(typed) > 1000 {
		return nil
	}
	last := strings.TrimLeft(typed[strings.LastIndex(typed, ",")+1:], " ")
	done, wanted := strings.TrimSuffix(typed, last), strings.ToLower(strings.ReplaceAll(last, " ", "_"))
	var starting, containing []string
	for _, name := range zone.Names() {
		switch i := strings.Index(strings.ToLower(name), wanted); {
		case i == 0 || i > 0 && name[i-1] == '/':
			starting = append(starting, done+name)
		case i > 0:
			containing = append(containing, done+name)
		}
	}
	values := slices.Concat(starting, containing)
	return values[:min(len(values), maxValues)]
}
