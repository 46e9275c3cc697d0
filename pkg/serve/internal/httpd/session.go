package httpd

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A session is what a client keeps open between requests, before revision 2026-07-28.
type session struct {
	id       string
	requests int // that are using it, streams included
	usedAt   time.Time
	header   http.Header // of the latest request, whose token may have been refreshed
	opener   tool.Caller

	// input is set on /sse only. Messages go there, and then have the opener's rights.
	input io.Writer
}

// openSession adds a session that is in use. At the limit it ends the one that has
// been idle longest, since few clients say goodbye and a refusal would lock them out.
func (s *Server) openSession(x *exchange, input io.Writer) (*session, *refusal) {
	var oldest *session
	defer func() { // once the lock is free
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
			return nil, &refusal{status: http.StatusTooManyRequests, reason: fmt.Sprintf("this client has %d sessions in use, which is the limit; close some", len(sessions))}
		}
		delete(sessions, oldest.id)
	}
	opened := &session{id: rand.Text(), requests: 1, input: input, opener: x.caller, header: x.request.Header}
	sessions[opened.id], x.session = opened, opened
	return opened, nil
}

// useSession finds one of the client's own sessions. releaseSession must follow.
func (s *Server) useSession(x *exchange, id string, sse bool) (*session, *refusal) {
	if id == "" {
		return nil, &refusal{status: http.StatusBadRequest, reason: "the request names no session; send initialize first, or use revision 2026-07-28 and its MCP-Protocol-Version header"}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	found := x.client.sessions[id]
	if found == nil || sse != (found.input != nil) || sse && found.opener != x.caller {
		return nil, &refusal{status: http.StatusNotFound, reason: "this client has no such session here; start a new one"}
	}
	found.requests++
	found.header, x.session = x.request.Header, found
	return found, nil
}

func (s *Server) releaseSession(x *exchange, released *session, ended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	released.requests--
	released.usedAt = time.Now()
	if ended {
		delete(x.client.sessions, released.id)
	}
}
