package build

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A driver is a short program of ours in a contestant's language, which asks that language's own compiler
// where the programs are. It takes the sources' paths, and prints a line for each finding:
//
//	program INDEX [PART]   a program starts in the source with that index
//	error INDEX TEXT       the text is one line of the reason why that source does not build

// drive runs a driver on some sources, and adds what it found. start says how to start one of the programs.
func (j *job) drive(
	ctx context.Context, t toolchain, args, sources []string, start func(source, part string) entryPoint,
) error {
	c, err := j.compile(ctx, t, slices.Concat(args, asPaths(sources))...)
	if err != nil {
		return err
	}
	programs, messages := parseFindings(c.output, len(sources))
	for i, source := range sources {
		if j.copies[source] {
			continue
		}
		for _, part := range programs[i] {
			e := start(source, part)
			e.source = source
			e.uses = sources
			j.addProgram(e)
		}
		if messages[i] != "" {
			j.addFailure(source, compilation{output: messages[i]})
		}
	}
	if c.failed {
		j.addFailure(sources[0], c)
	}
	return nil
}

// parseFindings returns the programs and the message of each source. It passes over any other line.
func parseFindings(text string, sources int) (programs [][]string, messages []string) {
	programs = make([][]string, sources)
	messages = make([]string, sources)
	for line := range strings.Lines(text) {
		kind, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		number, rest, _ := strings.Cut(rest, " ")
		index, err := strconv.Atoi(number)
		switch {
		case err != nil || index < 0 || index >= sources:
		case kind == "program":
			programs[index] = append(programs[index], rest)
		case kind == "error":
			messages[index] += rest + "\n"
		}
	}
	return programs, messages
}
