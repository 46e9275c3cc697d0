package change

import (
	"fmt"
	"slices"

	"github.com/mcptrio/mcptrio/internal/history"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A Listed is a change as history shows it.
type Listed struct {
	history.Change
	UndoneBy string // the id of the undo, unless that has been undone in turn
}

// History visits the client's changes, newest first, until visit returns false.
// It leaves out any that touched a path which the client's policy hides.
func (e *Engine) History(request Request, visit func(Listed) bool) error {
	return e.listAll(func(listed Listed) bool {
		return listed.Client != request.Client || isHidden(request.Box, listed.Change) || visit(listed)
	})
}

func isHidden(box *sandbox.Sandbox, change history.Change) bool {
	return slices.ContainsFunc(change.Targets, func(target history.Target) bool {
		return box.CheckRead(string(target.Path), target.Kind.Type()) != nil
	})
}

// listAll is [Engine.History] for every client and path.
func (e *Engine) listAll(visit func(Listed) bool) error {
	if e.store == nil {
		return nil
	}
	undoneBy := map[string]string{}
	err := e.store.Changes(func(change history.Change) bool {
		listed := Listed{change, undoneBy[change.ID]}
		if change.Undoes != "" && listed.UndoneBy == "" && !change.Interrupted {
			undoneBy[change.Undoes] = change.ID
		}
		return visit(listed)
	})
	if err != nil {
		return fmt.Errorf("cannot read the history: %w", err)
	}
	return nil
}
