package solve

import (
	"errors"
	"regexp"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// explain rewords an error of the service for a person at the command line.
func explain(err error) error {
	if _, ok := status.FromError(err); !ok {
		return err
	}
	text := regexp.MustCompile(`rpc error: code = (\w+) desc = `).ReplaceAllString(err.Error(), "server $1: ")
	// A failed handshake may show as no more than a closed connection.
	handshake := regexp.MustCompile(`handshake|preface|certificate|reset by peer|broken pipe`).MatchString(text)
	switch code := status.Code(err); {
	case code == codes.Unauthenticated:
		text += "; give the right token with --token-file or CANDY_TOKEN"
	case code == codes.Unavailable && handshake:
		text += "; if the server is up, check that both ends agree on TLS and on the certificates"
	}
	return errors.New(strings.Replace(text, "connection error: desc = ", "", 1))
}
