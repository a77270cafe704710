package judgefile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/candy"
)

// eachInstructionSet runs f on every instruction set that this build and this processor have.
func eachInstructionSet(f func()) {
	defer func() { chosen = supported[0] }()
	for _, chosen = range supported {
		f()
	}
}

// A lexed is what is known of some whole lines.
type lexed struct {
	numbers []uint16
	bounds  []bound
	faulty  []int
}

// byGeneralLexer lexes the whole lines from text[start] on, with nothing but lex.
func byGeneralLexer(text []byte, start int) lexed {
	want := lexed{bounds: []bound{{text: uint32(start)}}}
	for i := start; i < len(text); i++ {
		if text[i] != '\r' && text[i] != '\n' {
			continue
		}
		tokens, fault := lex(nil, text[start:i], 1)
		if fault != nil {
			want.faulty = append(want.faulty, len(want.bounds)-1)
			tokens = nil
		}
		for _, token := range tokens {
			want.numbers = append(want.numbers, candy.Narrow(token.value))
		}
		if bytes.HasPrefix(text[i:], []byte("\r\n")) {
			i++
		}
		start = i + 1
		want.bounds = append(want.bounds, bound{text: uint32(start), number: uint32(len(want.numbers))})
	}
	return want
}

// lexersAgree compares the lexers of every instruction set with the general one, on lines after a first line.
func lexersAgree(t *testing.T, lines string) {
	t.Helper()
	const first = "9999\n"
	text := []byte(first + lines)
	want := byGeneralLexer(text, len(first))
	eachInstructionSet(func() {
		for _, s := range []*spelling{&spaced, &commaSeparated} {
			b := Block{spelling: s}
			c := b.Lex(text)
			if !slices.Equal(b.Batch.Counts, want.numbers) || !slices.Equal(c.bounds, want.bounds) ||
				!slices.Equal(c.faulty, want.faulty) {
				t.Fatalf("%s, %q:\n got %v %v %v\nwant %v", chosen.name, lines, b.Batch.Counts, c.bounds, c.faulty, want)
			}
		}
	})
}

// filler makes sure that the vector lexer has whole steps to take.
var filler = strings.Repeat("5\n", vectorStep)

func TestEveryKindOfTextAtEveryOffset(t *testing.T) {
	for offset := range 2*vectorStep + 2 {
		for _, gap := range []string{" ", ",", "\n"} {
			start := strings.Repeat("7"+gap, offset/2) + strings.Repeat("8", offset%2) + "9" + gap
			for _, text := range []string{
				"", "0", "12", "305", "1234", "9999", "12345", "65534", "65536", "65540", "70000", "99999", "00002", "100002", "0012345", "1234567890", "1 2 3 4 5 6 7 8 9",
				"1,2", "1,0", "1,000", "1, 000", "1;2", "1\t2", "1;2,3", "\r", "\r\n", "\r\r\n", "\r\t", "\n\n\n\n\n",
				"1x", "/", ":", "\x00", "\xb1", "\xf1", "#1", "+1", "1.0", "\x1a", "\v", "，",
			} {
				lexersAgree(t, start+text+"\n"+filler)
				lexersAgree(t, start+text+gap+"56"+gap+"7\r\n"+filler)
			}
		}
	}
}

func TestEveryNumberOfUpToFiveDigits(t *testing.T) {
	var text []byte
	for n := range 100_000 {
		text = fmt.Appendf(text, "%d %d%c", n, n*7%1100, " \n"[min(1, n%9)^1])
	}
	lexersAgree(t, string(text)+"\n"+filler)
}

func TestEveryByteAfterEverySeparator(t *testing.T) {
	for _, before := range []string{"1", " ", "\t", ",", ";", "\r", "\n"} {
		for c := range 256 {
			lexersAgree(t, "2"+before+string([]byte{byte(c)})+"00\n"+filler)
			lexersAgree(t, "2"+before+string([]byte{byte(c)})+"00 4\n"+filler)
		}
	}
}

func TestEveryKindOfComment(t *testing.T) {
	for _, before := range []string{"", " ", "2", "2 4 ", "2,4", "2,4 ", "2,", "2;", "2\t", "1,000 ", "x ", "2\x1a", `"2`} {
		for _, comment := range []string{
			"#", "# note", "#note", "# 1 # 2", "#第1组", "#TODO", "# \x00", "#x\x00", "#\x1a", "#N/A", "#N/A\x1a", "#N/A 2",
			"#N/A,2", "#,2", "#\t2", `#",2`, "###", "###;2", "######## 2", "#值! 2", "#WERT!",
		} {
			for _, ending := range []string{"\n", "\r\n", "\r"} {
				lexersAgree(t, strings.Repeat(before+comment+ending+"6 8"+ending, 3)+filler)
			}
		}
	}
}

// The general lexer would give the same numbers, and leave its tokens behind.
func TestCommentsDoNotNeedTheGeneralLexer(t *testing.T) {
	var b Block
	b.Lex([]byte("1\n2 4 # note\n2,4\t#第1组\r\n# 6\n8#TODO\n"))
	if !slices.Equal(b.Batch.Counts, []uint16{2, 4, 2, 4, 8}) || cap(b.tokens) > 0 {
		t.Errorf("got %v, and room for %d tokens", b.Batch.Counts, cap(b.tokens))
	}
}

func TestRandomLines(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		alphabet := []string{"0123456789    \n", "0123456789,,,,\n", "01 \n", "0123456789  ,;\t\r\n", "012  ,#N/\n"}[rng.IntN(5)]
		text := make([]byte, rng.IntN(400))
		for i := range text {
			text[i] = alphabet[rng.IntN(len(alphabet))]
		}
		lexersAgree(t, string(text))
	}
}

func FuzzLexers(f *testing.F) {
	f.Add("2 22 222 1000 0 07 998 44  4 120 1000 1000 6 \r\n65540 1234567 2,2\n")
	f.Add("3,100,200,4,,,\n3;2;2;4\n3, 2, 2, 4\r")
	f.Fuzz(func(t *testing.T, lines string) { lexersAgree(t, lines+"\n"+filler) })
}

// The other tests would pass if the vector lexer took nothing.
func TestTheVectorLexerTakesTheCommonSpellings(t *testing.T) {
	eachInstructionSet(func() {
		rows := string(randomText(20, 65_534))
		if chosen.name == "neon" {
			rows = string(randomText(20, 9998))
		}
		for _, gap := range []string{" ", "  ", "\t", ";", ",", ", ", "\n"} {
			for _, ending := range []string{"\n", "\r\n", "\n\n"} {
				text := []byte("1 11\n" + strings.NewReplacer(" ", gap, "\n", ending).Replace(rows))
				var b Block
				b.Lex(text) // This learns the spelling.
				b.Reset()
				b.bounds = []bound{{text: 5}}
				left := len(text) - b.lexVectors(text, 5)
				if chosen.name != "portable" && left > 600+vectorStep {
					t.Errorf("%s left %d bytes of a text with %q and %q", chosen.name, left, gap, ending)
				}
			}
		}
	})
}
