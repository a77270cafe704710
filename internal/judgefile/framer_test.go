package judgefile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/candyring/candyring/internal/fixture"
)

// readInChunks returns a line for each case or fault of a file. Reading the file ends with readErr.
func readInChunks(file string, size int, readErr error, options Options) (got []string) {
	var b Block
	described := 0
	describeCases := func() {
		for ; described < b.Batch.Len(); described++ {
			got = append(got, fmt.Sprint(b.Batch.Circle(described)))
		}
	}
	options.Refused = func(faults []*Error) {
		describeCases()
		for _, fault := range faults {
			got = append(got, "bad "+fault.Error())
		}
	}
	if options.Note == nil {
		options.Note = func(*Error) {}
	}
	text, mark := AppendText(nil, []byte(file))
	var f Framer
	f.Start(options, mark)
	var err error
	for chunk := range slices.Chunk(text, size) {
		b.Reset()
		described = 0
		c := b.Lex(chunk)
		b.CheckSpelling(&c)
		err = f.Frame(&b, c)
		describeCases()
		if err != nil {
			break
		}
	}
	if err == nil {
		err = f.Finish(&b, readErr)
		describeCases()
	}
	if err != nil {
		got = append(got, "end "+err.Error())
	}
	return got
}

func read(file string, options Options) []string { return readInChunks(file, MaxChunk, nil, options) }

var (
	lanqiao = Lookup("lanqiao")
	counted = Lookup("counted")
	sharing = Lookup("sharing")
	war     = Lookup("candy-war")
)

func judge(format *Format) Options { return Options{Dialect: format.Dialect()} }

// unmark takes the § out of a text, and returns where it stood.
func unmark(text string) (clean, at string) {
	before, after, _ := strings.Cut(text, "§")
	lines := strings.Split(before, "\n")
	return before + after, fmt.Sprintf("%d:%d: ", len(lines), 1+utf8.RuneCountInString(lines[len(lines)-1]))
}

const four = "[2 2 4]"

