//go:build purego || !(amd64 || arm64)

package kernel

func best() *isa { return &portable }
