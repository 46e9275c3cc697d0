package service

import (
	"context"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// ResourceError is how a resource handler says that it cannot give a URI.
// mcp-go would report any plain error as an internal one.
func ResourceError(ctx context.Context, uri string, cause error) error {
	code := mcp.RESOURCE_NOT_FOUND
	if server.IsModernRequest(ctx) {
		code = mcp.INVALID_PARAMS
	}
	return server.NewHandlerError(protocolError{cause, code, struct {
		URI string `json:"uri"`
	}{uri}})
}

// PromptError is how a prompt handler refuses its arguments.
func PromptError(cause error) error {
	return server.NewHandlerError(protocolError{cause, mcp.INVALID_PARAMS, nil})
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
