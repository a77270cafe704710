//go:build purego || !amd64

package judgefile

func parseVector([]uint16, []byte) (n int, ok bool) { return 0, false }
