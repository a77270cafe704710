package suite

import (
	"errors"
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
	outputs := map[string][]*File{}
	for name, file := range files {
		if !bystander(name) {
			for _, tail := range tails(strings.TrimSuffix(name, ".gz")) {
				outputs[tail] = append(outputs[tail], file)
			}
		}
	}
	wanted, claims := make([][]string, len(s.Tests)), map[string]int{}
	for i, test := range s.Tests {
		wanted[i] = outputTails(test.Input)
		for _, tail := range wanted[i] {
			claims[tail]++
		}
	}
	for i, test := range s.Tests {
		s.Tests[i].Answer = nil
		for _, tail := range wanted[i] {
			if found := outputs[tail]; claims[tail] == 1 && len(found) == 1 && found[0].Name != test.Input.Name {
				s.Tests[i].Answer = found[0]
				break
			}
		}
	}
	return nil
}

// outputTails lists how the path of the output for an input may end, the likeliest first.
func outputTails(input *File) (all []string) {
	name := filepath.ToSlash(input.Name)
	stem := strings.TrimSuffix(name, path.Ext(name))
	names, known := answerNames("", name)
	if known && path.Ext(name) != "" && hasSuffix(names[0], ".ans") {
		slices.Reverse(names)
	}
	for _, name := range append(names, stem+".out", name+".out", stem+".txt") {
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
