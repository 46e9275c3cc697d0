package dispatch

import (
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// Error returns an error that a handler can return to choose its JSON-RPC code and data.
func Error(cause error, code int, data any) error {
	return server.NewHandlerError(protocolError{cause, code, data})
}

type protocolError struct {
	error
	code int
	data any
}

func (e protocolError) Unwrap() error { return e.error }

func (e protocolError) JSONRPCError() mcp.JSONRPCError {
	return mcp.NewJSONRPCError(mcp.RequestId{}, e.code, e.Error(), e.data)
}
