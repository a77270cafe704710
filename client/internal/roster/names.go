package roster

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/candyring/candyring/client/internal/build"
	"github.com/candyring/candyring/client/internal/filename"
	"github.com/candyring/candyring/internal/lazy"
)

// A sender is what the name of an entry in a download says.
type sender struct {
	name, id string
	key      string // the same in all of a contestant's entries; empty unless Moodle or Canvas named them
	file     string // the name that the contestant gave the file
}

var (
	// Moodle writes "First Last_4711_assignsubmission_file", with "_" or "_main.c" after it in some versions.
	// Another word than "file" is another kind of submission. Its default group has no number.
	moodle = lazy.Regexp(`(?s)^(.+?)(?:_(\d+))?_assignsubmission_[a-z0-9]+(?:_(.*))?$`)
	// Canvas writes "lastfirst_LATE_4711_90210_main.c".
	// The second number is the file's, and a text or a link has none.
	canvas = lazy.Regexp(`(?s)^([\pL\pM\pN_-]+?)(?:_LATE|_late)?_(\d+)_(?:\d+_(.+)|((?:text|link)\.html))$`)
	// With anonymous grading, it writes "LATE_anon_Ab3xZ_90210_main.c".
	anonymousCanvas = lazy.Regexp(`(?s)^(?:LATE_)?(anon)_([[:alnum:]]{5})_(?:\d+_(.+)|((?:text|link)\.html))$`)
	// It renames a file whose name the student has used before, as in "util-1.h".
	canvasCopy = lazy.Regexp(`-(?:\d+|[[:xdigit:]]{8}(?:-[[:xdigit:]]+){4})(\.[^.]+)$`)
)

func senderOfFolder(name string) sender {
	if match := moodle().FindStringSubmatch(name); match != nil {
		return sender{name: match[1], id: match[2], key: cmp.Or(match[2], match[1]), file: cmp.Or(match[3], name)}
	}
	return sender{name: name}
}

func senderOfFile(name string) sender {
	if from := senderOfFolder(name); from.key != "" {
		return from
	}
	for _, layout := range []*regexp.Regexp{anonymousCanvas(), canvas()} {
		if match := layout.FindStringSubmatch(name); match != nil {
			// Other names can look like Canvas's, as "li_2024_1_a.c" does. So the number alone joins no files.
			key := match[1] + "_" + match[2]
			return sender{name: match[1], id: match[2], key: key, file: cmp.Or(match[3], match[4])}
		}
	}
	stem := strings.TrimSuffix(name, path.Ext(name))
	if filename.HasSuffix(stem, ".tar") {
		stem = strings.TrimSuffix(stem, path.Ext(stem))
	}
	return sender{name: cmp.Or(stem, name), file: name}
}

// fileNames returns the names to save a file under. The student's other files
// know a header or a module by the name that it had before Canvas renamed it.
func (from sender) fileNames() []string {
	original := canvasCopy().ReplaceAllString(from.file, "$1")
	switch {
	case from.key == "" || original == from.file:
	case filename.HasExtension(original, ".py"):
		return []string{original}
	case build.IsNeeded(original) && !build.IsSource(original):
		return []string{from.file, original}
	}
	return []string{from.file}
}

// isArchive decides which of a contestant's files are worth opening. Their content then tells their kind.
func isArchive(name string) bool {
	return filename.HasExtension(name,
		".zip", ".7z", ".rar", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst",
		".gz", ".bz2", ".xz", ".zst", ".lz4")
}

// isDocument is true of the files that are zips inside, but that nobody means as an archive.
func isDocument(name string) bool {
	return filename.HasExtension(name,
		".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".odt", ".ods", ".odp",
		".pages", ".numbers", ".key", ".epub", ".xps", ".jar", ".war", ".apk")
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") || name == "__MACOSX" }

// isClutter is true of the names that never hold a contestant's own work, but may hold thousands of sources.
func isClutter(name string) bool {
	generated := []string{"venv", "site-packages", "node_modules", "CMakeFiles"}
	return isHidden(name) || slices.Contains(generated, name)
}