// In each want, "bad" or "end" is a fault at the §, whose message holds the words that follow.
var files = []struct {
	format *Format
	text   string
	want   []string
}{
	{lanqiao, "3\n2 2 4", []string{four}},
	{lanqiao, "3 2 2 4\n\n3 2 2 4 # again\n", []string{four, four}},
	{lanqiao, "3\n2\n2\n4\n4\n2 4\n6 8\n3\n2 2\n4\n3\n2 2\n4\n", []string{four, "[2 4 6 8]", four, four}},
	{lanqiao, "Sample Input 1\n-----\nn,a1,a2,a3\n\xd1\xf9\xc0\xfd\n3\n2 2 4\n\x1a", []string{four}},
	{lanqiao, "3,100,200,300\n3 2,2,4\n\"3\",\"100\",\"200\",\"4\",\"\"\n", []string{"[100 200 300]", four, "[100 200 4]"}},
	{lanqiao, "```text\n3\n2 2 4\n```\n\n~~~ txt\n3\n2 2\n4\n~~~", []string{four, four}},
	{sharing, "```\n3\n2\n2\n4\n0\n```\n", []string{four}},
	{lanqiao, "3\n2 2\n§```\n4\n", []string{"end not a whole number"}},
	{lanqiao, "N,child 1,child 2,child 3\n3,2,2,4\n", []string{four}},
	{lanqiao, "\"n\";\"a[0]\";\"a[1]\"\n人数\t孩子１\t孩子２\n3;2;2;4\n", []string{four}},
	{lanqiao, "§children 3,a 2,b 2,c 4\n3,2,2,4\n", []string{"end has a label"}},
	{lanqiao, "§Input 1 2\n3,2,2,4\n", []string{"end has a label"}},
	{lanqiao, "3\n10\u00a0200\u00a04\n3\n2 \u00a0200\u00a04\n", []string{"[10 200 4]", "[2 200 4]"}},
	{sharing, "2\n§2\u00a0000\n4\n0\n", []string{"end thousands"}},
	{sharing, "3\n4 §2\u202f200\n", []string{"end thousands"}},
	{sharing, "3,§2\u00a0200,4\n", []string{"end thousands"}},
	{counted, "2\nCase 1:\n3 2 2 4\n3 2 2 4\n", []string{four, four}},
	{sharing, "1\n0\n2\n4\n0\n3\n2 4\n0\n0\n", []string{"[0]", "[4 0]", "[2 4 0]"}},

	{lanqiao, "3\n2 §3 5\n3\n2 2 4\n", []string{"bad child 2 has 3, an odd", four}},
	{lanqiao, "3\n２，２，§-２\n", []string{"bad has -2"}},
	{lanqiao, "3\n2 2 §65540\n", []string{"bad has 65540"}},
	{lanqiao, "3\n2\n2\n§999999999999999998\n", []string{"bad has 999999999999999998"}},
	{lanqiao, "4\n2 2\n2 §1002\n", []string{"bad child 4 has 1002, outside 2 to 1000; --limits extended"}},
	{lanqiao, " §2 2 4\n3 2 2 4\n", []string{"bad N is 2", four}},

	{lanqiao, "§", []string{"end no case"}},
	{lanqiao, "\n§hello\n", []string{"end no case"}},
	{sharing, "§0\n", []string{"end no case"}},
	{war, "2\n1\n9\n5\n1 2 3 29 30\n", []string{"[9]", "[1 2 3 29 30]"}},
	{war, "1\n2\n1 §31\n", []string{"bad outside 1 to 30; --limits extended admits"}},
	{war, "1\n2\n1 §0\n", []string{"bad outside 1 to 30"}},
	{lanqiao, "3\n2 2 4\n§10001\n", []string{four, "end N is 10001"}},
	{lanqiao, "3\n2 2 4\n§-3\n", []string{four, "end N is -3"}},
	{lanqiao, "3\n2 2 4\n§65539\n2 2 4\n", []string{four, "end N is 65539"}},
	{lanqiao, "3\n2 2 4\n§0\n", []string{four, "end --input-format sharing"}},
	{lanqiao, "§3\n2 2", []string{"end ends after 2"}},
	{lanqiao, "3\n2 2 4 §6\n", []string{"end too many counts"}},
	{lanqiao, "3 2 2 4 §6\n", []string{"end too many counts"}},
	{lanqiao, "3 2 2 4\n§3\n2 2 4\n", []string{four, "end too few counts"}},
	{lanqiao, "3\n2 2 4\n§3 2 2 4\n", []string{four, "end should stand alone"}},
	{lanqiao, "4\n2 4 6\n§4\n2 2 4 6\n", []string{"end or the next N"}},
	{lanqiao, "5\n2 4\n§6\n2 2\n", []string{"end mix"}},
	{lanqiao, "3\n2 2\n4\n§x\n", []string{"end not a whole number"}},
	{lanqiao, "5\n4\n§2 2 2 2\n", []string{"end --input-format counted"}},
	{lanqiao, "2\n3 2 §2 4\n", []string{"end --input-format counted"}},
	{lanqiao, "§20000\n3\n2 2 4\n", []string{"end --input-format counted"}},
	{counted, "3 §2 2 4\n", []string{"end --input-format lanqiao"}},
	{counted, "§3\n3\n2 2 4\n", []string{four, "end too few cases"}},
	{counted, "1\n3\n2 2 4\n§3\n2 2 4\n", []string{four, "end more cases"}},
	{counted, "§0\n", []string{"end number of cases is 0"}},
	{sharing, "§3\n2 4\n0\n", []string{"end ends after 2"}},
	{sharing, "§2\n4\n0\n", []string{"end ends after 1"}},
	{sharing, "2\n4\n0\n§x\n", []string{"[4 0]", "end not a whole number"}},
	{sharing, "3\n2 2 4\n0\n§3\n", []string{four, "end after the 0"}},
	{sharing, "3 2 2 4\n0 §3\n", []string{four, "end after the 0"}},

	{lanqiao, "3\n2 §two 4\n", []string{`end "two" is not`}},
	{lanqiao, "3\n2 §2.5 4\n", []string{`end "2.5" is not`}},
	{lanqiao, "3\n2 §\x1b[2J 4\n", []string{`end "\x1b[2J"`}},
	{lanqiao, "3\n2 §1\u200b0 4\n", []string{`end "1\u200b0"`}},
	{lanqiao, "3\n2 §2.000 4\n", []string{"end thousands"}},
	{lanqiao, "3\n§10,200 4\n", []string{`end "10,200" may have a thousands`}},
	{lanqiao, "3\n§２，２００ ４\n", []string{"end thousands"}},
	{lanqiao, "3\n2,§1,000\n", []string{"end thousands"}},
	{lanqiao, "3\n2,§\"10,200\"\n", []string{"end thousands"}},
	{lanqiao, "3\n2;§4,0\n", []string{"end decimal comma"}},
	{lanqiao, "4\t§2,4\t6\t8\n", []string{"end decimal comma"}},
	{lanqiao, "§,2,2,4\n", []string{"end empty cell"}},
	{lanqiao, "3\n2 2 §1000000000000000000\n", []string{"end 18 digits"}},
	{lanqiao, "3\n§" + strings.Repeat("2", 2*maxLine), []string{"end too long"}},
	{lanqiao, "3\n§" + strings.Repeat(" ", 2*maxLine), []string{"end longer than 1 MiB"}},
	{lanqiao, "3\n" + strings.Repeat("2 ", maxNumbers) + "§2\n", []string{"end more than 25000 numbers"}},
	{lanqiao, "3\n" + strings.Repeat("2 ", maxNumbers) + "§2 # x\n", []string{"end more than 25000 numbers"}},
	{lanqiao, "§N=5\n4 2 2 2 2\n", []string{"end label"}},
	{lanqiao, "§n 5\n4 2 2 2 2\n", []string{"end label"}},
	{lanqiao, "§输入：５\n4 2 2 2 2\n", []string{"end label"}},
	{lanqiao, "§Input: 3 2 2 4\n3 2 2 2\n", []string{"end label"}},
	{lanqiao, "§Case #1: 3 2 2 4\n3 2 2 2\n", []string{"end label"}},
	{lanqiao, "3 §children\n2 2 4\n", []string{"end not a whole number"}},
	{lanqiao, strings.Repeat("y\n", maxTitles) + "§y\n", []string{"end no case"}},
	{lanqiao, "§#REF!,2,2,4\n", []string{"end spreadsheet"}},
	{lanqiao, "3,2,2,4\n§########,2,2,4\n", []string{four, "end spreadsheet"}},
	{lanqiao, "3,2,2,4\n§#,2,2,4\n", []string{four, "end spreadsheet"}},
	{lanqiao, "3,2,2,4\n§###;###;###;###\n", []string{four, "end spreadsheet"}},
	{lanqiao, "3 2 2 4\n§######## 2 2 4\n", []string{four, "end spreadsheet"}},
	{lanqiao, "3 2 2 4\n§#值! 2 2 4 # a note\n", []string{four, "end spreadsheet"}},
	{lanqiao, "§#Н/Д\t2\t2\t4\n", []string{"end spreadsheet"}},
	{lanqiao, "§#HIÁNYZIK;2;2;4\n", []string{"end spreadsheet"}},
	{lanqiao, "§#\xd6\xb5!,2,2,4\n", []string{"end spreadsheet"}},
	{lanqiao, "\"§#ДЕЛ/0!\",\"2\",\"2\",\"4\"\n", []string{"end spreadsheet"}},
	{lanqiao, "§#REF!,#REF!,#REF!,#REF!\n", []string{"end spreadsheet"}},
	{lanqiao, "3\n2,§#值!,4\n", []string{"end spreadsheet"}},
	{lanqiao, "#N/A\n########\n#REF!,,,\n3 2 2 4 #对!\n# 3 2 2 4\n### 2\n#3,2,2,4\n#CASE 2\n#样例 2\n", []string{four}},
	{lanqiao, "######## 1 ########\n#TODO! 3 more\n#,N,first\n3,2,2,4,#TODO\n", []string{four}},
	{lanqiao, "3,2,2,4\n3,2,§#N/A,4\n", []string{four, "end spreadsheet"}},
	{lanqiao, "3§\x00\n\x00", []string{"end UTF-16"}},
}

