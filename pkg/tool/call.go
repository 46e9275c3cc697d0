package tool

import (
	"context"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// A Call is one use of a tool. It is valid until the tool's function returns.
type Call struct {
	// Tool is the tool's name, even if it was called by its alias.
	Tool   string
	Caller Caller
	// MaxOutput bounds the text and the notes of the answer together, in bytes.
	MaxOutput int
	// Answers holds the client's replies when the call is repeated after an
	// [InputNeeded]. A client can send any at any time: [Call.Ask] checks those to its own questions.
	Answers mcp.MultiRoundTripParams

	arguments []byte
	progress  progress
}

// Budget is how much text an answer may hold and still leave room for its notes.
func (c *Call) Budget() int { return budgetFor(c.MaxOutput) }

// A Caller is whoever a transport has authenticated. The zero value is the one client on stdio.
type Caller struct {
	// Name is the same for all of one client's tokens and sessions.
	Name string
	// ReadOnly limits the client to the tools whose hints say that they change nothing.
	ReadOnly bool
}

type callerKey struct{}

// WithCaller marks a request as the caller's.
func WithCaller(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// CallerFrom returns who made a request.
func CallerFrom(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

const progressInterval = 100 * time.Millisecond

// progress limits the rate of a call's reports, and keeps any from following its result.
type progress struct {
	mu   sync.Mutex
	send func(done, total float64, message string) // nil unless the client asked, and once the call is over
	done float64
	at   time.Time
}

// Progress tells the client how far the work is; total is 0 if unknown. Call it
// as often as is convenient: reports that come too soon or do not advance are dropped.
func (c *Call) Progress(done, total float64, message string) {
	p := &c.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.send != nil && (p.at.IsZero() || done > p.done && time.Since(p.at) >= progressInterval) {
		p.done = done
		p.at = time.Now()
		p.send(done, total, message)
	}
}

func (p *progress) start(ctx context.Context, meta *mcp.Meta) {
	if meta == nil || meta.ProgressToken == nil {
		return
	}
	p.send = func(done, total float64, message string) {
		// A client too slow to take one report loses nothing by it.
		_ = server.ServerFromContext(ctx).SendProgressNotificationToClient(ctx, mcp.NewProgressNotification(meta.ProgressToken, done, &total, &message))
	}
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.send = nil
}
