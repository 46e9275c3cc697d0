package stdio

import (
	"context"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// A session is the client as mcp-go sees it. Before revision 2026-07-28 it holds what initialize agreed on, and carries
// the server's questions to the client. [Serve] makes one for each connection, and closes it when input ends.
// It is safe for concurrent use.
type session struct {
	id    string
	out   *writer
	ended chan struct{}

	mu           sync.Mutex
	info         mcp.Implementation
	capabilities mcp.ClientCapabilities
	version      string
	lastID       int64                         // of the server's questions
	waiting      map[string]chan *wire.Message // the unanswered questions, by id
}

var (
	_ server.SessionWithClientInfo      = (*session)(nil)
	_ server.SessionWithProtocolVersion = (*session)(nil)
	_ server.SessionWithRoots           = (*session)(nil)
	_ server.SessionWithElicitation     = (*session)(nil)
)

func newSession(out *writer) *session {
	return &session{id: rand.Text(), out: out, ended: make(chan struct{}), waiting: map[string]chan *wire.Message{}}
}

func (s *session) SessionID() string { return s.id }

// A client of revision 2026-07-28 never initializes, so the session is ready from the start.
func (s *session) Initialize()       {}
func (s *session) Initialized() bool { return true }

func (s *session) NotificationChannel() chan<- mcp.JSONRPCNotification { return s.out.notifications }

func (s *session) GetClientInfo() mcp.Implementation             { return load(&s.mu, &s.info) }
func (s *session) SetClientInfo(info mcp.Implementation)         { store(&s.mu, &s.info, info) }
func (s *session) GetClientCapabilities() mcp.ClientCapabilities { return load(&s.mu, &s.capabilities) }

func (s *session) SetClientCapabilities(c mcp.ClientCapabilities) { store(&s.mu, &s.capabilities, c) }
func (s *session) ProtocolVersion() string                        { return load(&s.mu, &s.version) }
func (s *session) SetProtocolVersion(version string)              { store(&s.mu, &s.version, version) }

func load[T any](mu *sync.Mutex, field *T) T {
	mu.Lock()
	defer mu.Unlock()
	return *field
}

func store[T any](mu *sync.Mutex, field *T, value T) {
	mu.Lock()
	defer mu.Unlock()
	*field = value
}

func (s *session) ListRoots(ctx context.Context, _ mcp.ListRootsRequest) (*mcp.ListRootsResult, error) {
	return ask[mcp.ListRootsResult](ctx, s, mcp.MethodListRoots, struct{}{})
}

func (s *session) RequestElicitation(ctx context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	return ask[mcp.ElicitationResult](ctx, s, mcp.MethodElicitationCreate, request.Params)
}

// ask sends the client a request and waits for its response, which the reading goroutine passes to [session.deliver].
func ask[Result any](ctx context.Context, s *session, method mcp.MCPMethod, params any) (*Result, error) {
	ctx, cancel := context.WithTimeout(ctx, wire.QuestionTimeout)
	defer cancel()
	answer := make(chan *wire.Message, 1)
	s.mu.Lock()
	s.lastID++
	id := mcp.NewRequestId(s.lastID)
	key := fmt.Sprint(s.lastID)
	s.waiting[key] = answer
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.waiting, key)
	}()

	s.out.send(mcp.JSONRPCRequest{JSONRPC: mcp.JSONRPC_VERSION, ID: id, Params: params, Method: string(method)})
	var response *wire.Message
	select {
	case response = <-answer:
	case <-ctx.Done():
		s.out.send(wire.Cancellation([]byte(key)))
		return nil, fmt.Errorf("the client did not answer %s: %w", method, ctx.Err())
	case <-s.ended:
		if len(answer) == 0 { // The answer may have been the client's last line.
			return nil, errors.New("the client has gone")
		}
		response = <-answer
	}
	if response.Result == nil {
		return nil, fmt.Errorf("the client refused %s: %.200s", method, response.Error)
	}
	result := new(Result)
	return result, json.Unmarshal(response.Result, result, rawjson.MCPOptions)
}

// deliver hands a response to whoever asked. One that nobody waits for is dropped.
func (s *session) deliver(response *wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.waiting[wire.Key(response.ID)] <- response:
	default:
	}
}

// close fails the questions that can no longer be answered.
func (s *session) close() { close(s.ended) }
