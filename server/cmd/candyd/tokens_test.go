package main

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTokensFollowTheirFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "tokens")
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		var given []string
		set := func(tokens ...string) error { //nolint:unparam // followTokens needs this type.
			given = append(given, strings.Join(tokens, "+"))
			return nil
		}
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan struct{})
		go func() {
			defer close(done)
			followTokens(ctx, file, []string{"one"}, set, slog.New(slog.NewTextHandler(&log, nil)))
		}()
		time.Sleep(time.Second / 2)
		for _, step := range []struct {
			content string
			seconds time.Duration
		}{{"one\n", 5}, {"one\nt", 1}, {"\uFEFFone\r\n\r\n two \r\n", 3}, {" \n", 5}, {"two", 3}, {"three\x00", 5}} {
			if err := os.WriteFile(file, []byte(step.content), 0o600); err != nil {
				t.Error(err)
			}
			time.Sleep(step.seconds * time.Second)
		}
		cancel()
		<-done
		if strings.Join(given, " ") != "one+two two" || strings.Count(log.String(), "WARN") != 2 || strings.Contains(log.String(), "three") {
			t.Errorf("got %q, and the log\n%s", given, &log)
		}
	})
}
