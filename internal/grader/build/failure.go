package build

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// How much of a compiler's message is made, and how much is kept.
const (
	maxErrors     = 5
	maxLines      = 12
	maxLineLength = 200 // characters
	maxFailures   = 3   // files whose messages share those lines
)

// A Failure is why a contestant's files gave no program. It becomes the verdict CE.
// It holds only facts. Package grader puts them in words.
type Failure struct {
	Findings []Finding
	// NoSource means that no source was handed in, or that none could be read.
	NoSource bool
	// Location is that of the first error, or nil.
	Location *Location
}

// Error is for a broken toolchain, which fails on our own smallest program.
func (f *Failure) Error() string {
	var parts []string
	for _, finding := range f.Findings {
		if finding.Problem == CompilerLine {
			parts = append(parts, finding.Detail)
		} else {
			parts = append(parts, strings.TrimSpace(string(finding.Problem)+" "+finding.Detail))
		}
	}
	return strings.Join(parts, " / ")
}

// A Finding is one problem, with the files that have it.
type Finding struct {
	Problem Problem
	Detail  string
	Names   []string
}

// A Problem is a kind of Finding.
type Problem string

// The problems. The comments say what the Detail is, if there is one.
const (
	CompilerLine   Problem = "compiler" // a line of its messages, escaped
	NothingAtAll   Problem = "nothing"
	OnlyOtherFiles Problem = "only-other-files"
	Unreadable     Problem = "unreadable" // the cause
	BadName        Problem = "bad-name"   // the cause
	NotUTF8        Problem = "not-utf8"
	NoMainFunction Problem = "no-main-function"
	NoMainMethod   Problem = "no-main-method"
	NoInterpreter  Problem = "no-interpreter"
	CompilerEnded  Problem = "compiler-ended" // its status
	// The Detail of these is the limit that the compiler passed.
	TooSlow         Problem = "too-slow"
	TooSlowInAll    Problem = "too-slow-in-all"
	TooMuchMemory   Problem = "too-much-memory"
	TooManyMessages Problem = "too-many-messages"
	TooLargeFiles   Problem = "too-large-files"
)

// NewFailure returns a failure with one finding.
func NewFailure(problem Problem, detail string, names ...string) *Failure {
	return &Failure{Findings: []Finding{{problem, detail, names}}}
}

// A fileFailure is why one file did not build.
type fileFailure struct {
	notes    []*Failure // ours
	lines    []string   // the compiler's; escaped, and one more than maxLines at most
	size     int        // of the file
	location *Location
}

var mainFunction = lazyregexp.New(`\bmain\s*\(`)

// MentionsMain reports whether a source looks like a program, without asking a compiler.
func MentionsMain(source []byte) bool { return mainFunction().Match(source) }

// addFailure takes the saved name of a source, and the compilation that failed.
func (j *job) addFailure(source string, c compilation) {
	f := fileFailure{lines: linesOf(fromFirstError(c.output)), size: len(j.files[source])}
	f.location = j.asHandedIn(parseCompileError(c.output, j.files))
	if files.HasExtension(source, ".py") || MentionsMain(j.files[source]) {
		j.unbuilt = append(j.unbuilt, j.handedIn[source])
	}
	if !utf8.Valid(j.files[source]) {
		f.notes = append(f.notes, NewFailure(NotUTF8, "", j.handedIn[source]))
	}
	if c.note != nil {
		f.notes = append(f.notes, c.note)
	}
	if !slices.ContainsFunc(j.failures, func(other fileFailure) bool { return reflect.DeepEqual(other, f) }) {
		j.failures = append(j.failures, f)
	}
}

// addNote adds a failure that no compiler has reported.
func (j *job) addNote(note *Failure) { j.addFailure("", compilation{note: note}) }

func linesOf(messages string) (lines []string) {
	for line := range strings.Lines(messages) {
		line = strings.TrimRight(strings.ReplaceAll(line, "\t", " "), " \r\n")
		if line != "" && len(lines) <= maxLines {
			lines = append(lines, escape.Shorten(strings.TrimPrefix(line, "./"), maxLineLength))
		}
	}
	return lines
}

// joinFailures puts the largest files first, since a scrap is seldom the solution. It returns nil for none.
func joinFailures(failures []fileFailure) *Failure {
	if len(failures) == 0 {
		return nil
	}
	slices.SortStableFunc(failures, func(a, b fileFailure) int { return b.size - a.size })
	failures = failures[:min(len(failures), maxFailures)]
	share := maxLines / len(failures)
	joined := &Failure{Location: failures[0].location}
	for _, f := range failures {
		for _, note := range f.notes {
			joined.Findings = append(joined.Findings, note.Findings...)
		}
		lines := f.lines
		if room := share - len(f.notes); len(lines) > room {
			lines = append(lines[:room:room], "…")
		}
		for _, line := range lines {
			joined.Findings = append(joined.Findings, Finding{Problem: CompilerLine, Detail: line})
		}
	}
	return joined
}

// fromFirstError drops the start of a long chain of includes or templates, which would crowd out the error.
func fromFirstError(messages string) string {
	const context = 3 // lines
	before, _, found := strings.Cut(messages, "error: ")
	lines := strings.SplitAfter(before, "\n")
	if !found || len(lines) <= context+1 {
		return messages
	}
	return messages[len(strings.Join(lines[:len(lines)-context-1], "")):]
}

// passedLimit returns nil if a compiler was not stopped.
func passedLimit(ending runner.Ending) *Failure {
	switch ending {
	case runner.OverWall, runner.SlightlyOverCPU, runner.OverCPU:
		return NewFailure(TooSlow, compilerLimits.Time.String())
	case runner.OverMemory:
		return NewFailure(TooMuchMemory, fmt.Sprint(compilerLimits.Memory>>20, " MB"))
	case runner.OverOutput:
		return NewFailure(TooManyMessages, fmt.Sprint(runner.MaxMessages>>20, " MB"))
	case runner.OverFiles:
		return NewFailure(TooLargeFiles, fmt.Sprint(runner.MaxBuildFiles>>20, " MB"))
	}
	return nil
}
