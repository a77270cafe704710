package safefile

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/fixture"
)

func listing(t *testing.T) string {
	var names []string
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(names[1:], " ")
}

// An interruptAt is a context that ends when it has been asked a number of times.
type interruptAt struct {
	context.Context //nolint:containedctx // It is one.
	left            int
}

func (c *interruptAt) Err() error {
	c.left--
	if c.left < 0 {
		return context.Canceled
	}
	return nil
}

var three = map[string][]byte{"1": nil, "2": nil, filepath.Join("d", "3"): nil}

func TestAnInterruptionAtAnyPointLeavesNothing(t *testing.T) {
	for dir, want := range map[string]string{".": "1 2 d d/3", "a": "a a/1 a/2 a/d a/d/3"} {
		t.Chdir(t.TempDir())
		point := 0
		for ; AddAll(&interruptAt{t.Context(), point}, dir, three) != nil; point++ {
			if got := listing(t); got != "" {
				t.Fatalf("an interruption at %d left %s", point, got)
			}
		}
		if got := listing(t); got != want || point < len(three) {
			t.Errorf("got %s after %d interruptions", got, point)
		}
	}
}

func TestFoldersAreSharedAndFilesAreNot(t *testing.T) {
	for old, want := range map[string]string{"d/3": "d d/3", "d/4": "1 2 d d/3 d/4", "d": "d"} {
		t.Chdir(t.TempDir())
		if err := writeWithFolders(old, nil); err != nil {
			t.Fatal(err)
		}
		err := AddAll(t.Context(), ".", three)
		if got := listing(t); got != want || (err == nil) != (old == "d/4") {
			t.Errorf("beside %s: got %s, %v", old, got, err)
		}
	}
}

func TestTheOldFilesComeBackIfTheNewOnesCannotBePlaced(t *testing.T) {
	t.Chdir(t.TempDir())
	fixture.Check(t, writeWithFolders("1", nil))
	fixture.Check(t, writeWithFolders("2", nil))
	err := Supersede(t.Context(), ".", []string{"1"}, "kept", three)
	if got := listing(t); got != "1 2" || err == nil {
		t.Errorf("got %s, %v", got, err)
	}
}
