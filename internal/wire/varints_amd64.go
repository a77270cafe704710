//go:build !purego

package wire

import (
	"slices"

	"github.com/candyring/candyring/internal/isa"
)

func init() {
	if slices.Contains(isa.Vector(), isa.AVX512) {
		decodeShort = decodeShort512
	}
}

func decodeShort512(values []uint16, b []byte) (n int, areShort bool)
