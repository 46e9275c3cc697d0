package serve

import (
	"context"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A Definition names a server and says how to open it. Only Name and Open are required.
type Definition struct {
	// Name is the program's name. It also starts the names of its flags' environment twins.
	Name string
	// Summary is one line, for help and packages.
	Summary string
	// Example is a few command lines, which --help shows first.
	Example string
	// Instructions go to the model. Some hosts repeat them for every tool, so keep them short.
	Instructions string
	// TakesFolders says that the command line ends in the folders to work in.
	TakesFolders bool
	// Flags declares the server's own flags. Each gets an environment twin, and [GroupFlags] gives them headings.
	Flags func(*pflag.FlagSet)
	// Open runs once the flags are parsed. Hosts wait for it, so it should leave slow work to the first call.
	Open func(Config) (*Service, error)
}

// Config is what the shared part of the command line says.
type Config struct {
	// Folders are the folders to work in, as they were typed: DIR, or DIR:ro for a read-only one.
	Folders []string
	// Private lists the server's own files and folders, such as its tokens and its audit log. No client may see them.
	Private []string
	// MaxOutput is the most text in one reply, in bytes.
	MaxOutput int
	// Shared is set when many clients are served over HTTP. None of them should then choose the folders.
	Shared bool
	// OneCall is set by the call command, after whose one call the server ends.
	OneCall bool
}

// Policy returns the policy that allows the folders and hides the server's own files. Pass it to [sandbox.New].
func (c Config) Policy() sandbox.Policy {
	policy := sandbox.Policy{Private: c.Private}
	for _, folder := range c.Folders {
		path, readOnly := strings.CutSuffix(folder, ":ro")
		policy.Roots = append(policy.Roots, sandbox.Root{Path: path, ReadOnly: readOnly})
	}
	return policy
}

// A Service is what an open server offers. Every field is optional, and a capability is announced only if its field is set.
// Its functions are called from many goroutines at once, from the return of [Definition.Open] until Close.
type Service struct {
	Tools   []tool.Tool
	Prompts []server.ServerPrompt
	// Templates are the resources that can be read. Their handlers report failure with [ResourceError].
	Templates []server.ServerResourceTemplate

	// ListResources returns one page of resources, and the cursor of the next or "".
	ListResources func(ctx context.Context, cursor string) (page []mcp.Resource, next string)
	// Complete suggests values for an argument of a prompt or template, given what has been typed.
	Complete func(ctx context.Context, argument, typed string) []string
	// Watch starts a subscription. It calls changed, which never blocks, whenever the resource or one
	// below it changes, until stop is called. ctx is the subscribing request's and may end long before that.
	Watch func(ctx context.Context, uri string, changed func(uri string)) (stop func(), err error)
	// WatchList is Watch for the list of resources.
	WatchList func(ctx context.Context, changed func()) (stop func(), err error)
	// RootsChanged is called when the client says that its roots have changed. It must not block.
	RootsChanged func()
	// Access says what a call works on, so that calls which conflict run in the order sent. It must not block.
	// t is nil for a request that reads resources or prompts. If Access is nil, all calls run in parallel.
	Access func(t *tool.Tool, arguments []byte) tool.Access

	// Ready ends the line that the server prints once it is serving.
	Ready string
	// Check examines the machine, for [Program.Check].
	Check func(context.Context) []Finding
	// Busy reports whether work goes on between calls, which holds off --idle-timeout.
	Busy func() bool
	// Close ends that work. It is called once, when the server has stopped serving.
	Close func() error
}

// A Finding is one thing that [Service.Check] looked at.
type Finding struct {
	// Subject is a word or two, such as "folders" or "zone data".
	Subject string
	Detail  string
	// Fault is set if the server cannot do its job as it is configured.
	Fault bool
	// Remedy says what to do, if anything. Installed programs of other versions know it by its name in JSON.
	Remedy string `json:"Cure"`
	// Consent holds the flags that accept a fault's Detail, if some do. Use them only if the user agrees.
	Consent []string
}
