package testset

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/fixture"
)

func pairsOf(s *Set) (pairs []string) {
	for _, test := range s.Tests {
		pairs = append(pairs, fixture.Content(test.Input)+"="+fixture.Content(test.Answer))
	}
	return pairs
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct{ files, want string }{
		{"10.IN 10.OUT 2.in 2.Out 03.in README.md Makefile.in", "2.in=2.Out 03.in= 10.IN=10.OUT"},
		{"1.in 1.out 1.ans 难.in 难.ans", "1.in=1.ans 难.in=难.ans"},
		{"p/data/secret/g/1.in p/data/secret/g/1.ans p/data/sample/1.in p/data/invalid_input/1.in p/input_validators/t.in", "p/data/sample/1.in= p/data/secret/g/1.in=p/data/secret/g/1.ans"},
		{"input1.txt output1.txt in3.txt out3.txt Input_4.TXT Output_4.TXT index.txt", "in3.txt=out3.txt input1.txt=output1.txt Input_4.TXT=Output_4.TXT"},
		{"input/input0.txt output/output0.txt in/1.txt out/1.txt in/a.in out/a.out", "in/1.txt=out/1.txt in/a.in=out/a.out input/input0.txt=output/output0.txt"},
		{"tests/01 tests/01.a tests/02 pretests/1 pretests/1.a files/tests/checker-tests/01 2014", "pretests/1=pretests/1.a tests/01=tests/01.a tests/02="},
		{"1.in.txt 1.out.txt 2.in 2.ans.txt bad/3.in data/bad/4.in", "1.in.txt=1.out.txt 2.in=2.ans.txt bad/3.in="},
		{"t/1.in t/._1.in __MACOSX/t/1.in .git/2.in", "t/1.in="},
		{"a/1.in a/1.ans b/2.in>../a/1.in b/2.ans>../a/1.ans b/3.in>2.in", "a/1.in=a/1.ans a/1.in=a/1.ans a/1.in="},
		{"1.in loop>. a/up>.. 2.in>3.in 3.in>2.in", "1.in= unreadable= unreadable="},
	} {
		for _, pack := range []func(*testing.T, ...string) string{fixture.Folder, fixture.Zip, fixture.Tar} {
			root := pack(t, strings.Fields(c.files)...)
			s := Find(t.Context(), []string{root}, nil)
			if got := strings.Join(pairsOf(s), " "); got != c.want || s.Failures != nil {
				t.Errorf("%s of %s:\n got %s %v\nwant %s", filepath.Base(root), c.files, got, s.Failures, c.want)
			}
			s.Close()
		}
	}
}

func TestZipsFromWindows(t *testing.T) {
	// Two names in GBK that differ only where UTF-8 cannot tell, and one that ends in a backslash's byte.
	s := Find(t.Context(), []string{fixture.Zip(t, `t\1.in`, `t\1.out`, "\xc4\xd1.in", "\xc4\xd2.out", "\x95\x5c.in")}, nil)
	defer s.Close()
	if got, want := pairsOf(s), []string{`t\1.in=t\1.out`, "\x95\x5c.in=", "\xc4\xd1.in="}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhereAnswersBelong(t *testing.T) {
	for input, want := range map[string]string{
		"1.in": "1.out", "A.IN": "A.OUT", "1.in.gz": "1.out", "data/secret/1.in": "data/secret/1.ans", "in2.txt": "out2.txt",
		"input/input0.txt": "output/output0.txt", "tests/01": "tests/01.a",
	} {
		root := fixture.Folder(t, input)
		path := filepath.Join(root, input)
		for _, s := range []*Set{Find(t.Context(), []string{root}, nil), Find(t.Context(), []string{filepath.Dir(path)}, nil), Find(t.Context(), []string{path}, nil)} {
			if len(s.Tests) != 1 || s.Tests[0].AnswerPath() != filepath.Join(root, want) {
				t.Errorf("%s: got %+v, want %s", input, s.Tests, want)
			}
		}
	}
}
