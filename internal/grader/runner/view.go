package runner

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
)

// systemPaths are visible in every sandbox. They hold the system's programs, libraries and headers.
var systemPaths = []string{
	"/bin", "/lib*", "/etc/alternatives", "/etc/ld.so.cache",
	"/usr/bin", "/usr/lib*", "/usr/include", "/usr/local/lib*", "/usr/local/include",
}

// toolFolders are the visible parts of a prefix. The prefix itself may be the user's home.
var toolFolders = []string{"bin", "lib", "lib32", "lib64", "libexec", "include", "conf", "*-linux-*"}

// A view is the part of the file system that a sandbox shows. Its paths have no links in them.
type view struct {
	shown    map[string]bool   // true for a path that is shown, and false for one that is hidden inside those
	links    map[string]string // that lead to the shown paths
	prefixes []string
}

func newView(tools Tools, secrets []string) *view {
	v := &view{shown: map[string]bool{}, links: map[string]string{}, prefixes: tools.Prefixes}
	v.show(Glob(systemPaths...)...)
	v.show(tools.Paths...)
	for _, prefix := range tools.Prefixes {
		entries, _ := os.ReadDir(prefix)
		for _, entry := range entries {
			if isToolFolder(entry.Name()) {
				v.show(filepath.Join(prefix, entry.Name()))
			}
		}
	}
	for _, secret := range secrets {
		// Hiding /usr/lib, because the user happens to be there, would hide the compiler.
		if !v.shown[secret] {
			v.shown[secret] = false
		}
	}
	return v
}

// Glob returns the paths that match any of some patterns.
func Glob(patterns ...string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		paths = append(paths, matches...)
	}
	return paths
}

func isToolFolder(name string) bool {
	return slices.ContainsFunc(toolFolders, func(pattern string) bool {
		matched, _ := filepath.Match(pattern, name)
		return matched
	})
}

func (v *view) show(paths ...string) {
	for _, path := range paths {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			v.shown[resolved] = true
			v.addLinks(path)
		}
	}
}

// addLinks adds each link on the way to a path, since a
// tool may be called, or find its parts, through any of them.
func (v *view) addLinks(path string) {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		target, err := os.Readlink(path)
		if err != nil {
			continue
		}
		dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
		link := filepath.Join(dir, filepath.Base(path))
		if v.links[link] != "" {
			continue
		}
		v.links[link] = target
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		v.addLinks(filepath.Clean(target))
	}
}

// isVisible goes by the nearest folder that is shown or hidden.
func (v *view) isVisible(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if shown, decided := v.shown[path]; decided {
			return shown
		}
	}
	return false
}

// options returns the fewest mounts that give the view, because each one slows down every run.
func (v *view) options() []string {
	var mounts, links, locks []string
	for _, path := range slices.Sorted(maps.Keys(v.shown)) { // A folder comes before what is in it.
		shown := v.shown[path]
		switch {
		case shown == v.isVisible(filepath.Dir(path)): // Its folder already decides that.
		case shown:
			mounts = append(mounts, "--ro-bind", path, path)
		case files.IsFolder(path):
			mounts = append(mounts, "--tmpfs", path)
			locks = append(locks, "--remount-ro", path)
		default:
			mounts = append(mounts, "--ro-bind", os.DevNull, path)
		}
	}
	for _, link := range slices.Sorted(maps.Keys(v.links)) {
		if !v.isVisible(link) {
			links = append(links, "--symlink", v.links[link], link)
		}
	}
	return slices.Concat(mounts, links, locks)
}

// searchPaths returns PATH and LD_LIBRARY_PATH, with only those of the user's folders that are visible.
func (v *view) searchPaths() []string {
	visible := func(variable string) []string {
		return slices.DeleteFunc(realPaths(filepath.SplitList(os.Getenv(variable))), func(dir string) bool {
			return !v.isVisible(dir)
		})
	}
	programs := visible("PATH")
	for _, prefix := range v.prefixes {
		programs = append(programs, filepath.Join(prefix, "bin"))
	}
	programs = slices.Compact(append(programs, "/usr/bin", "/bin"))
	variables := []string{"PATH=" + strings.Join(programs, ":")}
	if libraries := visible("LD_LIBRARY_PATH"); len(libraries) > 0 {
		variables = append(variables, "LD_LIBRARY_PATH="+strings.Join(libraries, ":"))
	}
	return variables
}

// realPaths leaves out the paths that do not exist.
func realPaths(paths []string) (resolved []string) {
	for _, path := range paths {
		absolute, _ := filepath.Abs(path)
		if path, err := filepath.EvalSymlinks(absolute); err == nil {
			resolved = append(resolved, path)
		}
	}
	return resolved
}