func TestFiles(t *testing.T) {
	for _, file := range files {
		text, at := unmark(file.text)
		got := read(text, judge(file.format))
		if !slices.EqualFunc(got, file.want, func(got, want string) bool {
			kind, words, _ := strings.Cut(want, " ")
			return got == want || strings.HasPrefix(got, kind+" "+at) && strings.Contains(got, words)
		}) {
			t.Errorf("%s %.80q:\n got %.300q\nwant %q at %s", file.format, file.text, got, file.want, at)
		}
	}
}

func TestAllFaultsAndNotes(t *testing.T) {
	options := judge(lanqiao)
	var notes []string
	options.AllFaults = true
	options.Note = func(note *Error) { notes = append(notes, note.Error()) }
	got := read("Input\r\n===\r\n2\r\n3 1002\r\n", options)
	want := []string{"bad 3:1: N is 2, outside 3 to 99", "bad 4:1: child 1 has 3, an odd count", "bad 4:3: child 2 has 1002, outside 2 to 1000"}
	if !slices.Equal(got, want) || !slices.Equal(notes, []string{`1:1: note: skipped the title "Input" (2 lines in all)`}) {
		t.Errorf("got %q and the notes %q", got, notes)
	}
}

func TestStrict(t *testing.T) {
	for marked, want := range map[string]string{
		"3\n2 2 4\n0\n":        "",
		"§\ufeff3\n2 2 4\n0\n": "byte order mark",
		"3§\r\n2 2 4\r\n0\r\n": "CRLF",
		"3\n2 2 4\n0§":         "no newline",
		"3\n2 2 4\n§":          "no 0",
		"3\n2 § 2 4\n0\n":      "extra space",
		"3\n2 2 4§ \n0\n":      "extra space",
		"3\n2 §02 4\n0\n":      "leading zero",
		"3\n2 §+2 4\n0\n":      `"+"`,
		"3\n2 2 4\n0\n§\n":     "blank line",
		"§3 2 2 4\n0\n":        "shares its line",
		"3\n2\n2\n4\n0\n":      "",
		"3\n2 2\n§4\n0\n":      "more than one line",
	} {
		text, at := unmark(marked)
		options := judge(sharing)
		var got []string
		options.Strict = func(e *Error) { got = append(got, e.Error()) }
		read(text, options)
		if len(got) != min(1, len(want)) || want != "" && (!strings.HasPrefix(got[0], at) || !strings.Contains(got[0], want)) {
			t.Errorf("%q: got %q, want %q", marked, got, want)
		}
	}
}

