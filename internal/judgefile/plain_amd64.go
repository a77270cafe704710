//go:build !purego

package judgefile

import "golang.org/x/sys/cpu"

// parseVector takes numbers of up to 4 digits between spaces, 32 bytes in a step.
// It may write 4 numbers past the last.
func parseVector(numbers []uint16, line []byte) (n int, ok bool) {
	if !cpu.X86.HasAVX2 {
		return 0, false
	}
	return parseAVX2(numbers, line, &gathers)
}

//go:noescape
func parseAVX2(numbers []uint16, line []byte, gathers *[256][8]byte) (n int, ok bool)

// gathers has, for each set of eight words, a shuffle that brings the first four of them to the front.
var gathers = func() (table [256][8]byte) {
	for set := range table {
		shuffle := table[set][:0]
		for word := range byte(8) {
			if set>>word&1 != 0 && len(shuffle) < 8 {
				shuffle = append(shuffle, 2*word, 2*word+1)
			}
		}
	}
	return table
}()
