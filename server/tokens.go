package server

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// A tokenSet holds digests, so the time that a look-up takes reveals nothing of a token.
type tokenSet map[[sha256.Size]byte]bool

// tokenIDBytes is how much of a token's digest names it in the log.
const tokenIDBytes = 4

// SetTokens replaces the bearer tokens, of which every call but a health check must carry one.
// They are trimmed of white space. It may be called at any time. A batch stream whose token
// is withdrawn ends at its next request. It is an error to give no token, or a blank one.
func (s *Server) SetTokens(tokens ...string) error {
	if len(tokens) == 0 {
		return errors.New("server: no token was given")
	}
	set := tokenSet{}
	for _, token := range tokens {
		token = strings.TrimSpace(token)
		if token == "" {
			return errors.New("server: Token is blank")
		}
		set[sha256.Sum256([]byte(token))] = true
	}
	s.tokens.Store(&set)
	return nil
}

// checkToken returns the id of a call's token, or "" if the server needs none.
func (s *Server) checkToken(ctx context.Context) (id string, err error) {
	tokens := s.tokens.Load()
	if tokens == nil {
		return "", nil
	}
	given, err := auth.AuthFromMD(ctx, "bearer")
	if err != nil {
		return "", status.Error(codes.Unauthenticated, `this server needs "authorization: Bearer TOKEN"`)
	}
	digest := sha256.Sum256([]byte(strings.TrimSpace(given)))
	if !(*tokens)[digest] {
		return "", status.Error(codes.Unauthenticated, "wrong token")
	}
	return hex.EncodeToString(digest[:tokenIDBytes]), nil
}
