package submission

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
)

// An entry is a file or a folder at the top of a download.
type entry struct {
	name string
	// own is the entry's path in the download. A link to a path that
	// does not start with this leads outside the contestant's own files.
	own           string
	isFolder      bool
	isNamedSingly bool       // on the command line
	tree          files.Tree // a folder's files; a file is under the name ""
	folders       []string   // inside a folder: at least the empty ones
}

func fileEntry(name string, file *files.File) *entry {
	return &entry{name: name, tree: files.Tree{"": file}}
}

func folderEntry(name string, listing *files.Listing) *entry {
	return &entry{name: name, isFolder: true, tree: listing.Tree, folders: listing.Folders}
}

func (e *entry) file() *files.File { return e.tree[""] }

// children returns the entries of a folder, in natural order.
func (e *entry) children() []*entry {
	children := map[string]*entry{}
	childAt := func(path string) (child *entry, rest string) {
		name, rest, isFolder := strings.Cut(path, "/")
		key := path[:len(path)-len(rest)] // An archive can have a file and a folder with one name.
		if children[key] == nil {
			children[key] = &entry{name: name, own: e.own + name + "/", isFolder: isFolder, tree: files.Tree{}}
		}
		return children[key], rest
	}
	for path, file := range e.tree {
		child, rest := childAt(path)
		child.tree[rest] = file
	}
	for _, path := range e.folders {
		if child, rest := childAt(path + "/"); rest != "" {
			child.folders = append(child.folders, strings.TrimSuffix(rest, "/"))
		}
	}
	// macOS keeps a file's attributes in __MACOSX, or beside the file with "._" before its name.
	maps.DeleteFunc(children, func(_ string, child *entry) bool {
		original, hasMark := strings.CutPrefix(child.name, "._")
		hasOriginal := children[original] != nil || children[original+"/"] != nil
		return child.name == "" || child.name == "__MACOSX" || hasMark && hasOriginal
	})
	return slices.SortedFunc(maps.Values(children), func(a, b *entry) int {
		return cmp.Or(files.CompareNames(a.name, b.name), len(b.tree)-len(a.tree))
	})
}

// isHidden is true of the names that file managers do not show, such as those of editors' locks.
func (e *entry) isHidden() bool {
	return strings.HasPrefix(e.name, ".") || strings.HasPrefix(e.name, "~$")
}

// isArchive decides which of a contestant's files are worth opening. Their content then tells their kind.
func isArchive(name string) bool {
	isText := files.HasExtension(strings.TrimSuffix(name, ".gz"), ".out", ".ans", ".txt")
	return !isText && files.HasExtension(name,
		".zip", ".7z", ".rar", ".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst",
		".gz", ".bz2", ".xz", ".zst", ".lz4")
}

// isDocument is true of the files that are zips inside, but that nobody means as an archive.
func isDocument(name string) bool {
	return files.HasExtension(name,
		".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".odt", ".ods", ".odp",
		".pages", ".numbers", ".key", ".epub", ".xps", ".jar", ".war", ".apk")
}

// isClutter is true of the folders that never hold a
// contestant's own work, but may hold thousands of sources.
func isClutter(name string) bool {
	generated := []string{"__MACOSX", "venv", "site-packages", "node_modules", "CMakeFiles"}
	namesSomebody := isUnmistakable(name) || longNumber().MatchString(name)
	return strings.HasPrefix(name, ".") && !namesSomebody || slices.Contains(generated, name)
}
