package files

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/fixture"
)

func TestWhichLinksAndFoldersAWalkEnters(t *testing.T) {
	root := fixture.Folder(t, strings.Fields(
		"a/1 a/own>1 a/other>../b/2 a/dir>../b a/up>.. b/2 top>b .old/3 .old/dir>../b .git/4 .link>b")...)
	for untrusted, want := range map[bool]string{
		false: ".old/3 a/1 a/dir/2 a/other a/own b/2 top/2",
		true:  "a/1 a/other>.. a/own>a/1 b/2 top/2",
	} {
		isMinor := func(name string) bool { return name[0] == '.' }
		tree := fixture.Must(List(t.Context(), root, Options{IsMinor: isMinor, Untrusted: untrusted}))(t).Tree
		var names []string
		for _, name := range slices.Sorted(maps.Keys(tree)) {
			names = append(names, strings.TrimSuffix(name+">"+tree[name].Link, ">"))
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("untrusted is %v: got %s", untrusted, got)
		}
	}
}
