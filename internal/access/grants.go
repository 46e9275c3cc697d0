package access

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// Grants finds the sandbox that applies to a request. Folders on the command line give one sandbox for
// good, and a client's roots are then never asked for. Without folders, the sandbox follows those roots.
//
// [Flags.Open] makes a Grants, which is safe for concurrent use and needs no closing.
type Grants struct {
	// OnReplace, if set before serving, is called after the client's roots have
	// changed, so that whatever was started under the old sandbox can be ended.
	// old is nil the first time, and next is nil if no roots are left.
	OnReplace func(old, next *sandbox.Sandbox)

	policy   sandbox.Policy // without roots
	readOnly bool
	fixed    *sandbox.Sandbox // from the command line
	skipped  []error          // why folders on the command line are not in fixed
	client   clientRoots
}

// Open builds the grants. A folder that is missing, such as an unmounted drive, is skipped; all of them missing is an error.
func (f *Flags) Open(config serve.Config) (*Grants, error) {
	g := &Grants{
		readOnly: f.ReadOnly,
		policy: sandbox.Policy{
			Deny: f.deny, Allow: f.allow, Protect: f.Protect, Types: f.types,
			MaxFileSize: int64(f.maxFileSize), Private: config.Private, Advice: advise,
		},
		client: clientRoots{asking: make(chan struct{}, 1), changed: make(chan struct{})},
	}
	if len(config.Folders) == 0 {
		if config.Shared {
			return nil, errors.New("name the allowed folders on the command line: over HTTP, clients cannot choose their own")
		}
		return g, g.policy.Validate()
	}
	var err error
	g.fixed, g.skipped, err = g.build(config.Policy().Roots)
	return g, err
}

// build returns the sandbox of those roots that can be used, and why the others cannot.
func (g *Grants) build(roots []sandbox.Root) (box *sandbox.Sandbox, skipped []error, err error) {
	if len(roots) == 0 {
		return nil, nil, errNoFolders
	}
	policy := g.policy
	for _, root := range roots {
		path, err := sandbox.RootPath(root.Path)
		if err != nil {
			skipped = append(skipped, err)
			continue
		}
		policy.Roots = append(policy.Roots, sandbox.Root{Path: path, ReadOnly: root.ReadOnly || g.readOnly})
	}
	if len(policy.Roots) == 0 {
		return nil, skipped, fmt.Errorf("none of the allowed folders can be used: %w", errors.Join(skipped...))
	}
	for _, reason := range skipped {
		slog.Warn("skipping a folder", "reason", reason)
	}
	box, err = sandbox.New(policy)
	return box, skipped, err
}

// Latest returns the sandbox that was last granted, or nil, without asking the client.
func (g *Grants) Latest() *sandbox.Sandbox {
	known, _ := g.client.known()
	return cmp.Or(g.fixed, known)
}

// Fixed returns the sandbox of the folders on the command line, or nil if there were none.
func (g *Grants) Fixed() *sandbox.Sandbox { return g.fixed }

// String lists the folders, for the ready line.
func (g *Grants) String() string {
	if g.fixed == nil {
		return "the client's roots"
	}
	var folders []string
	for _, root := range g.fixed.Roots() {
		if root.ReadOnly {
			root.Path += ":ro"
		}
		folders = append(folders, tool.OneLine(root.Path))
	}
	return strings.Join(folders, ", ")
}

// Check reports on the folders, for the doctor command.
func (g *Grants) Check() []serve.Finding {
	findings := []serve.Finding{{Subject: "folders", Detail: g.String()}}
	for _, reason := range g.skipped {
		findings = append(findings, serve.Finding{Subject: "folders", Detail: reason.Error(), Fault: true, Remedy: "create or mount the folder, or take it out of the arguments"})
	}
	return findings
}
