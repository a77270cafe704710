package files_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/fixture"
)

func TestExpand(t *testing.T) {
	t.Chdir(fixture.Folder(t, "t/10.in", "t/2.IN", "t/2.out", "t/._2.in", "u[1]/3.in"))
	for pattern, want := range map[string]string{
		"t/*.in":  "t/2.IN t/10.in",
		"*/?.in":  "t/2.IN u[1]/3.in",
		"u[1]*/*": "u[1]/3.in",
		"*/2.out": "t/2.out",
		"t/*.ans": "",
		"./t":     "./t",
		"-":       "-",
	} {
		matches, err := files.Expand(pattern)
		if got := filepath.ToSlash(strings.Join(matches, " ")); got != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}
