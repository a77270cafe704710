package build

import (
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/candyring/candyring/client/internal/filename"
	"github.com/candyring/candyring/internal/lazy"
)

// names returns the names in natural order.
func (f Files) names() []string { return slices.SortedFunc(maps.Keys(f), filename.Compare) }

func (f Files) only(keep func(name string) bool) Files {
	kept := maps.Clone(f)
	maps.DeleteFunc(kept, func(name string, _ []byte) bool { return !keep(name) })
	return kept
}

func (f Files) with(extensions ...string) Files {
	return f.only(func(name string) bool { return filename.HasExtension(name, extensions...) })
}

// choose finds the one program in some files. The others are the names of what else was handed in.
func choose(all Files, others []string) (*language, plan, error) {
	all = withoutProducts(all.only(func(name string) bool { return !unitTest().Match(all[name]) }))
	var entries, sources []string
	for _, l := range languages {
		own := all.with(l.extensions...)
		sources = append(sources, own.names()...)
		entries = append(entries, l.entryPoints(own)...)
	}
	entries, copies := all.splitCopies(entries)
	all = all.only(func(name string) bool { return !slices.Contains(copies, name) })
	switch {
	case len(sources) == 0 && len(all)+len(others) == 0:
		return nil, plan{}, NewFailure("no source was handed in")
	case len(sources) == 0:
		return nil, plan{}, NewFailure("no source in C, C++, Java or Python was handed in, only " +
			list(slices.Concat(all.names(), others)))
	case len(entries) > 1:
		return nil, plan{}, NewFailure("several programs were handed in, and there is no telling which: " +
			list(entries))
	case len(entries) == 0:
		entries = sources // The compiler will say what is missing.
	}
	i := slices.IndexFunc(languages, func(l *language) bool { return l.owns(entries[0]) })
	return languages[i], languages[i].arrange(entries[0], all), nil
}

func list(names []string) string { return filename.FirstFew(names, 10) }

// unitTest matches a file that uses a framework for tests. A judge has none of those.
var unitTest = lazy.Regexp(`(?m)^(import (static )?org\.junit|` +
	`(import|from) (unittest|pytest)\b|#include [<"]gtest/)`)

// productFolders are where IDEs put generated sources and copies.
var productFolders = []string{"bin", "obj", "out", "build", "target", "debug", "release", "cmake-build-*"}

// withoutProducts leaves out the sources in those folders, unless all the sources are in them.
func withoutProducts(all Files) Files {
	fewest := math.MaxInt
	for name := range all {
		if IsSource(name) {
			fewest = min(fewest, countProductFolders(name))
		}
	}
	return all.only(func(name string) bool { return !IsSource(name) || countProductFolders(name) == fewest })
}

func countProductFolders(name string) (count int) {
	for folder := range strings.SplitSeq(filename.Fold(path.Dir(name)), "/") {
		for _, pattern := range productFolders {
			if matched, _ := path.Match(pattern, folder); matched {
				count++
			}
		}
	}
	return count
}

// splitCopies sets apart the files that have the same
// content as an earlier one, as in a folder beside its own zip.
func (f Files) splitCopies(names []string) (originals, copies []string) {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[string(f[name])] {
			copies = append(copies, name)
		} else {
			originals = append(originals, name)
		}
		seen[string(f[name])] = true
	}
	return originals, copies
}
