package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/fixture"
)

func TestAFlagBeatsItsVariable(t *testing.T) {
	cmd := new(cobra.Command)
	var format string
	Choice(cmd, &format, "log-format", "", "text", "json")
	given := cmd.Flags().String("tls-ca", "", "")
	fixture.Check(t, cmd.ParseFlags([]string{"--tls-ca", "flag"}))
	t.Setenv("X_TLS_CA", "variable")
	t.Setenv("X_LOG_FORMAT", "json")
	if err := FromEnv("X", cmd.Flags()); err != nil || *given != "flag" || format != "json" {
		t.Errorf("got %q, %q and %v", *given, format, err)
	}
	t.Setenv("X_LOG_FORMAT", "xml")
	if err := FromEnv("X", cmd.Flags()); err == nil || !strings.Contains(err.Error(), "X_LOG_FORMAT: use one of text, json") {
		t.Errorf("got %v", err)
	}
}

func TestTokensAsPeopleSaveThem(t *testing.T) {
	file := fixture.Save(t, "tokens", []byte("\ufeffone\r\n\r\n two "))
	if got := fixture.Must(Tokens(file, ""))(t); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("got %q", got)
	}
	for _, utf16 := range []string{"\xff\xfea\x00b\x00\r\x00\n\x00", "\xfe\xff\x00a\x00b"} {
		if got := fixture.Must(Token(fixture.Save(t, "token", []byte(utf16)), ""))(t); got != "ab" {
			t.Errorf("got %q", got)
		}
	}
	if _, err := Token(file, ""); err == nil {
		t.Error("a caller got two tokens")
	}
	for content, want := range map[string]string{
		"": "holds no token", "a\nb\x00": "tokens:2: ", strings.Repeat("a", maxToken+1): "at most 8 KiB", strings.Repeat("a\n", maxTokenFile): "at most 1 MiB",
	} {
		if _, err := TokenLines(fixture.Save(t, "tokens", []byte(content))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.10q: got %v", content, err)
		}
	}
}

func TestABlankVariableDoesNotSwitchTheTokenOff(t *testing.T) {
	if token, err := Token("", "X_TOKEN"); token != "" || err != nil {
		t.Errorf("with no variable: %q, %v", token, err)
	}
	t.Setenv("X_TOKEN", " ")
	if _, err := Token("", "X_TOKEN"); err == nil {
		t.Error("a blank token was taken")
	}
}