func TestACaseDoesNotWaitForMore(t *testing.T) {
	blocked := errors.New("blocked")
	for _, text := range []string{"3\n2 2 4\n", "3 2 2 4\r", "3\n2\n2\n4\n", "4\n2 2\n2 4\n"} {
		got := readInChunks(text, MaxChunk, blocked, judge(lanqiao))
		if len(got) != 2 || got[1] != "end blocked" {
			t.Errorf("%q: got %q", text, got)
		}
	}
	// The 4 may be the start of 40.
	if got := readInChunks("3\n2 2 4", MaxChunk, blocked, judge(lanqiao)); len(got) != 1 {
		t.Errorf("a line that a failed read cut short gave %q", got)
	}
}

func TestEndlessFillerEnds(t *testing.T) {
	comments := strings.Repeat("#"+strings.Repeat("-", 1022)+"\n", maxFiller/1024+10)
	got := read("3 2 2 4\n3 2 2 4\n"+comments, judge(lanqiao))
	if len(got) != 3 || got[2] != "end 65538:1: no number in the last 64 MiB" {
		t.Errorf("got %q", got)
	}
}

func TestCleanCasesDoNotAllocate(t *testing.T) {
	text := []byte(strings.Repeat("5\n10 200 16 32 1000\n", 2000))
	var b Block
	var f Framer
	f.Start(judge(lanqiao), "")
	n := testing.AllocsPerRun(10, func() {
		b.Reset()
		_ = f.Frame(&b, b.Lex(text))
	})
	if n != 0 || b.Batch.Len() != 2000 {
		t.Errorf("%v allocations for %d cases", n, b.Batch.Len())
	}
}

func TestFillerBetweenCasesDoesNotAddUp(t *testing.T) {
	gap := strings.Repeat("#"+strings.Repeat("-", 1022)+"\n", maxFiller/1024*3/4)
	var b Block
	var f Framer
	f.Start(judge(lanqiao), "")
	// Each case lies whole in one chunk, so that only the fast path sees it.
	for range 3 {
		for chunk := range slices.Chunk([]byte("#\n3\n2 2 4\n"+gap), MaxChunk) {
			b.Reset()
			fixture.Check(t, f.Frame(&b, b.Lex(chunk)))
		}
	}
}
