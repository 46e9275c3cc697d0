// Package service is where a server meets the shared runtime. A server fills in
// a [Definition]; [Start] turns it into a [Runtime] that any transport can serve.
package service

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/pkg/internal/schedule"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A Definition names a server and says how to open it.
type Definition struct {
	Name    string // of the binary
	Summary string // one line, for help and packages
	// Instructions go to the model. Some hosts repeat them for every tool, so keep them short.
	Instructions string
	// TakesFolders says that the command line ends in the folders to work in.
	TakesFolders bool
	// Flags declares the server's own flags. Each gets an environment twin.
	Flags func(*pflag.FlagSet)
	// Open runs once the flags are parsed. It must do no work that the first call does not need.
	Open func(Config) (*Service, error)
}

// Config is what the shared part of the command line says.
type Config struct {
	Version   string
	Folders   []string // as typed: DIR or DIR:ro
	Tools     []string // names and groups to offer; empty means all
	MaxOutput int
	// Shared is set when many clients are served over HTTP, whose roots are then never used.
	Shared bool
	// OneCall is set by the call command, after whose one call the server ends.
	OneCall bool
	// Private lists files of the server's own outside the state folder, such as the audit log.
	Private []string
}

// A Service is what an open server offers. Only Tools is required.
type Service struct {
	Tools     []tool.Tool
	Prompts   []server.ServerPrompt
	Templates []server.ServerResourceTemplate

	// Access says what a call works on, so that calls which conflict run in the order sent. It must not block.
	// t is nil for a request that reads resources or prompts. If Access is nil, nothing is kept in order.
	Access func(t *tool.Tool, arguments []byte) schedule.Access

	// ListResources returns one page of resources, and the cursor of the next or "".
	ListResources func(ctx context.Context, cursor string) (page []mcp.Resource, next string)
	// Complete suggests values for an argument of a prompt or template, given what has been typed.
	Complete func(ctx context.Context, argument, typed string) []string
	// Watch calls changed, which never blocks, whenever the resource or one below it changes,
	// until stop is called. ctx is the subscribing request's and may end long before that.
	Watch func(ctx context.Context, uri string, changed func(uri string)) (stop func(), err error)
	// WatchList is Watch for the list of resources.
	WatchList func(ctx context.Context, changed func()) (stop func(), err error)
	// RootsChanged is called when the client says that its roots have changed. It must not block.
	RootsChanged func()

	// Ready ends the line that the server prints once it is serving.
	Ready string
	// Check examines the machine for the doctor and install commands.
	Check func(context.Context) []Finding
	// Busy reports whether work goes on between calls, which holds off --idle-timeout.
	Busy func() bool
	// Close ends that work.
	Close func() error
}

// A Finding is one thing that [Service.Check] looked at.
type Finding struct {
	Subject string // such as "folders" or "zone data"
	Detail  string
	Fault   bool   // the server cannot do its job as it is configured
	Remedy  string `json:"Cure"` // what to do, if anything
	// Consent holds the flags that accept a fault's Detail, if some do. They are written to a host's config only if the user agrees.
	Consent []string
}
