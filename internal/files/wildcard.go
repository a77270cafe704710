package files

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Expand does for a path with * or ? what a Unix shell would have done. As on Windows, letter
// case does not matter, and brackets are ordinary characters. The matches are in natural order.
func Expand(path string) ([]string, error) {
	if !hasWildcard(path) {
		return []string{path}, nil
	}
	matches := matchesOf(filepath.Clean(path))
	if len(matches) == 0 {
		return nil, errors.New(path + ": no file matches")
	}
	slices.SortFunc(matches, CompareNames)
	return matches, nil
}

// hasWildcard leaves out the volume, which may start with \\?\.
func hasWildcard(path string) bool {
	return strings.ContainsAny(path[len(filepath.VolumeName(path)):], "*?")
}

func matchesOf(path string) (matches []string) {
	if !hasWildcard(path) {
		if _, err := os.Lstat(path); err != nil {
			return nil
		}
		return []string{path}
	}
	pattern := strings.ReplaceAll(strings.ToLower(filepath.Base(path)), "[", "[[]")
	for _, dir := range matchesOf(filepath.Dir(path)) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			matched, _ := filepath.Match(pattern, strings.ToLower(entry.Name()))
			hidden := entry.Name()[0] == '.' && pattern[0] != '.'
			if matched && !hidden {
				matches = append(matches, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return matches
}
