package httpd

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A session is what a legacy client keeps open between requests. On /mcp it lasts from initialize until a DELETE,
// a sweep or its eviction, and on /sse as long as its stream. Server.mu guards the fields that change.
type session struct {
	id       string
	requests int // that are using it, streams included
	usedAt   time.Time
	header   http.Header // of the latest request, whose token may have been refreshed
	opener   tool.Caller

	// input leads to the stdio loop, on /sse only. A message that is written there runs with the opener's rights.
	input io.Writer
}

// openSession gives an exchange a new session. releaseSession must follow. At the limit it ends the
// session that has been idle longest, since few clients end their sessions and a refusal would lock them out.
func (s *Server) openSession(x *exchange, input io.Writer) *refusal {
	var oldest *session
	defer func() { // This runs once the lock is free.
		if oldest != nil {
			s.endSession(oldest.id)
		}
	}()
	s.mu.Lock()
	defer s.mu.Unlock()
	sessions := x.client.sessions
	if len(sessions) >= s.limits.sessions {
		for _, other := range sessions {
			if other.requests == 0 && (oldest == nil || other.usedAt.Before(oldest.usedAt)) {
				oldest = other
			}
		}
		if oldest == nil {
			return &refusal{status: http.StatusTooManyRequests, reason: fmt.Sprintf("this client has %d sessions in use, which is the limit; close some", len(sessions))}
		}
		delete(sessions, oldest.id)
	}
	x.session = &session{id: rand.Text(), requests: 1, input: input, opener: x.caller, header: x.request.Header}
	sessions[x.session.id] = x.session
	return nil
}

// useSession gives an exchange one of its client's own sessions. releaseSession must follow.
func (s *Server) useSession(x *exchange, id string, sse bool) *refusal {
	if id == "" {
		return &refusal{status: http.StatusBadRequest, reason: "the request names no session; send initialize first, or use revision 2026-07-28 and its MCP-Protocol-Version header"}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	found := x.client.sessions[id]
	if found == nil || sse != (found.input != nil) || sse && found.opener != x.caller {
		return &refusal{status: http.StatusNotFound, reason: "this client has no such session here; start a new one"}
	}
	found.requests++
	found.header = x.request.Header
	x.session = found
	return nil
}

// releaseSession ends an exchange's use of its session, and forgets the session if that has ended.
func (s *Server) releaseSession(x *exchange, ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	x.session.requests--
	x.session.usedAt = time.Now()
	if ended {
		delete(x.client.sessions, x.session.id)
	}
}
