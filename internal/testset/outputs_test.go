package testset

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/fixture"
)

// matches returns "input=output" for each test.
func matches(t *testing.T, testsPath, outputsPath string) string {
	set := Find(t.Context(), []string{testsPath}, nil)
	defer set.Close()
	outputs, err := FindOutputs(t.Context(), outputsPath, set.Tests, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer outputs.Close()
	var pairs []string
	for i, test := range set.Tests {
		pairs = append(pairs, fixture.Content(test.Input)+"="+fixture.Content(outputs.Files[i]))
	}
	return strings.Join(pairs, " ")
}

func TestMatching(t *testing.T) {
	for _, c := range []struct{ tests, outputs, want string }{
		{
			"1.in 1.out 2.in 3.in in4.txt", "me/1.OUT me/3.txt out4.txt",
			"1.in=me/1.OUT 2.in= 3.in=me/3.txt in4.txt=out4.txt",
		},
		{
			"data/sample/1.in data/secret/1.in data/secret/2.in", "secret/1.out 2.ans 2.out",
			"data/sample/1.in= data/secret/1.in=secret/1.out data/secret/2.in=2.out",
		},
		{"a.in1 a.ou1 a.in2 a.ou2 in/s1.txt out/s1.txt", "a.ou1 a.out2 s1.txt", "a.in1=a.ou1 a.in2=a.out2 in/s1.txt=s1.txt"},
		{"1.in input/1.txt", "1.ans output/1.txt", "1.in=1.ans input/1.txt=output/1.txt"},
		{"2.in.gz", "2.in.out", "unreadable=2.in.out"},
		{"a/1.in b/1.in", "1.out", "a/1.in= b/1.in="},
		{"1.in", "a/1.out b/1.out", "1.in="},
		{"sample/1.in secret/2.in input1.txt", "sample/2.out input1.txt", "input1.txt= sample/1.in= secret/2.in="},
	} {
		tests := fixture.Zip(t, strings.Fields(c.tests)...)
		if got := matches(t, tests, fixture.Folder(t, strings.Fields(c.outputs)...)); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestTheTestsOwnAnswersAreNotSubmitted(t *testing.T) {
	root := fixture.Folder(t, "t/1.in", "t/1.out", "t/2.in", "t/2.ans", "1.out")
	for dir, want := range map[string]string{".": "t/1.in=1.out t/2.in=", "t": "t/1.in=t/1.out t/2.in="} {
		if got := matches(t, filepath.Join(root, "t"), filepath.Join(root, dir)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
