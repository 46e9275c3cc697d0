package tool

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/mark3labs/mcp-go/mcp"
)

type sampleArgs struct {
	Path   string   `json:"path" doc:"Where"`
	DryRun bool     `json:"dryRun,omitempty"`
	Count  int      `json:"count,omitempty" min:"1" max:"9" default:"3"`
	Sort   string   `json:"sort,omitempty" enum:"name,size"`
	Wait   *float64 `json:"wait,omitempty"`
	Tags   []string `json:"tags,omitempty" max:"2"`
	Edits  []struct {
		Old string `json:"oldText"`
	} `json:"edits,omitempty"`
	Env map[string]string `json:"env,omitempty"`
}

var echo = NewStructured(Spec{Name: "echo"}, func(_ context.Context, _ *Call, args sampleArgs) (sampleArgs, error) { return args, nil })

func call(t Tool, maxOutput int, arguments string) (result *mcp.CallToolResult, texts []string) {
	result, _ = t.Handler(maxOutput)(context.Background(), mcp.CallToolRequest{Params: mcp.CallToolParams{RawArguments: []byte(arguments)}})
	for _, content := range result.Content {
		texts = append(texts, content.(mcp.TextContent).Text)
	}
	return result, texts
}

func TestSchema(t *testing.T) {
	want := `{"type":"object","properties":{"path":{"type":"string","description":"Where"},"dryRun":{"type":"boolean"},` +
		`"count":{"type":"integer","minimum":1,"maximum":9,"default":3},"sort":{"type":"string","enum":["name","size"]},"wait":{"type":"number"},` +
		`"tags":{"type":"array","items":{"type":"string"},"maxItems":2},` +
		`"edits":{"type":"array","items":{"type":"object","properties":{"oldText":{"type":"string"}},"required":["oldText"]}},` +
		`"env":{"type":"object","additionalProperties":{"type":"string"}}},"required":["path"]}`
	if got := string(echo.Definition().RawInputSchema); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

var bindings = map[string]string{
	`{"path":"a"}`: `"path":"a","dryRun":false,"count":3`,
	`{"PATH":"a","dry_run":"true","count":"2"}`:                                                  `"path":"a","dryRun":true,"count":2`,
	`{"path":7,"count":2.0,"sort":"Size","wait":0}`:                                              `"path":"7","dryRun":false,"count":2,"sort":"size","wait":0`,
	`{"path":"a","count":null,"wait_for_previous":true}`:                                         `"count":3}`,
	`{"path":"a","tags":"[\"x\",\"y\"]"}`:                                                        `"tags":["x","y"]`,
	`{"path":"a","tags":"[id].go"}`:                                                              `"tags":["[id].go"]`,
	`{"path":"a","edits":"[{\"old_text\":\"\\u00e9\"}]"}`:                                        `"edits":[{"oldText":"é"}]`,
	`{"path":"a","env":{"N":1,"wait_for_previous":"yes"}}`:                                       `"env":{"N":"1","wait_for_previous":"yes"}`,
	`{"path":"a","toolCallId":"call_1","sessionId":"s","action":"sendMessage","chatInput":"hi"}`: `"count":3}`,
	`{"path":"a","edits":{"oldText":"x"}}`:                                                       `"edits":[{"oldText":"x"}]`,
	`{"path":"a","edits":"{\"oldText\":\"x\"}"}`:                                                 `"edits":[{"oldText":"x"}]`,
	`{"path":"a","tags":2027}`:                                                                   `"tags":["2027"]`,
	`"{\"path\":\"a\"}"`:                                                                         `"path":"a"`,

	``:                               `'path' is a required property`,
	`[]`:                             `[] is not of type 'object'`,
	`{"path":"a","action":"delete"}`: `unknown argument 'action'`,
	`{"path":"a","edits":7}`:         `7 is not of type 'object', which 'edits[0]' must be`,
	`{"file":"a","preview":true}`:    `unknown argument 'file'. Did you mean 'path'? Unknown argument 'preview'. Did you mean 'dryRun'?`,
	`{"path":"a","edits":[{"old_string":"x"}]}`: `Did you mean 'oldText'?`,
	`{"name":"a","count":1}`:                    `unknown argument 'name'. Required and missing: path.`,
	`{"colour":1,"path":"a"}`:                   `unknown argument 'colour'. The arguments are`,
	`{"path":"a","out_path":"b"}`:               `unknown argument 'out_path'. The arguments are`,
	`{"path":"a","dry":true}`:                   `Did you mean 'dryRun'?`,
	`{"file_path":"a"}`:                         `unknown argument 'file_path'. Did you mean 'path'?`,
	`{"path":"a","dyrRun":true}`:                `Did you mean 'dryRun'? The arguments are: path, dryRun, count, sort, wait, tags, edits[{oldText}], env`,
	`{"path":"a","Path":"b"}`:                   `'path' is given twice`,
	`{"path":["a"]}`:                            `["a"] is not of type 'string', which 'path' must be`,
	`{"path":"\ud83d"}`:                         `'path' is not valid Unicode`,
	"{\"path\":\"\xe9\"}":                       `'path' is not valid Unicode`,
	`{"path":"a","count":2.5}`:                  `2.5 is not of type 'integer'`,
	`{"path":"a","count":1e99}`:                 `is not of type 'integer'`,
	`{"path":"a","wait":"NaN"}`:                 `is not of type 'number'`,
	`{"path":"a","count":0}`:                    `'count' is 0, but must be at least 1`,
	`{"path":"a","sort":"age"}`:                 `must be one of: name, size`,
	`{"path":"a","tags":["a","b","c"]}`:         `the length of 'tags' is 3, but must be at most 2`,
	`{"path":"a","tags":[null]}`:                `which 'tags[0]' must be`,
	`{"path":"a","edits":[{"new":"x"}]}`:        `unknown argument 'edits[0].new'`,
	`{"path":"a","edits":[{},{"x":"y"}]}`:       `'edits[0].oldText' is a required property`,
}

func TestBinding(t *testing.T) {
	for arguments, want := range bindings {
		result, texts := call(echo, DefaultMaxOutput, arguments)
		got := string(result.RawStructuredContent)
		if wantError := !strings.HasPrefix(want, `"`); wantError != result.IsError {
			t.Errorf("%s: isError is %v: %s", arguments, result.IsError, texts)
		} else if wantError {
			got = texts[0]
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
	}
}

func TestTextOrJSON(t *testing.T) {
	type args struct {
		Content TextOrJSON `json:"content"`
	}
	show := New(Spec{Name: "show"}, func(_ context.Context, _ *Call, a args) (Result, error) {
		return Textf("%v %s", a.Content.WasJSON, a.Content.Text), nil
	})
	for content, want := range map[string]string{
		`"{\"v\":1}"`: `false {"v":1}`,
		`{"z":12345678901234567890,"a":[1.50,"<é>"]}`: "true {\n  \"z\": 12345678901234567890,\n  \"a\": [\n    1.50,\n    \"<é>\"\n  ]\n}\n",
	} {
		if _, texts := call(show, DefaultMaxOutput, `{"content":`+content+`}`); texts[0] != want {
			t.Errorf("%s: got %q, want %q", content, texts[0], want)
		}
	}
}

func FuzzBinding(f *testing.F) {
	for arguments := range bindings {
		f.Add(arguments)
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		result, texts := call(echo, DefaultMaxOutput, arguments)
		if strings.Contains(texts[0], "because of a bug") || !result.IsError && !result.RawStructuredContent.IsValid() {
			t.Errorf("%q: %s", arguments, texts)
		}
	})
}

func answering(run func() (Result, error)) Tool {
	return New(Spec{Name: "sample"}, func(context.Context, *Call, struct{}) (Result, error) { return run() })
}

func TestReplyStaysWithinTheBudget(t *testing.T) {
	long := strings.Repeat("é", 1000)
	for name, run := range map[string]func() (Result, error){
		"text":  func() (Result, error) { return Result{Text: long, Notes: []string{"own note"}}, nil },
		"both":  func() (Result, error) { return Result{Text: long, Notes: []string{"own note", long}}, nil },
		"error": func() (Result, error) { return Result{}, errors.New(long) },
	} {
		_, texts := call(answering(run), 301, "")
		all := strings.Join(texts, "")
		if len(texts) != 2 || len(all) > 301 || !utf8.ValidString(all) || !strings.Contains(texts[1], "--max-output") || name != "error" && !strings.Contains(texts[1], "own note") {
			t.Errorf("%s: %d bytes: %q", name, len(all), texts)
		}
	}
}

func TestJSONIsNeverCut(t *testing.T) {
	arguments := `{"path":"` + strings.Repeat("x", 260) + `"}`
	if _, texts := call(echo, 300, arguments); !jsontext.Value(texts[0]).IsValid() || len(texts[0]) > 300 {
		t.Errorf("got %q", texts)
	}
	if result, texts := call(echo, 280, arguments); !result.IsError || !strings.Contains(texts[0], "--max-output") {
		t.Errorf("got %q", texts)
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	result, texts := call(answering(func() (Result, error) { panic("private detail") }), DefaultMaxOutput, "")
	if !result.IsError || strings.Contains(texts[0], "private detail") {
		t.Errorf("got %q", texts)
	}
}

func TestZeroHintsPromiseNothing(t *testing.T) {
	hints := echo.Definition().Annotations
	if *hints.ReadOnlyHint || !*hints.DestructiveHint || !*hints.OpenWorldHint {
		t.Error("a tool with no hints is announced as harmless")
	}
}

func TestToolWithoutAFunctionFails(t *testing.T) {
	bare := Tool{Name: "bare"}
	if result, texts := call(bare, DefaultMaxOutput, ""); !result.IsError || !strings.Contains(texts[0], "tool.New") {
		t.Errorf("got %q", texts)
	}
	if schema := string(bare.Definition().RawInputSchema); schema != `{"type":"object"}` {
		t.Errorf("got %s", schema)
	}
}

func TestPagesJoinUp(t *testing.T) {
	items := []string{"a", "", strings.Repeat("long", 10), "bb", "ccc", "d"}
	for _, limits := range []struct{ Budget, Limit int }{{}, {Budget: 5}, {Limit: 2}} {
		var pages []string
		for offset, more := 0, true; more; {
			page := &Page{Offset: offset, Budget: limits.Budget, Limit: limits.Limit}
			for _, item := range items {
				page.Add(item)
			}
			if limits.Budget > 0 && page.Len() > 1 && len(page.Text()) > limits.Budget || limits.Limit > 0 && page.Len() > limits.Limit {
				t.Errorf("the page %q is too large", page.Text())
			}
			pages = append(pages, page.Text())
			offset, more = page.Next()
		}
		if strings.Join(pages, "\n") != strings.Join(items, "\n") {
			t.Errorf("got the pages %q", pages)
		}
	}
}

func TestOneLine(t *testing.T) {
	for name, want := range map[string]string{"中文 é.txt": "中文 é.txt", "a\n[DIR] b": `"a\n[DIR] b"`, "caf\xe9": `"caf\xe9"`} {
		if got := OneLine(name); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
