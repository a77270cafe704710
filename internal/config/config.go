// Package config holds what both commands need to read their settings: flags that come from the
// environment or from a fixed list of words, certificates, tokens, and the version of the build.
package config

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"
)

// FromEnv sets each flag that was not given from its environment variable.
// For example, the variable of --tls-ca is PREFIX_TLS_CA.
func FromEnv(prefix string, flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := prefix + "_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		value := os.Getenv(name)
		if value == "" || flag.Changed {
			return
		}
		if cause := flag.Value.Set(value); cause != nil {
			err = fmt.Errorf("invalid value %q for %s: %w", value, name, cause)
		}
	})
	return err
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
	found := pool.AppendCertsFromPEM(content)
	if !found {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return pool, nil
}

// release is set by the linker in release archives.
var release string

// Version is the release, or else the module version that the go command recorded.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
