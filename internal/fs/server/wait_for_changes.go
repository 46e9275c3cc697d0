package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/fs/follow"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
	"github.com/mcptrio/mcptrio/pkg/watch"
)

type waitForChangesArgs struct {
	Path        string  `json:"path"`
	Cursor      string  `json:"cursor,omitempty"`
	WaitSeconds float64 `json:"waitSeconds,omitempty" min:"0" max:"55" default:"30"`
}

func (s *server) waitForChangesTool() tool.Tool {
	return newTool(s, tool.Spec{
		Name:        "wait_for_changes",
		Title:       "Wait for changes",
		Description: "List what was created, changed or removed under a path since a cursor, waiting if nothing was. With no cursor, returns one at once.",
		Hints:       tool.Reads,
	}, s.waitForChanges)
}

// cursorRoom is kept free for the last line.
const cursorRoom = 48

func (s *server) waitForChanges(ctx context.Context, r request, args waitForChangesArgs) (tool.Result, error) {
	entry, err := locate(r.box, args.Path, sandbox.Read)
	if err != nil {
		return tool.Result{}, err
	}
	topic := follow.Topic{Source: s.sources.For(r.box), Owner: r.Caller.Name, Path: entry.Path}
	if args.Cursor == "" {
		cursor, err := s.journals.Now(ctx, topic)
		if !entry.Exists {
			return tool.Textf("Watching; the path does not exist yet.\ncursor: %s", cursor), err
		}
		return tool.Textf("Watching.\ncursor: %s", cursor), err
	}

	cursor := strings.TrimSpace(strings.TrimPrefix(args.Cursor, "cursor:"))
	timeout := time.Duration(args.WaitSeconds * float64(time.Second))
	// The page only measures, since a later event may still change what a path's line says.
	page := tool.Page{Budget: r.Budget() - cursorRoom - len("\n")}
	tool.Yield(ctx)
	changes, err := s.journals.Since(ctx, topic, cursor, timeout, func(event watch.Event) bool { return page.Add(changeLine(event)) })
	if box, _ := s.grants.Sandbox(ctx, nil); box != r.box {
		return tool.Result{}, errors.New("the allowed folders changed during the wait; call again without a cursor")
	}
	if errors.Is(err, follow.ErrTooOld) {
		cursor, err = s.journals.Now(ctx, topic)
		if err == nil {
			err = fmt.Errorf("%w, so changes may have been missed. Read again what you rely on, and go on from here:\ncursor: %s", follow.ErrTooOld, cursor)
		}
	}
	if err != nil {
		return tool.Result{}, err
	}
	var lines []string
	for _, event := range changes.Events {
		lines = append(lines, tool.Cut(changeLine(event), r.Budget()-cursorRoom))
	}
	result := tool.Textf("%s\ncursor: %s", cmp.Or(strings.Join(lines, "\n"), "No changes."), changes.Cursor)
	if slices.ContainsFunc(changes.Events, follow.IsInIgnored) {
		result.Notef("To follow the files in an ignored folder, give it as path.")
	}
	if large := changes.Unchecked; len(changes.Events) == 0 && len(large) > 0 {
		result.Notef("Large ignored folders%s were checked only in part; give one as path to watch all of it.", examples(large, len(large), exampleBytes))
	}
	if changes.More {
		result.Notef("More changes follow. To go on, use cursor=%s", changes.Cursor)
	}
	return result, nil
}

// changeLine describes an event. The line is equally long for created, changed and removed.
func changeLine(event watch.Event) string {
	if follow.IsInIgnored(event) {
		return fmt.Sprintf("ignored files changed: %s", tool.OneLine(event.Rel))
	}
	name := event.Rel
	if name == "." {
		name = event.Path
	}
	if event.IsDir {
		name += "/"
	}
	return fmt.Sprintf("%s: %s", event.Op, tool.OneLine(name))
}
