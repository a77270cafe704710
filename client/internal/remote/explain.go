package remote

import (
	"errors"
	"regexp"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Explain rewords an error of gRPC for a person at the command line. It leaves other errors unchanged.
func Explain(err error) error {
	cause, ok := errors.AsType[statusError](err)
	if !ok {
		return err
	}
	s := cause.GRPCStatus()
	message := strings.Replace(s.Message(), "connection error: desc = ", "", 1)
	text := strings.Replace(err.Error(), cause.Error(), "server "+s.Code().String()+": "+message, 1)

	// A failed TLS handshake may show only as a closed connection.
	handshakeWords := regexp.MustCompile(`handshake|preface|certificate|reset by peer|broken pipe`)
	otherName := regexp.MustCompile(`certificate is valid for|any IP SANs`)
	switch {
	case s.Code() == codes.Unauthenticated:
		text += "; give the right token with --token-file or CANDY_TOKEN"
	case s.Code() == codes.Unavailable && otherName.MatchString(message):
		text += "; give the name in the server's certificate with --tls-server-name"
	case s.Code() == codes.Unavailable && handshakeWords.MatchString(message):
		text += "; if the server is up, check that both ends agree on TLS and on the certificates"
	}
	return errors.New(text)
}

type statusError interface {
	error
	GRPCStatus() *status.Status
}
