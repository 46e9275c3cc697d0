// Package auth says which client a bearer token belongs to: by a token file, by an OAuth issuer, or both.
package auth

import (
	"context"
	"errors"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

var (
	// ErrNoToken is the error for a request that does not try to authenticate.
	ErrNoToken = errors.New(`this server needs the header "Authorization: Bearer TOKEN"`)

	errUnknown = errors.New("the token is not one of this server's; copy it again from the token file that the server names when it starts")
)

// An Authenticator accepts the tokens of its sources. With none, it accepts nobody.
// It is safe for concurrent use once its fields are set.
type Authenticator struct {
	Tokens *TokenFile
	Issuer *Issuer
}

// Authenticate returns the client that a token belongs to.
func (a *Authenticator) Authenticate(ctx context.Context, token string) (tool.Caller, error) {
	if token == "" {
		return tool.Caller{}, ErrNoToken
	}
	if a.Tokens != nil {
		if caller, ok := a.Tokens.lookup(token); ok {
			return caller, nil
		}
	}
	if a.Issuer != nil {
		return a.Issuer.verify(ctx, token)
	}
	return tool.Caller{}, errUnknown
}
