package testset

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/fixture"
)

// write makes files in a new current folder. A name with * holds a case, one with # holds numbers, and any other holds prose.
func write(t *testing.T, names string) {
	t.Chdir(fixture.Folder(t))
	for name := range strings.FieldsSeq(names) {
		content := map[byte]string{'*': "3\n2 2 4\n", '#': "4\n"}[name[len(name)-1]]
		if content == "" {
			content = "Made on Monday.\n"
		}
		save(t, strings.ReplaceAll(strings.TrimRight(name, "*#"), "+", " "), content)
	}
}

func save(t *testing.T, name, content string) {
	_ = os.MkdirAll(filepath.Dir(name), 0o777)
	if err := os.WriteFile(name, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

// found returns "input=answer" for each test, and "!name" for each file that gets a note.
func found(t *testing.T, paths ...string) string {
	s := Find(t.Context(), paths, nil)
	defer s.Close()
	var got []string
	for _, test := range s.Tests {
		pair := test.Input.Name + "="
		if test.Answer != nil {
			pair += test.Answer.Name
		}
		got = append(got, pair)
	}
	for _, note := range s.Notes {
		got = append(got, regexp.MustCompile(`^passed over (.*), which.*`).ReplaceAllString(note, "!$1"))
	}
	return filepath.ToSlash(strings.Join(got, " "))
}

func TestPairsByRule(t *testing.T) {
	for input, answer := range map[string]string{
		"candy.in1": "candy.ou1", "candy.IN2": "candy.OUT2", "candy1.txt": "candy1.out", "01.dat": "01.ans",
		"input.001": "output.001", "candy.in.1a": "candy.out.1a", "input_big_4.txt": "output_big_4.txt",
		"in/sample_01.txt": "out/sample_01.txt", "main_input0.txt": "main_output0.txt", "testInput.txt": "testOutput.txt",
		"datain.txt": "dataout.txt", "样例输入1.txt": "样例输出1.txt", "1.inp": "1.out", "1.in": "1.ok", "input1.txt": "answer1.txt",
		"test_inputs/big/1.txt": "test_outputs/big/1.txt", "input/a.in": "expected/a.ans", "in/a.txt": "ans/a.out",
		"in_order.in3": "in_order.out3",
	} {
		write(t, input+"* "+answer+"#")
		paths := []string{".", input}
		if strings.Count(input, "/") == 1 {
			paths = append(paths, filepath.Dir(input))
		} else if strings.Contains(input, "/") {
			paths = []string{".", "test_inputs"}
		}
		for _, path := range paths {
			if got := found(t, path); got != input+"="+answer {
				t.Errorf("at %s: got %s, want %s=%s", path, got, input, answer)
			}
		}
	}
}

func TestNothingIsMadeUpOrLost(t *testing.T) {
	for _, c := range []struct{ files, want string }{
		{"1.in* 1.out# 1.txt# 2.in* 2.ans# 2.out# 2.txt*", "1.in=1.out 2.in=2.ans !2.txt"},
		{"1.in* 1.ans# 1.out*", "1.in=1.ans"},
		{"a.in1* a.in2# a.ou2# a.in3# a.ou4#", "a.in1= a.in2=a.ou2 a.in3= !a.ou4"},
		{"c1.txt* c1.out# c2.txt c2.out# c3.txt*", "c1.txt=c1.out c2.txt=c2.out c3.txt="},
		{"1.in* 1.out# 1.inp* 1.in.1* hand-in/a/1.txt* notes_in_2024.txt*", "1.in=1.out !1.in.1 !1.inp !hand-in/a/1.txt !notes_in_2024.txt"},
		{"1.in* 1.sol 2.in* 2.sol#", "1.in= 2.in=2.sol"},
		{"1.in* output.002# out/s_02.txt# c.out.1b# tests/02.a# T2/C.OUT# libm2.a", "1.in= !c.out.1b !out/s_02.txt !output.002 !T2/C.OUT !tests/02.a"},
		{"1.in* input.c output.c input1.md output1.md notes.txt main1.txt", "1.in="},
		{"1.in* notes.txt notes.out", "1.in= !notes.txt"},
		{"1.in* input_format.txt output_format.txt", "1.in= !input_format.txt"},
		{"1.in* hard+one* 1.in.bak* input3+(1).txt* my_input.txt* .2.in* a.cpp*", "1.in= !.2.in !1.in.bak !a.cpp !hard one !input3 (1).txt !my_input.txt"},
		{"in/1.in* out/1.in* in_a.in* out_a.in*", "in/1.in= in_a.in= out/1.in= out_a.in="},
		{"1.in* attachments/2.in* .old/3.in* .git/4.in* submissions/5.in", "1.in= !.old/3.in !attachments/2.in"},
		{"p/problem.yaml p/data/secret/1.in* p/attachments/2.in* p/data/invalid_input/3.in* q/attachments/4.in*", "p/data/secret/1.in= !q/attachments/4.in"},
		{"data/sample/1.in* data/sample/1.in.download* data/sample/download/1.in* data/secret/g/2.files/x.in*", "data/sample/1.in="},
		{"problem.xml tests/01* tests/01.a# files/tests/checker-tests/01* files/tests/checker-tests/01.a# files/tests/validator-tests/01* statements/en/example.01*", "tests/01=tests/01.a"},
		{"task.yaml input/input0.txt* att/input0.txt* statement/input0.txt* testo/input0.txt*", "input/input0.txt="},
		{"att/1.in* files/2.in*", "att/1.in= files/2.in="},
	} {
		write(t, c.files)
		if got := found(t, "."); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.files, got, c.want)
		}
	}
}

