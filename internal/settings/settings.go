// Package settings is what both commands read besides their flags: variables,
// tokens and certificates.
package settings

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

// FromEnv gives each flag that was not set the value of its variable: --tls-ca takes PREFIX_TLS_CA.
func FromEnv(prefix string, flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := prefix + "_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !flag.Changed {
			if cause := flag.Value.Set(value); cause != nil {
				err = fmt.Errorf("invalid value %q for %s: %w", value, name, cause)
			}
		}
	})
	return err
}

const maxToken = 8 << 10 // bytes, to fit the server's cap on headers

// Token returns the token in file, or without one that in the variable, or "".
// A blank token is an error, so that a missing secret cannot switch authentication off.
func Token(file, variable string) (string, error) {
	source := variable
	token, given := os.LookupEnv(variable)
	if file != "" {
		f, err := os.Open(file)
		if err != nil {
			return "", err
		}
		defer f.Close()
		content, err := io.ReadAll(io.LimitReader(f, maxToken+1))
		if err != nil {
			return "", err
		}
		source, token, given = file, strings.TrimPrefix(string(content), "\uFEFF"), true
	}
	switch trimmed := strings.TrimSpace(token); {
	case given && trimmed == "":
		return "", fmt.Errorf("%s holds no token", source)
	case len(token) > maxToken || strings.ContainsFunc(trimmed, func(r rune) bool { return r < ' ' || r > '~' }):
		return "", fmt.Errorf("%s: a token must be one line of printable ASCII, of at most %d KiB", source, maxToken>>10)
	default:
		return trimmed, nil
	}
}

// Certificates reads a certificate and its key from PEM files, in the form that tls.Config takes.
func Certificates(cert, key string) ([]tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("reading %s and %s: %w", cert, key, err)
	}
	return []tls.Certificate{certificate}, nil
}

// Authorities reads the certificates in a PEM file.
func Authorities(file string) (*x509.CertPool, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(content) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return pool, nil
}
