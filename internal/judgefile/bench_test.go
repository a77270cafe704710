package judgefile

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"
)

const benchCases = 1900 // about one block

func randomText(cases, maxCount int) []byte {
	rng := rand.New(rand.NewPCG(5, 5))
	var text []byte
	for range cases {
		circle := make([]uint16, 3+rng.IntN(97))
		for i := range circle {
			circle[i] = uint16(2 + 2*rng.IntN(maxCount/2))
		}
		text = Formats[0].AppendCase(text, circle)
	}
	return text
}

func BenchmarkLex(b *testing.B) {
	rows := randomText(benchCases, 1000)
	for name, text := range map[string][]byte{
		"rows":        rows,
		"column":      bytes.ReplaceAll(rows, []byte(" "), []byte("\n")),
		"five-digits": randomText(benchCases, 65_534),
	} {
		eachInstructionSet(func() {
			b.Run(name+"/"+string(chosen.name), func(b *testing.B) {
				var block Block
				for b.Loop() {
					block.Reset()
					block.Lex(text)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchCases), "ns/case")
			})
		})
	}
}

func BenchmarkAgainstTheChosenLexer(b *testing.B) {
	text := randomText(benchCases, 1000)
	var block Block
	turn := func(set *instructionSet) time.Duration {
		chosen = set
		start := time.Now()
		for range 50 {
			block.Reset()
			block.Lex(text)
		}
		return time.Since(start)
	}
	eachInstructionSet(func() {
		set := chosen
		b.Run(string(set.name), func(b *testing.B) {
			var best, this time.Duration
			for b.Loop() {
				best += turn(supported[0])
				this += turn(set)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(this)/float64(best), "x-the-time")
		})
	})
}