func TestACaseIsNoticedInAnyFormat(t *testing.T) {
	large := "10000\r\n" + strings.Repeat("65534\r\n", 10_000)
	for content, want := range map[string]bool{
		"Title\n3 2 3 4": true, "1\n3\n2 2 4\n": true, "\xff\xfe1\x00 \x002\x00": true, large: true, "3\n2 2 4\nmore": true,
		"": false, "4\n": false, "3\n2 2": false, "2014 was a good year\n": false, "\x7fELF\x00": false,
	} {
		write(t, "")
		save(t, "x", content)
		if got := found(t, "."); (got == "!x") != want {
			t.Errorf("%.20q: got %q", content, got)
		}
	}
}

func TestAPolygonPackageThatLacksTests(t *testing.T) {
	write(t, "p/tests/01* p/tests/02* p/pretests/1* p/pretests/1.a#")
	save(t, "p/problem.xml", `<?xml version="1.0" encoding="utf-8"?><problem><judging>
		<testset><test-count>48</test-count><input-path-pattern>tests/%02d</input-path-pattern></testset>
		<testset><test-count>1</test-count><input-path-pattern>pretests/%d</input-path-pattern></testset>
	</judging></problem>`)
	notes := Find(t.Context(), []string{"."}, nil).Notes
	if len(notes) != 1 || !strings.Contains(notes[0], "declares 48 tests in p/tests, and the package holds 2") {
		t.Errorf("got %q", notes)
	}
}

func TestAWrittenAnswerIsFoundAgain(t *testing.T) {
	for input, want := range map[string]string{
		"candy.in1": "candy.out1", "input.001": "output.001", "input_big_4.txt": "output_big_4.txt", "in/sample_01.txt": "out/sample_01.txt",
	} {
		write(t, input+"*")
		for _, path := range []string{".", filepath.Dir(input)} {
			if tests := Find(t.Context(), []string{path}, nil).Tests; len(tests) != 1 || filepath.ToSlash(tests[0].AnswerPath()) != want {
				t.Errorf("%s at %s: got %+v", input, path, tests)
			}
		}
		save(t, want, "4\n")
		if got := found(t, "."); got != input+"="+want {
			t.Errorf("got %s", got)
		}
	}
}
