package check

import (
	"slices"
	"strings"
	"testing"
)

// judged compares an output with the answers to cases that take two lines each.
func judged(answers, output string) Result {
	c := Compare(strings.NewReader(output))
	c.Expect([]byte(answers), func(index int) int { return 1 + 2*index })
	result, _ := c.Finish()
	return result
}

func TestCompare(t *testing.T) {
	for _, c := range []struct{ answers, output, detail string }{
		{"4\n24\n", " 4 \r\n\r\n\t24", ""},
		{"2 4\n0 2\n", "2\n4 0\n2\n", ""},
		{"4\n", "04\n", `case 1 (input line 1): expected "4", got "04"`},
		{"4\n", "\ufeff4\n", `case 1 (input line 1): expected "4", got "\ufeff4"`},
		{"4\n", "", `case 1 (input line 1): expected "4", got nothing`},
		{"2 4\n", "2", `case 1 (input line 1): expected "2 4", got "2"`},
		{"4\n", "4 \x1b[2J", `extra output "\x1b[2J" in the line "4 \x1b[2J" after the answer to case 1 (input line 1), the last`},
		{"4\n0\n6\n8\n", "4 0.0 6 9", `case 2 (input line 3): expected "0", got "0.0" in the line "4 0.0 6 9"; 2 of 4 cases wrong`},
		{"4\n", "Enter n:  4\r\nBye\n", `case 1 (input line 1): expected "4", got "Enter n: 4"`},
		{"4\n0\n6\n", "4\n\nNo gifts\n6", `case 2 (input line 3): expected "0", got "No gifts"; 2 of 3 cases wrong`},
		{"2 4\n", "Go:\n2 4\n", `case 1 (input line 1): expected "2 4", got "Go: 2"`},
		{"4\n", "4\nPress any key\n.", `extra output "Press any key" after the answer to case 1 (input line 1), the last`},
		{"4\n", strings.Repeat("长 ", 999), `case 1 (input line 1): expected "4", got "` + strings.Repeat("长 ", 60) + `"…`},
		{"4\n0\n", "4\n", `case 2 (input line 3): expected "0", got nothing; 1 of 2 cases wrong; ` +
			`only the first case was answered`},
	} {
		if r := judged(c.answers, c.output); r.Detail != c.detail || (r.Verdict == Accepted) != (c.detail == "") {
			t.Errorf("%q for %q: %s %s", c.output, c.answers, r.Verdict, r.Detail)
		}
	}
}

func TestOnlyAFileMayEndInCtrlZ(t *testing.T) {
	file := CompareFile(strings.NewReader("4\r\n\x1a"))
	file.Expect([]byte("4\n"), func(int) int { return 1 })
	if r, _ := file.Finish(); r.Verdict != Accepted || judged("4\n", "4\r\n\x1a").Verdict != WrongAnswer {
		t.Errorf("the file got %+v", r)
	}
	if line, column := file.CtrlZ(); line != 2 || column != 1 {
		t.Errorf("the Ctrl-Z is at %d:%d", line, column)
	}
}

func TestTheDigestSeesTokensAndNotSpaces(t *testing.T) {
	digest := func(text string) uint64 { return judged("4\n", text).Output.Digest }
	if digest("1 23\n") != digest("\t1\r\n23") || digest("1 23") == digest("12 3") {
		t.Error("the digests compare wrongly")
	}
}

func TestForgive(t *testing.T) {
	const extra = "let pass: extra output"
	for _, c := range []struct{ answers, output, detail string }{
		{"4\n", "Enter n (3 to 99): 4\n", extra},
		{"4\n", "老师一共补发了4颗糖。", extra},
		{"4\n", "\xb2\xb9\xb7\xa24\xbf\xc5", extra},
		{"4\n", "gifts-4.", extra},
		{"4\n", "--4", extra},
		{"4\n", strings.Repeat("长", 999) + "4", extra},
		{"4\n", strings.Repeat("7 ", 3*MaxReadable) + "4", extra},
		{"2 4\n0 2\n", "N? 2 rounds, 4 each\n0.00 2\n", extra + ", a fraction in the answer"},
		{"4\n", "4.0", "let pass: a fraction in the answer"},
		{"4\n", "0 1 2 3 4 5", ""},
		{"4\n", "total: -4", ""},
		{"4\n", "4.5", ""},
		{"4\n", "\x1b[32m4\x1b[0m", extra},
		{"4\n", "4each", extra},
		{"4\n", "1.5e+4", ""},
		{"4\n", "1E4", ""},
		{"4\n", "3/4", ""},
		{"4\n", ".4", ""},
		{"4\n", "4." + strings.Repeat("0", 70) + "5", ""},
		{"4\n", "0.4", ""},
		{"4\n", "04", ""},
		{"4\n", "4294967300", ""},
		{"0\n", "-0", ""},
		{"0\n", "none", ""},
		{"4\n4\n", "4", ""},
		{strings.Repeat("4\n", MaxReadable+1), "N? " + strings.Repeat("4\n", MaxReadable+1), ""},
	} {
		r := judged(c.answers, c.output)
		r.Forgive()
		if (r.Verdict == Accepted) != (c.detail != "") || r.Verdict == Accepted && r.Detail != c.detail {
			t.Errorf("%.40q: %s %.80s", c.output, r.Verdict, r.Detail)
		}
	}
	for badExit, want := range map[bool]Verdict{true: Accepted, false: RuntimeError} {
		r := judged("4\n", "4")
		r.Verdict = RuntimeError
		r.BadExit = badExit
		if r.Forgive(); r.Verdict != want {
			t.Errorf("got %+v", r)
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add("4\r\n 24 \n0")
	f.Add("4\n24\n0\n")
	f.Add("4\n24\n00")
	f.Fuzz(func(t *testing.T, output string) {
		tokens := strings.FieldsFunc(output, func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) })
		r := judged("4\n24\n0\n", output)
		if (r.Verdict == Accepted) != slices.Equal(tokens, []string{"4", "24", "0"}) {
			t.Errorf("%q: %s", output, r.Verdict)
		}
		if r.Output.Digest != judged("4\n", strings.Join(tokens, " ")).Output.Digest {
			t.Errorf("%q is summarised as %+v", output, r.Output)
		}
		// A right reading is either accepted as it is, or has a habit to blame.
		hasHabit := r.Reading.ExtraText || r.Reading.Fraction
		if (r.Verdict == Accepted) != (r.Reading.Right && !hasHabit) {
			t.Errorf("%q is %s, and reads as %+v", output, r.Verdict, r.Reading)
		}
	})
}
