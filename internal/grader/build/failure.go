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
type Failure struct {
	// Detail is one or more lines, each of them escaped. Chinese is the same, with our own sentences translated.
	Detail, Chinese string
	// NoSource means that no source was handed in, or that none could be read.
	NoSource bool
	// Location is that of the first error, or nil.
	Location *Location
}

func (f *Failure) Error() string { return f.Detail }

// NewFailure cuts a reason short, and makes it safe to show.
func NewFailure(english, chinese string) *Failure {
	const maxReason = 1000 // characters
	return &Failure{Detail: escape.Shorten(english, maxReason), Chinese: escape.Shorten(chinese, maxReason)}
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
		name := j.handedIn[source]
		f.notes = append(f.notes, NewFailure(
			name+" is not UTF-8; if a name in it is the cause, save it as UTF-8",
			name+" 不是 UTF-8 编码；如果是其中的名称导致了错误，请另存为 UTF-8"))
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
	var english, chinese []string
	for _, f := range failures {
		for _, note := range f.notes {
			english = append(english, note.Detail)
			chinese = append(chinese, note.Chinese)
		}
		lines := f.lines
		if room := share - len(f.notes); len(lines) > room {
			lines = append(lines[:room:room], "…")
		}
		english = append(english, lines...)
		chinese = append(chinese, lines...)
	}
	return &Failure{
		Detail:   strings.Join(english, "\n"),
		Chinese:  strings.Join(chinese, "\n"),
		Location: failures[0].location,
	}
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
	stopped := func(amount any, english, chinese string) *Failure {
		return NewFailure(
			fmt.Sprint("the compiler was stopped: it needs more than ", amount, english),
			fmt.Sprint("编译器被中止：它需要超过 ", amount, chinese))
	}
	switch ending {
	case runner.OverWall, runner.SlightlyOverCPU, runner.OverCPU:
		return stopped(compilerLimits.Time, "", " 的时间")
	case runner.OverMemory:
		return stopped(compilerLimits.Memory>>20, " MB of memory", " MB 的内存")
	case runner.OverOutput:
		return stopped(runner.MaxMessages>>20, " MB for its messages", " MB 来输出信息")
	case runner.OverFiles:
		return stopped(runner.MaxBuildFiles>>20, " MB of files", " MB 的文件")
	}
	return nil
}
