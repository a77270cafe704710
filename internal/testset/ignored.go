package testset

import (
	"path"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
)

// isIgnored reports whether a file is never part of a test, even if its name suggests so.
func isIgnored(name string) bool {
	dir, base := path.Split(files.FoldCase(name))
	switch {
	case strings.HasPrefix(base, "."):
		return true
	case base == "makefile.in" || base == "manifest.in" || strings.HasSuffix(base, ".h.in"):
		return true
	case strings.Contains("/"+dir, "/data/bad/"):
		return true
	}
	return slices.ContainsFunc(strings.Split(dir, "/"), isIgnoredFolder)
}

// isIgnoredFolder reports whether all the files in a folder with this name are ignored.
func isIgnoredFolder(name string) bool {
	name = files.FoldCase(name)
	return strings.HasPrefix(name, ".") || name == "__macosx" || isPackageFolder(name)
}

// packageFolders are in problem packages, and hold files that only look like tests.
var packageFolders = []string{
	"valid_output", "attachments", "generators", "submissions", "checker-tests", "validator-tests",
	"problem_statement", "statement", "statements", "statement-sections",
}

func isPackageFolder(name string) bool {
	return slices.Contains(packageFolders, name) ||
		strings.HasPrefix(name, "invalid_") ||
		strings.HasSuffix(name, "_validator") ||
		strings.HasSuffix(name, "_validators")
}

// polygonManifest describes a package of Polygon.
const polygonManifest = "problem.xml"

// packageFormats lists the file that marks each kind of
// package, and the further folders beside it that hold no test.
var packageFormats = []struct {
	marker  string
	folders []string
}{
	{polygonManifest, []string{"files"}},
	{"task.yaml", []string{"att", "testo", "gen"}}, // CMS
	{"problem.yaml", []string{"additional_file"}},  // Kattis, and Hydro
	{"domjudge-problem.ini", nil},
}

// isSetAside reports whether the format of a problem package says that a file is no test. The name is
// relative to root. exists tells whether there is a file with another such name, given in lower case.
func isSetAside(root, name string, exists func(name string) bool) bool {
	root = files.FoldCase(root)
	name = files.FoldCase(name)
	parent := ""
	for {
		folder, rest, found := strings.Cut(name[len(parent):], "/")
		if !found {
			return isKattisExtra(root+"/"+parent, folder)
		}
		if isKattisExtraFolder(root+"/"+parent, folder) || isBesideMarker(parent, folder, exists) {
			return true
		}
		parent = name[:len(name)-len(rest)]
	}
}

func isBesideMarker(parent, folder string, exists func(name string) bool) bool {
	for _, format := range packageFormats {
		holdsNoTest := isPackageFolder(folder) || slices.Contains(format.folders, folder)
		if holdsNoTest && exists(parent+format.marker) {
			return true
		}
	}
	return false
}

func isKattisExtraFolder(parent, folder string) bool {
	if strings.HasSuffix(parent, "/data/") {
		return folder == "bad" || folder == "valid_output" || strings.HasPrefix(folder, "invalid_")
	}
	isExtra := strings.HasSuffix(folder, ".files") || folder == "download" || folder == "statement"
	return isExtra && isKattisFolder(parent)
}

func isKattisExtra(parent, base string) bool {
	isExtra := slices.Contains([]string{".download", ".statement", ".interaction"}, path.Ext(base))
	return isExtra && isKattisFolder(parent)
}
