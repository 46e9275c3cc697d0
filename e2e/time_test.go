package e2e

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Hosts show the model either the text or the structure, and some check the structure against the schema.
func TestTimeAnswersFitTheirSchemas(t *testing.T) {
	calls := map[string]struct {
		arguments args
		want      string
	}{
		"get_current_time":   {args{"timeZone": "asia/tokyo"}, "+09:00"},
		"convert_time":       {args{"source_timezone": "UTC", "time": 1800014400, "target_timezone": "Vancouver"}, "2027-01-15T05:00:00-07:00"},
		"add_time":           {args{"time": "2027-12-23", "business_days": "1", "country": "US", "format": "%d %b"}, "27 Dec"},
		"time_between":       {args{"start": "2024-01-31", "end": "2024-02-29"}, `"P1M"`},
		"find_timezone":      {args{"query": "W. Europe Standard Time"}, "Europe/Berlin"},
		"list_holidays":      {args{"country": "CN", "year": 2025}, "makeup_workdays"},
		"list_occurrences":   {args{"rule": "FREQ=DAILY;UNTIL=20000101"}, `"occurrences": []`},
		"find_meeting_times": {args{"timezones": []string{"Asia/Kolkata", "America/Los_Angeles"}}, "nearest"},
	}
	eachEra(t, func(t *testing.T, era string) {
		recode := func(from, to any) error {
			encoded, _ := json.Marshal(from, sdkJSON)
			return json.Unmarshal(encoded, to, sdkJSON)
		}
		c := connect(t, era, command(t, "mcp-time"))
		list, err := c.ListTools(bounded(t), nil)
		must(t, err)
		wantEqual(t, len(list.Tools), len(calls))
		for _, tool := range list.Tools {
			r := c.ok(tool.Name, calls[tool.Name].arguments)
			wantContains(t, r.text, calls[tool.Name].want)
			var fromText, structured any
			must(t, recode(r.StructuredContent, &structured))
			must(t, json.Unmarshal([]byte(r.text), &fromText))
			wantEqual(t, cmp.Diff(fromText, structured), "")

			var schema jsonschema.Schema
			must(t, recode(tool.OutputSchema, &schema))
			resolved, err := schema.Resolve(nil)
			must(t, err)
			must(t, resolved.Validate(structured))
		}
	})
}

func TestTimeIsTheMachines(t *testing.T) {
	c := connect(t, modern, command(t, "mcp-time"))
	before := time.Now().Truncate(time.Second)
	var answer struct{ Datetime time.Time }
	must(t, json.Unmarshal([]byte(c.ok("get_current_time", args{"timezone": "Asia/Kathmandu"}).text), &answer, sdkJSON))
	if after := time.Now(); answer.Datetime.Before(before) || answer.Datetime.After(after) {
		t.Errorf("%s is not between %s and %s", answer.Datetime, before, after)
	}
}

func TestTimeLongListIsCutWhole(t *testing.T) {
	c := connect(t, modern, command(t, "mcp-time"))
	r := c.ok("list_occurrences", args{"rule": "* * * * *", "count": 1000, "start": "2027-01-01"})
	if !jsontext.Value(r.text).IsValid() || len(r.text)+len(r.notes) > 32<<10 {
		t.Errorf("the text is not whole JSON within the budget: %d bytes", len(r.text))
	}
	wantContains(t, r.notes, "start=")
}

func TestTimeResourcePromptAndCompletion(t *testing.T) {
	eachEra(t, func(t *testing.T, era string) {
		c := connect(t, era, command(t, "mcp-time", "--local-timezone", "Europe/Paris"))
		for uri, want := range map[string]string{
			"time://now/Asia/Tokyo": "+09:00", "time://now/San%20Francisco": "America/Los_Angeles", "time://now/+05:30": "+05:30", "time://now/": "Europe/Paris",
		} {
			read, err := c.ReadResource(bounded(t), &mcp.ReadResourceParams{URI: uri})
			must(t, err)
			wantContains(t, read.Contents[0].Text, want)
		}
		if _, err := c.ReadResource(bounded(t), &mcp.ReadResourceParams{URI: "time://now/Asia/Tokio"}); err == nil || !strings.Contains(err.Error(), "Asia/Tokyo") {
			t.Errorf("an unknown zone gives %v", err)
		}

		prompt, err := c.GetPrompt(bounded(t), &mcp.GetPromptParams{Name: "plan_meeting", Arguments: map[string]string{"timezones": "Oslo, Lima"}})
		must(t, err)
		wantContains(t, prompt.Messages[0].Content.(*mcp.TextContent).Text, "Oslo, Lima", "find_meeting_times")

		for want, params := range map[string]*mcp.CompleteParams{
			"America/New_York": {
				Ref:      &mcp.CompleteReference{Type: "ref/resource", URI: "time://now/{+timezone}"},
				Argument: mcp.CompleteParamsArgument{Name: "timezone", Value: "new y"},
			},
			"Oslo, Asia/Tokyo": {
				Ref:      &mcp.CompleteReference{Type: "ref/prompt", Name: "plan_meeting"},
				Argument: mcp.CompleteParamsArgument{Name: "timezones", Value: "Oslo, asia/tok"},
			},
		} {
			completed, err := c.Complete(bounded(t), params)
			must(t, err)
			wantEqual(t, strings.Join(completed.Completion.Values, "|"), want)
		}
	})
}
