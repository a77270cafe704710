package runner

import (
	"slices"
	"testing"
)

func TestBackslashesStayWhereTheyPartFolders(t *testing.T) {
	const command = `.\a.exe "C:\My Files\" 'b\c d'`
	if got, err := split(command, '\\'); !slices.Equal(got, []string{`.\a.exe`, `C:\My Files\`, `b\c d`}) {
		t.Errorf("got %q, %v", got, err)
	}
	if got, err := split(`a\ b c`, '/'); !slices.Equal(got, []string{"a b", "c"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
