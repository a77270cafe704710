package config

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxToken     = 8 << 10 // bytes, to fit the server's cap on headers
	maxTokenFile = 1 << 20
)

// Token is Tokens for a caller, who has at most one. It returns "" if there is none.
func Token(file, variable string) (string, error) {
	tokens, err := Tokens(file, variable)
	switch {
	case err != nil || len(tokens) == 0:
		return "", err
	case len(tokens) > 1:
		return "", fmt.Errorf("%s: a caller's token must be one line, and this file has %d", file, len(tokens))
	}
	return tokens[0], nil
}

// Tokens returns the tokens in a file. If file is "", it returns the token in an environment
// variable, or none if that is not set. A blank file or variable is an error, so that a missing
// secret cannot switch authentication off.
func Tokens(file, variable string) ([]string, error) {
	if file != "" {
		return TokenLines(file)
	}
	text, isSet := os.LookupEnv(variable)
	if !isSet {
		return nil, nil
	}
	token := strings.TrimSpace(text)
	if token == "" {
		return nil, fmt.Errorf("%s holds no token", variable)
	}
	return []string{token}, checkToken(variable, token)
}

// TokenLines returns the lines of a file that are not blank, trimmed of white space. It needs at least one.
func TokenLines(file string) ([]string, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	content, err := io.ReadAll(io.LimitReader(f, maxTokenFile+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxTokenFile {
		return nil, fmt.Errorf("%s: a file of tokens may be at most %d MiB", file, maxTokenFile>>20)
	}
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(content)) // It cannot fail.
	var tokens []string
	for i, line := range strings.Split(text, "\n") {
		token := strings.TrimSpace(line)
		if err := checkToken(fmt.Sprintf("%s:%d", file, i+1), token); err != nil {
			return nil, err
		}
		if token != "" {
			tokens = append(tokens, token)
		}
	}
	if len(tokens) == 0 {
		return nil, fmt.Errorf("%s holds no token", file)
	}
	return tokens, nil
}

func checkToken(source, token string) error {
	unprintable := strings.ContainsFunc(token, func(r rune) bool { return r < ' ' || r > '~' })
	if unprintable || len(token) > maxToken {
		return fmt.Errorf("%s: a token must be one line of printable ASCII, of at most %d KiB; "+
			"UTF-16 needs its BOM", source, maxToken>>10)
	}
	return nil
}
