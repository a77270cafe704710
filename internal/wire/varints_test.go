//go:build unix

package wire

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/candyring/candyring/internal/fixture"
)

// FuzzShortVarints holds the chosen loop and the portable one to protobuf's own reading, beside guard pages.
func FuzzShortVarints(f *testing.F) {
	for size := range 70 {
		start := strings.Repeat("\x02", size)
		f.Add([]byte(start + "\xe8\x07\x7f\xff\x7f\x80\x00"))
		f.Add([]byte(start + "\x80\x80\x01"))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		b = append(b, 0)
		var want []uint16
		wantShort := true
		for rest := b; len(rest) > 0 && wantShort; {
			value, size := protowire.ConsumeVarint(rest)
			wantShort = size == 1 || size == 2
			want = append(want, uint16(value))
			rest = rest[max(size, 0):]
		}
		for _, side := range []fixture.Side{fixture.Before, fixture.After} {
			guarded := fixture.GuardedSlice[byte](t, len(b), side)
			copy(guarded, b)
			for _, decode := range []func([]uint16, []byte) (int, bool){decodeShort, decodeShortGo} {
				values := fixture.GuardedSlice[uint16](t, len(b)+varintSlack, side)
				n, areShort := decode(values, guarded)
				if areShort != wantShort || areShort && !slices.Equal(values[:n], want) {
					t.Fatalf("%q gave %v and %v", b, values[:n], areShort)
				}
			}
		}
	})
}
