package testset

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
)

// layoutNames lists what the known layouts call the answer file of an input, with .out before .ans.
// The input's name is relative to root. isInput reports whether some layout gives its inputs such a name.
func layoutNames(root, name string) (names []string, isInput bool) {
	dir, base := path.Split(withoutGzip(name))
	folder := path.Join(root, dir)
	outputFolder, inInputFolder := outputFolderFor(path.Base(folder))
	besideInput := func(base string) string { return dir + base }
	inOutputFolder := func(base string) string { return path.Join(dir, "..", outputFolder, base) }

	if inInputFolder && isNumberedText(base) {
		return []string{inOutputFolder(base)}, true // input/1.txt and output/1.txt
	}
	bases, isInput := answerBases(folder, base)
	if inInputFolder && isInput {
		for _, base := range bases {
			names = append(names, inOutputFolder(base))
		}
	}
	for _, base := range bases {
		names = append(names, besideInput(base))
	}
	return names, isInput
}

// answerBases is layoutNames for the last part of the name.
func answerBases(folder, base string) (bases []string, isInput bool) {
	ext := path.Ext(base)
	stem := strings.TrimSuffix(base, ext)
	outputStem, stemSaysInput := inputToOutput(stem)

	kind := files.FoldCase(ext)
	switch {
	case kind == ".in" && isKattisFolder(folder):
		return namesByStem(base), true
	case kind == ".in":
		bases = namesByStem(base)
		savedByNotepad := []string{bases[1] + ".txt", bases[0] + ".txt"}
		if stemSaysInput {
			bases = append(bases, outputStem+inCaseOf(ext, ".out"))
		}
		return append(bases, savedByNotepad...), true
	case stemSaysInput && (kind == ".txt" || kind == ""): // input1.txt
		return []string{outputStem + ext}, true
	case kind == ".txt" && files.HasSuffix(stem, ".in"): // 1.in.txt
		return []string{stem[:len(stem)-len(".in")] + inCaseOf(ext, ".out") + ext}, true
	case files.AllDigits(base): // Polygon's tests/01
		return []string{base + ".a"}, files.FoldCase(path.Base(folder)) == "tests"
	}
	return nil, false
}

// namesByStem returns a name with .out, and with .ans, in the place of its extension.
func namesByStem(name string) []string {
	ext := path.Ext(name)
	stem := strings.TrimSuffix(name, ext)
	return []string{stem + inCaseOf(ext, ".out"), stem + inCaseOf(ext, ".ans")}
}

func isKattisFolder(folder string) bool {
	folder = files.FoldCase(folder) + "/"
	return strings.Contains(folder, "/data/sample/") || strings.Contains(folder, "/data/secret/")
}

// isNumberedText is true of "1" and "1.txt".
func isNumberedText(base string) bool {
	return files.AllDigits(strings.TrimSuffix(files.FoldCase(base), ".txt"))
}

// outputFolderFor returns the name of the folder that holds the answers to a folder of inputs.
func outputFolderFor(folder string) (string, bool) {
	if strings.ContainsAny(folder, files.Digits) {
		return "", false
	}
	return inputToOutput(folder)
}

// inputToOutput turns "in", "input", "input_07" and similar names into the matching name for output.
func inputToOutput(name string) (string, bool) {
	word := files.FoldCase(strings.TrimRight(name, files.Digits+"_-. "))
	if !slices.Contains([]string{"in", "input", "inputs"}, word) {
		return "", false
	}
	return inCaseOf(name[:1], "o") + inCaseOf(name[1:2], "ut") + name[2:], true
}

// inCaseOf returns a lower-case word in upper case if the model is in upper case, and otherwise unchanged.
func inCaseOf(model, word string) string {
	if files.FoldCase(model) != model && strings.ToUpper(model) == model {
		return strings.ToUpper(word)
	}
	return word
}

// KattisNames returns the names of a test's files in a Kattis package. Test 1 is the sample.
func KattisNames(test int) (input, answer string) {
	// The leading zero keeps the order, because these judges sort tests by name.
	stem := fmt.Sprintf("data/secret/%02d", test)
	if test == 1 {
		stem = "data/sample/01"
	}
	return stem + ".in", stem + ".ans"
}
