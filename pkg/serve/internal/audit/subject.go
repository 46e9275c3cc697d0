package audit

import (
	"encoding/json/jsontext"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// The bounds on what a client can make the log hold.
const (
	maxName    = 100
	maxPath    = 1024
	maxPaths   = 100
	maxCommand = 4096
	// maskMargin is how much more is masked than is logged, so that a secret which the limit splits is still recognised.
	maskMargin = 4096
)

// A Subject is what a call was about. Only the arguments named here reach
// the log, so one that holds a file's content or a job's input never can.
type Subject struct {
	Paths     []string `json:"paths,omitempty"`
	MorePaths int      `json:"more_paths,omitzero"`
	Command   string   `json:"command,omitempty"`
	ID        string   `json:"id,omitempty"` // of a job, a change or a prompt
}

func subjectOf(request any) (s Subject) {
	switch r := request.(type) {
	case *mcp.CallToolRequest:
		_ = rawjson.Members(r.Params.RawArguments, s.addArgument) // the tool has refused whatever is malformed
	case *mcp.ReadResourceRequest:
		s.addPath(r.Params.URI)
	case *mcp.GetPromptRequest:
		s.ID = loggable(r.Params.Name, maxName)
		if path, ok := r.Params.Arguments["path"]; ok {
			s.addPath(path)
		}
	}
	return s
}

func (s *Subject) addArgument(name string, value jsontext.Value) error {
	switch tool.MatchKey(name) {
	case "path", "source", "destination", "workdir":
		s.addPath(textOf(value))
	case "paths": // a list, a list inside a string, or one path
		list := jsontext.Value(textOf(value))
		if list.Kind() != '[' || !list.IsValid() {
			s.addPath(string(list))
			break
		}
		return rawjson.Members(list, func(_ string, item jsontext.Value) error {
			s.addPath(textOf(item))
			return nil
		})
	case "command":
		s.Command = loggableCommand(textOf(value))
	case "id", "jobid":
		s.ID = loggable(textOf(value), maxName)
	}
	return nil
}

func (s *Subject) addPath(path string) {
	if len(s.Paths) == maxPaths {
		s.MorePaths++
	} else if path != "" {
		s.Paths = append(s.Paths, loggable(path, maxPath))
	}
}

// textOf returns a string's content, "" for null, and any other value as it was written.
func textOf(value jsontext.Value) string {
	switch value.Kind() {
	case 'n':
		return ""
	case '"':
		value, _ = jsontext.AppendUnquote(nil, value) // invalid UTF-8 is replaced
	}
	return string(value)
}

// loggable returns text without its secrets, cut to limit bytes.
func loggable(text string, limit int) string { return maskAndCut(text, limit, maskForLog) }

func maskAndCut(text string, limit int, mask func(string) string) string {
	masked := mask(tool.Cut(text, limit+maskMargin))
	if len(text) > limit+maskMargin || len(masked) > limit {
		return fmt.Sprintf("%s... (%d bytes)", tool.Cut(masked, limit), len(text))
	}
	return masked
}
