package suite

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pair picks out the inputs of the tree at root, and finds each one's answers.
func pair(root string, files tree) []Test {
	names := slices.SortedFunc(maps.Keys(files), NaturalOrder)
	folded := tree{}
	for _, name := range names {
		folded[fold(name)] = files[name]
	}
	// The layout can depend on what the root is called, as when it is "tests" itself.
	within, _ := filepath.Abs(root)
	within = filepath.ToSlash(within)

	var tests []Test
	for _, name := range names {
		answers, known := answerNames(within, name)
		known = known || allDigits(path.Base(name)) && folded[fold(name)+".a"] != nil
		if !known || bystander(name) {
			continue
		}
		test := Test{Input: files[name]}
		test.findAnswer(root, answers, func(name string) *File {
			if files[name] != nil {
				return files[name]
			}
			if strings.HasPrefix(name, "../") && test.Input.path != "" {
				return regularFile(filepath.Join(root, name))
			}
			return folded[fold(name)]
		})
		tests = append(tests, test)
	}
	return tests
}

// strays returns the files that look like part of a test, and are in none.
func strays(files tree, tests []Test) (names []string) {
	stem := func(f *File) string { return fold(strings.TrimSuffix(f.Name, path.Ext(f.Name))) }
	used := map[string]bool{}
	for _, test := range tests {
		if used[stem(test.Input)] = true; test.Answer != nil {
			used[stem(test.Answer)] = true
		}
	}
	for name, file := range files {
		if !used[stem(file)] && testLike().MatchString(name) && !bystander(name) {
			names = append(names, file.Name)
		}
	}
	slices.SortFunc(names, NaturalOrder)
	return names
}

var testLike = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|/)((in|out)(put)?[_-]?\d[^/]*\.txt|[^/]*\d[^/]*\.(ans|out))$`)
})

// loneTest is the test of a file that was named by itself, whatever it is called.
func loneTest(input *File) Test {
	test := Test{Input: input}
	if input.path == "" || input.Live {
		return test
	}
	dir, name := filepath.Split(input.path)
	within, _ := filepath.Abs(dir)
	answers, _ := answerNames(filepath.ToSlash(within), name)
	test.findAnswer(dir, answers, func(name string) *File { return regularFile(filepath.Join(dir, name)) })
	return test
}

func (t *Test) findAnswer(root string, names []string, find func(string) *File) {
	if t.Input.path != "" {
		t.AnswerPath = filepath.Join(root, names[0])
	}
	// Beside an .ans, an .out is some program's output.
	first := max(0, slices.IndexFunc(names, func(name string) bool { return hasSuffix(name, ".ans") }))
	for _, name := range slices.Concat(names[first:first+1], names) {
		for _, name := range []string{name, name + ".gz"} {
			if file := find(name); file != nil && file.Name != t.Input.Name {
				t.Answer = file
				return
			}
		}
	}
}

// answerNames lists what the answer to a file in the folder within may be called,
// the usual name first, and reports whether some layout calls its inputs so.
func answerNames(within, name string) (names []string, known bool) {
	if hasSuffix(name, ".gz") {
		name = name[:len(name)-len(".gz")]
	}
	dir, base := path.Split(name)
	folder, full := path.Base(path.Join(within, dir)), fold(path.Join(within, dir))+"/"
	ext := path.Ext(base)
	stem, kind := strings.TrimSuffix(base, ext), fold(ext)
	outStem, numbered := inToOut(stem)
	outFolder, inputFolder := inToOut(folder)
	inputFolder = inputFolder && !strings.ContainsAny(folder, digits)

	out, ans := stem+like(ext, ".out"), stem+like(ext, ".ans")
	switch known = true; {
	case kind == ".in" && (strings.Contains(full, "/data/sample/") || strings.Contains(full, "/data/secret/")):
		names = []string{ans, out}
	case kind == ".in":
		names = []string{out, ans}
		if numbered {
			names = append(names, outStem+like(ext, ".out"))
		}
		names = append(names, ans+".txt", out+".txt")
	case numbered && (kind == ".txt" || kind == ""):
		names = []string{outStem + ext}
	case kind == ".txt" && hasSuffix(stem, ".in"):
		names = []string{stem[:len(stem)-len(".in")] + like(ext, ".out") + ext}
	case allDigits(base) && !inputFolder:
		names, known = []string{base + ".a"}, fold(folder) == "tests"
	case inputFolder && allDigits(stem) && (kind == ".txt" || kind == ""):
		return []string{path.Join(dir, "..", outFolder, base)}, true
	default:
		names, known = []string{out, ans}, false
	}
	var paths []string
	if inputFolder && known {
		for _, name := range names {
			paths = append(paths, path.Join(dir, "..", outFolder, name))
		}
	}
	for _, name := range names {
		paths = append(paths, dir+name)
	}
	return paths, known
}

// inToOut turns "in", "input", "input_07" and the like into the matching output's name.
func inToOut(name string) (string, bool) {
	word := strings.TrimRight(name, digits+"_-. ")
	if !slices.Contains([]string{"in", "input", "inputs"}, fold(word)) {
		return "", false
	}
	return like(name[:1], "o") + like(name[1:2], "ut") + name[2:], true
}

// like returns a lower-case word in the case of a model.
func like(model, word string) string {
	if fold(model) != model && strings.ToUpper(model) == model {
		return strings.ToUpper(word)
	}
	return word
}

func bystander(name string) bool {
	parts := strings.Split(name, "/")
	base := fold(parts[len(parts)-1])
	return slices.ContainsFunc(parts[:len(parts)-1], bystanderFolder) || strings.Contains("/"+name, "/data/bad/") || strings.HasPrefix(base, ".") ||
		base == "makefile.in" || base == "manifest.in" || strings.HasSuffix(base, ".h.in")
}

// bystanderFolder is true of the folders in problem packages whose files only look like tests.
func bystanderFolder(name string) bool {
	switch name = fold(name); name {
	case "__macosx", "valid_output", "attachments", "generators", "submissions", "problem_statement", "statement", "statements", "statement-sections":
		return true
	}
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "invalid_") || strings.HasSuffix(name, "_validators") || strings.HasSuffix(name, "_validator")
}
