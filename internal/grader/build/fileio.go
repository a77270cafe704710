package build

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/lazyregexp"
)

var (
	opensFile = lazyregexp.New(`open\s*\(|fstream|\bFile|\bPaths?\b`)
	// A literal with an extension, or any literal that is a call's first argument, may name a file.
	fileLiteral = lazyregexp.New(`["']([^"'\n%]{1,100}\.[A-Za-z]{1,4})["']|` +
		`(?:open|File\w*)\s*\(\s*r?["']([^"'\n]{1,100})["']`)
)

// namedFiles returns the names that a program may open, as far as they lie within its own folder.
func (j *job) namedFiles(sources []string) (names []string) {
	const maxNames = 10
	for _, source := range sources {
		if !opensFile().Match(j.files[source]) {
			continue
		}
		for _, match := range fileLiteral().FindAllStringSubmatch(string(j.files[source]), 100) {
			name := strings.ReplaceAll(match[1]+match[2], `\\`, `\`)
			isUsable := filepath.IsLocal(name) && !IsNeeded(name) && !strings.Contains(name, "\x00")
			if isUsable && len(names) < maxNames && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// filesScript takes a list of names, one on each line, and a command. It puts the input in
// all those files, and runs the command. Then it prints each file that has changed.
const filesScript = `names=$1; shift
cat >.input
printf '%s\n' "$names" | while IFS= read -r name; do
	mkdir -p "./$(dirname "./$name")" && cp .input "./$name"
done
"$@" <.input
status=$?
[ $status -lt 128 ] || kill -KILL $$
printf '%s\n' "$names" | while IFS= read -r name; do
	cmp -s .input "./$name" || { echo; cat "./$name"; }
done
exit $status`

// withFiles wraps a program's arguments so that it works
// even if it uses those files for its input and output.
func withFiles(args, names []string) []string {
	return slices.Concat([]string{"/bin/sh", "-c", filesScript, "sh", strings.Join(names, "\n")}, args)
}
