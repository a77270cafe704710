package build

import (
	"bytes"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/candyring/candyring/internal/grader/runner"
)

// Many contestants include all of C++'s library, which takes three quarters of g++'s time. So a class
// shares that header, precompiled from a source of ours. g++ uses it only where it gives the same program.

const wholeLibrary = "bits/stdc++.h"

const (
	// minUses is how many builds it takes to repay precompiling.
	minUses = 3
	// minFreeSpace keeps the header's 100 MB from filling the disk for other builds.
	minFreeSpace = 1 << 30
)

type precompiledHeader struct {
	uses   atomic.Int64
	making sync.Once
	folder string // empty if it could not be made
}

// withPrecompiled returns a toolchain that finds the precompiled header, if that suits a source.
func (j *job) withPrecompiled(ctx context.Context, t toolchain, u unit) (_ toolchain, ok bool) {
	header := &j.header
	includesIt := bytes.Contains(j.files[u.source], []byte("<"+wholeLibrary+">"))
	if !includesIt || u.dialect != cppDialects[0] || t.isClang || j.asOnWindows || header.uses.Add(1) < minUses {
		return t, false
	}
	header.making.Do(func() { header.folder = j.precompile(ctx, t, u.dialect) })
	t.command = slices.Concat(t.command, []string{"-I", header.folder})
	t.needs.Paths = slices.Concat(t.needs.Paths, []string{header.folder})
	return t, header.folder != ""
}

// precompile returns the folder to search, or "". A failure costs only time, so it is not reported.
func (b *Builder) precompile(ctx context.Context, t toolchain, d dialect) (folder string) {
	if runner.FreeSpace(b.workspace) < minFreeSpace {
		return ""
	}
	const source = "library.h"
	product := path.Join("include", wholeLibrary+".gch")
	j := b.newJob(false)
	if j.save(Files{source: []byte("#include <" + wholeLibrary + ">\n"), product: nil}) != nil {
		return ""
	}
	args := slices.Concat(d.flags(t), quietFlags(t), []string{"-x", "c++-header", source, "-o", product})
	if c, err := j.compile(ctx, t, args...); err != nil || c.failed {
		_ = os.RemoveAll(j.dir)
		return ""
	}
	return filepath.Join(j.dir, "include")
}
