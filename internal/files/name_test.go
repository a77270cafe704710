package files

import (
	"slices"
	"strings"
	"testing"
)

func TestNaturalOrder(t *testing.T) {
	want := strings.Fields("01.in 1.in 2.in 10.in 99999999999999999999.in a A2 a10 b/2/x b/10/a")
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, CompareNames)
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
