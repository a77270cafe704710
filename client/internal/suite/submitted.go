package suite

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrOneOutput is Submit's refusal of a single file for several tests.
var ErrOneOutput = errors.New("one output file needs exactly one test; for more, give a folder of outputs")

// Submit replaces each test's Answer with the output for it at root, or with nil.
//
// Outputs are named as answers are. Their folders need agree with the tests'
// only as far as it takes to tell tests apart.
func (s *Suite) Submit(root string) error {
	for _, test := range s.Tests {
		if test.Answer != nil {
			s.paths = append(s.paths, test.Answer.path) // Holds still protects it.
		}
	}
	files, single, err := s.list(root)
	switch {
	case err != nil:
		return named(root, err)
	case single != nil && len(s.Tests) != 1:
		return ErrOneOutput
	case single != nil:
		s.Tests[0].Answer = single
		return nil
	}
	s.match(s.withoutOwn(files))
	return nil
}

// withoutOwn drops the tests' own files, since the outputs' folder may hold the tests' too.
// An .out right in that folder stays: it was pointed at.
func (s *Suite) withoutOwn(files tree) tree {
	place := func(f *File) string {
		abs, _ := filepath.Abs(f.Name)
		return abs
	}
	isAnswer := map[string]bool{}
	for _, test := range s.Tests {
		if isAnswer[place(test.Input)] = false; test.Answer != nil {
			isAnswer[place(test.Answer)] = true
		}
	}
	maps.DeleteFunc(files, func(name string, file *File) bool {
		answer, own := isAnswer[place(file)]
		return bystander(name) || own && (!answer || strings.Contains(name, "/") || hasSuffix(name, ".ans"))
	})
	return files
}

func (s *Suite) match(files tree) {
	outputs := map[string][]string{}
	for name := range files {
		for _, tail := range tails(strings.TrimSuffix(name, ".gz")) {
			outputs[tail] = append(outputs[tail], name)
		}
	}
	wanted, claims, groups := make([][]string, len(s.Tests)), map[string]int{}, map[string]bool{}
	for i, test := range s.Tests {
		wanted[i], groups[folderName(test.Input.Name)] = outputTails(test.Input), true
		for _, tail := range wanted[i] {
			claims[tail]++
		}
	}
	for i, test := range s.Tests {
		s.Tests[i].Answer = nil
		for _, tail := range wanted[i] {
			if claims[tail] != 1 || len(outputs[tail]) != 1 {
				continue
			}
			// sample/2.out is not for secret/2.in, even if there is no sample/2.in.
			name := outputs[tail][0]
			if group := folderName(name); group == "." || !groups[group] || group == folderName(test.Input.Name) {
				s.Tests[i].Answer = files[name]
				break
			}
		}
	}
}

func folderName(name string) string { return fold(path.Base(path.Dir(filepath.ToSlash(name)))) }

// outputTails lists how the path of the output for an input may end, the likeliest first.
func outputTails(input *File) (all []string) {
	name := filepath.ToSlash(input.Name)
	stem := strings.TrimSuffix(name, path.Ext(name))
	names, known := answerNames("", name)
	if known && path.Ext(name) != "" && hasSuffix(names[0], ".ans") {
		slices.Reverse(names)
	}
	if names = append(names, stem+".out", name+".out"); !hasSuffix(name, ".txt") {
		names = append(names, stem+".txt")
	}
	for _, name := range names {
		for _, tail := range tails(name) {
			if !slices.Contains(all, tail) {
				all = append(all, tail)
			}
		}
	}
	return all
}

// tails returns a path, then the same without its first folder, and so on.
func tails(name string) []string {
	all := []string{fold(name)}
	for i, c := range []byte(name) {
		if c == '/' {
			all = append(all, all[0][i+1:])
		}
	}
	return all
}
