package server

import (
	"fmt"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/history/change"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// noteInterruptions adds a note for each change that a crash has left partly made.
func noteInterruptions(result *tool.Result, found []change.Interruption) {
	for _, interruption := range found {
		state, advice := describeInterruption(interruption)
		result.Notef("The %s. What to do: %s.", state, advice)
	}
}

// describeInterruption says what an interrupted change has left, and what to do about it.
func describeInterruption(i change.Interruption) (state, advice string) {
	state = fmt.Sprintf("%s of %s was interrupted, and could not be rolled back for %s, which may have been changed or moved since and may hold some of that change",
		i.Tool, i.Time.Format(time.RFC3339), namePaths(i.Left, ", "))
	if others := len(i.Targets) - len(i.Left); others > 0 && !i.Move {
		state += fmt.Sprintf("; its other files (%d) got their old content back", others)
	}
	if i.Restorable {
		return state, fmt.Sprintf("look at what was left, and either keep it or call undo with id=%s force=true, which restores the old content and keeps the present one in history", i.ID)
	}
	return state, "look at what was left, and put it right by hand; any old content is in " + tool.OneLine(i.Record)
}

// namePaths names the first few paths, and counts the rest.
func namePaths(paths []string, separator string) string {
	const maxNamed = 3
	var named []string
	for _, path := range paths[:min(len(paths), maxNamed)] {
		named = append(named, tool.OneLine(path))
	}
	if more := len(paths) - maxNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(named, separator), more)
	}
	return strings.Join(named, separator)
}
