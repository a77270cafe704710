package judgefile

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/width"
	"pgregory.net/rapid"

	"github.com/candyring/candyring/internal/candy"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestAnySpellingGivesTheSameCases(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "pick") }
		format := rapid.SampledFrom(Formats).Draw(t, "format")
		circles := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 32_767), 1, 40), 1, 8).Draw(t, "halves")
		gap := pick(" ", " ", "  ", "\t", ",", ", ", ";", "\u00a0", "\u3000", "，")
		ending := pick("\n", "\r\n", "\r")
		spelling := pick("%d", "%d", "+%d", "0%d", "%d.0", `"%d"`, "wide")
		layout := pick("rows", "inline", "column", "wrapped")

		text := pick("", "Sample Input 1"+ending, "样例输入"+ending, "# 1 2 3"+ending)
		line := func(numbers ...int) {
			var words []string
			for _, n := range numbers {
				if spelling == "wide" {
					words = append(words, width.Widen.String(fmt.Sprint(n)))
				} else {
					words = append(words, fmt.Sprintf(spelling, n))
				}
			}
			text += pick("", "", " ") + strings.Join(words, gap) + pick("", "", " ", ",,", " # 7") + ending + pick("", "", ending)
		}
		if format.Counted {
			line(len(circles))
		}
		var want []string
		for _, circle := range circles {
			for i := range circle {
				circle[i] *= 2
			}
			want = append(want, fmt.Sprint(circle))
			if layout == "inline" {
				line(append([]int{len(circle)}, circle...)...)
				continue
			}
			line(len(circle))
			for row := range slices.Chunk(circle, map[string]int{"rows": len(circle), "column": 1, "wrapped": 3}[layout]) {
				line(row...)
			}
		}
		if format.Terminated {
			line(0)
		}
		text = pick(text, strings.TrimRight(text, "\r\n"), text+"\x1a")
		switch pick("", "bom", "le", "be") {
		case "bom":
			text = "\ufeff" + text
		case "le":
			text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		case "be":
			text, _ = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
		}
		size := rapid.IntRange(1, 5000).Draw(t, "chunk size")
		got := readInChunks(text, size, nil, Options{Dialect: Dialect{Format: format, Limits: candy.Extended}})
		if !slices.Equal(got, want) {
			t.Fatalf("%q\n got %q\nwant %q", text, got, want)
		}
	})
}

func FuzzFramer(f *testing.F) {
	for _, file := range files {
		if text, _ := unmark(file.text); len(text) < 100 {
			f.Add(text, uint8(slices.Index(Formats, file.format)))
			f.Add(strings.Repeat(text, 5), uint8(slices.Index(Formats, file.format)))
		}
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		options := judge(Formats[int(choice)%len(Formats)])
		if whole, slow := strictFindings(text, len(text)+1, options), strictFindings(text, 1, options); !slices.Equal(whole, slow) {
			t.Fatalf("strict: whole %q, in chunks of 1 %q", whole, slow)
		}
		whole := read(text, options)
		// In chunks of one byte, no line takes the fast path of the framer or of the lexer.
		for _, size := range []int{1, 2 + int(choice)} {
			if got := readInChunks(text, size, nil, options); !slices.Equal(whole, got) {
				t.Fatalf("whole %q, in chunks of %d %q", whole, size, got)
			}
		}
		// Strict finds nothing in exactly those valid files that we would write, and in those with rows for columns.
		var circles [][]uint16
		for _, line := range whole {
			numbers, fault := Numbers(strings.Trim(line, "[]"))
			if fault != nil {
				return
			}
			circle, _ := candy.Admit(nil, numbers, options.Limits)
			circles = append(circles, circle)
		}
		canonical := true
		options.Strict = func(*Error) { canonical = false }
		read(text, options)
		written := string(options.Format.AppendFile(nil, circles...))
		inRows := options.Format.Column && written == strings.ReplaceAll(text, " ", "\n")
		if canonical != (written == text) && (!canonical || !inRows) {
			t.Fatalf("canonical is %v, and we would write %q", canonical, written)
		}
	})
}

func strictFindings(text string, chunkSize int, options Options) (found []string) {
	options.Strict = func(e *Error) { found = append(found, e.Error()) }
	readInChunks(text, chunkSize, nil, options)
	return found
}

func TestStrictFindsEachSlipAmongCanonicalCases(t *testing.T) {
	slips := []string{
		"3\n2  2 4\n", "3\n2 2 4 \n", " 3\n2 2 4\n", "3\n2 02 4\n", "3\n2\t2 4\n", "3\n2 2 4\r\n", "\n", "3\n2,2,4\n",
		"3\n2 +2 4\n", "3\n2 2 4#\n", "4\n2 2\n4 4\n", "3\n2\n2\n4\n", "3\n2,2,4\n\n\n",
		"3\n2 -2 4\n" + strings.Repeat("3\n2 2 4\n", 2*maxFastCases) + "3\n2 0002 4\n", // A number that was narrowed must not make up for the zeros.
	}
	good := strings.Repeat("3\n2 20 1000\n", 20)
	options := judge(Formats[0])
	for _, slip := range slips {
		text := good + slip + good
		want := strictFindings(text, 1, options)
		if got := strictFindings(text, len(text), options); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", slip, got, want)
		}
	}
	var b Block
	c := b.Lex([]byte(good))
	if b.CheckSpelling(&c); !c.isCanonical {
		t.Error("canonical text is left to the slow path")
	}
}
