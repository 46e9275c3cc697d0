package tool

import (
	"context"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// A Call is one use of a tool.
type Call struct {
	Tool   string
	Caller Caller
	// MaxOutput bounds the text and the notes of the answer together, in bytes.
	MaxOutput int
	// Answers holds the client's replies when the call is repeated after an
	// [InputNeeded]. A client can send any at any time: trust only what you signed.
	Answers mcp.MultiRoundTripParams

	progress progress
}

// Budget is how much text an answer may hold and still leave room for its notes.
func (c *Call) Budget() int { return budgetFor(c.MaxOutput) }

// InputNeeded is the error by which a tool asks the client something. The call
// is then repeated with [Call.Answers] set: by a modern client itself, and by
// mcp-go for an older one. Check [ClientCapabilities] first.
type InputNeeded struct{ *server.InputRequestBuilder }

func (InputNeeded) Error() string { return "the client must answer a question first" }

// ClientCapabilities returns what the client behind a request has declared, in either protocol era.
func ClientCapabilities(ctx context.Context) mcp.ClientCapabilities {
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.Modern {
		return *info.ClientCapabilities
	}
	if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		return session.GetClientCapabilities()
	}
	return mcp.ClientCapabilities{}
}

// A Caller is whoever a transport has authenticated. The zero value is the one client on stdio.
type Caller struct {
	Name     string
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
		p.done, p.at = done, time.Now()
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
