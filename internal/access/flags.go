// Package access gives mcp-fs and mcp-shell their sandbox: from the policy
// flags and the folders on the command line or, failing those, the client's roots.
package access

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

const heading = "Which files may be used"

// Flags are the policy's command-line flags. A server declares them, and calls [Flags.Open] once they are parsed.
type Flags struct {
	ReadOnly bool
	// Protect is set by the server, not by a flag: globs that it keeps read-only beyond the default.
	Protect []string

	deny, allow, types []string
	maxFileSize        serve.Size
}

// Declare adds the flags that both servers enforce to a command.
func (f *Flags) Declare(flags *pflag.FlagSet) {
	flags.BoolVar(&f.ReadOnly, "read-only", false, "make every folder read-only; DIR:ro does it for one")
	flags.StringArrayVar(&f.deny, "deny", nil, "hide the names that match this `glob`, at any depth (repeatable)")
	flags.StringArrayVar(&f.allow, "allow", nil, "lift the default rule that hides or protects this `glob` (repeatable)")
	serve.GroupFlags(flags, heading, "read-only", "deny", "allow")
}

// DeclareFileLimits adds the flags that only a server which opens each file itself can enforce.
func (f *Flags) DeclareFileLimits(flags *pflag.FlagSet) {
	f.maxFileSize = sandbox.DefaultMaxFileSize
	flags.StringSliceVar(&f.types, "types", nil, "allow only files with these `extensions`, such as go,md")
	flags.Var(serve.AtLeast(&f.maxFileSize, 1), "max-file-size", "largest file to read or change whole")
	serve.GroupFlags(flags, heading, "types", "max-file-size")
}

// advice holds what lifts each kind of refusal, where that does not depend on the rule.
var advice = map[sandbox.Reason]string{
	sandbox.Outside:   "The user can add its folder to the server's arguments.",
	sandbox.ReadOnly:  "The user can start the server without --read-only or :ro.",
	sandbox.Denied:    "The user can remove that --deny flag.",
	sandbox.WrongType: "The user can add its type to --types.",
	sandbox.TooLarge:  "The user can raise --max-file-size.",
	sandbox.Anchored:  "Work on what is inside it instead, or ask the user to change the server's folders, --allow or --deny.",
}

// advise names the flag that lifts a refusal.
func advise(refusal *sandbox.Refusal) string {
	if refusal.Reason == sandbox.Secret || refusal.Reason == sandbox.Protected {
		return fmt.Sprintf("The user can lift this with --allow '%s'.", refusal.Rule)
	}
	return advice[refusal.Reason]
}
