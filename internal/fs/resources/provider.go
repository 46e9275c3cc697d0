// Package resources is what mcp-fs offers besides tools: files and folders as resources,
// subscriptions to them, prompts that embed them, and the completion of their paths.
package resources

import (
	"github.com/mcptrio/mcptrio/internal/access"
	"github.com/mcptrio/mcptrio/internal/fs/follow"
	"github.com/mcptrio/mcptrio/internal/fs/reading"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A Provider answers the requests for resources, prompts and completion. Its methods fit the fields
// of serve.Service. Each request works in the sandbox that is granted to it, as a tool call does.
//
// Every field must be set. A Provider has no state of its own, so it is safe for concurrent use and
// needs no closing. Each subscription runs until the function that was returned for it is called.
type Provider struct {
	Grants  *access.Grants
	Reader  *reading.Reader
	Sources *follow.Sources
	// MaxOutput bounds the messages of a prompt, in bytes.
	MaxOutput int
	// ListFolder and Explain word a folder's listing and an error as the tools do.
	ListFolder func(box *sandbox.Sandbox, path string, maxOutput int) (tool.Result, error)
	Explain    func(error) error
}
