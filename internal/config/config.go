// Package config holds what both commands need to read their settings: flags that come from the
// environment or from a fixed list of words, certificates, tokens, and the version of the build.
package config

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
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

// Choice adds a flag whose value is one of the given words. The first word is the default.
func Choice[T ~string](cmd *cobra.Command, value *T, name, usage string, words ...T) {
	c := choice[T]{value: value}
	for _, word := range words {
		c.words = append(c.words, string(word))
	}
	*value = words[0]
	cmd.Flags().Var(c, name, usage+": "+strings.Join(c.words, ", "))
	completions := cobra.FixedCompletions(c.words, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc(name, completions)
}

type choice[T ~string] struct {
	value *T
	words []string
}

func (c choice[T]) String() string { return string(*c.value) }
func (choice[T]) Type() string     { return "name" }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return errors.New("use one of " + strings.Join(c.words, ", "))
	}
	*c.value = T(word)
	return nil
}

// A Size is the value of a flag. As in contests, a KB is 1,024 bytes.
type Size int64

// Type implements pflag.Value.
func (*Size) Type() string { return "size" }

// String is exact, so that Set reads it back as the same size.
func (b *Size) String() string {
	if *b == 0 {
		return "0" // pflag then shows no default.
	}
	if *b%(1<<20) == 0 {
		return fmt.Sprintf("%dMB", *b>>20)
	}
	return strconv.FormatFloat(float64(*b)/(1<<10), 'f', -1, 64) + "KB"
}

// Set implements pflag.Value.
func (b *Size) Set(text string) error {
	errSize := errors.New("give a size with its unit, such as 128MB")
	pattern := regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) ?([KMG])I?B?$`)
	match := pattern.FindStringSubmatch(strings.ToUpper(text))
	if match == nil {
		return errSize
	}
	number, _ := strconv.ParseFloat(match[1], 64)
	units := map[string]float64{"K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
	*b = Size(number * units[match[2]])
	if *b == 0 {
		return errSize
	}
	return nil
}
