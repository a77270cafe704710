package build

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// A Location is a line of a contestant's file, and what a tool said of it.
type Location struct {
	File    string
	Line    int
	Message string // escaped
}

// locate returns nil unless the place is in one of the files.
func locate(files Files, file, line, message string) *Location {
	file = path.Clean(file)
	number, _ := strconv.Atoi(line)
	if !files.has(file) || number < 1 {
		return nil
	}
	return &Location{
		File:    file,
		Line:    number,
		Message: escape.Shorten(strings.TrimSpace(message), maxLineLength),
	}
}

var (
	compileError = lazyregexp.New(`(?m)^(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)`)
	// Python names a syntax error after its place, and a wrong indentation before it.
	pythonSyntaxError = lazyregexp.New(`(?m)^(?:Sorry: )?(\w+Error: .*?)(?: \((.+), line (\d+)\))?$`)
)

// parseCompileError finds the first error that is in one of the contestant's files.
func parseCompileError(output string, files Files) *Location {
	for _, match := range compileError().FindAllStringSubmatch(output, -1) {
		if l := locate(files, match[1], match[2], match[3]); l != nil {
			return l
		}
	}
	match := pythonSyntaxError().FindStringSubmatch(output)
	if match == nil {
		return nil
	}
	if frame := pythonFrame().FindStringSubmatch(output); frame != nil {
		return locate(files, frame[1], frame[2], match[1])
	}
	for _, name := range files.names() {
		if path.Base(name) == match[2] {
			return locate(files, name, match[3], match[1])
		}
	}
	return nil
}

var pythonFrame = lazyregexp.New(`(?m)^  File "(.+)", line (\d+)`)

// parsePython finds the innermost frame that is the contestant's, in the last traceback.
func parsePython(output string, files Files) *Location {
	start := strings.LastIndex(output, "Traceback (most recent call last):")
	if start < 0 {
		return nil
	}
	for _, frame := range slices.Backward(pythonFrame().FindAllStringSubmatch(output[start:], -1)) {
		if l := locate(files, frame[1], frame[2], runner.ErrorLine(output[start:])); l != nil {
			return l
		}
	}
	return nil
}

var (
	javaException = lazyregexp.New(`Exception in thread ".*?" (.*)`)
	// The driver names each source by its index.
	javaFrame = lazyregexp.New(`(?m)^\s+at .*\(Main\$(\d+)\.java:(\d+)\)`)
)

func parseJava(output string, files Files, sources []string) *Location {
	start := javaException().FindStringSubmatchIndex(output)
	if start == nil {
		return nil
	}
	frame := javaFrame().FindStringSubmatch(output[start[1]:])
	if frame == nil {
		return nil
	}
	if index, err := strconv.Atoi(frame[1]); err == nil && index < len(sources) {
		return locate(files, sources[index], frame[2], output[start[2]:start[3]])
	}
	return nil
}

var (
	sanitizerError = lazyregexp.New(`: runtime error: (.*)|ERROR: AddressSanitizer: (?:attempting )?([\w-]+)`)
	// This is the place before a runtime error, or at the end of a frame.
	sanitizerPlace = lazyregexp.New(`(?m)^(.{0,1000}?):(\d+)(?::\d+)?(?:: runtime error: |\r?$)`)
)

// parseSanitizer finds the innermost place that is the contestant's, in the first report.
func parseSanitizer(output string, files Files, isCrash bool) (_ *Location, isUndefined bool) {
	match := sanitizerError().FindStringSubmatch(output)
	if match == nil {
		return nil, false
	}
	message := match[1] + match[2]
	switch kind := match[2]; {
	case kind == "stack-overflow" && !isCrash, kind == "failed", kind == "allocator", kind == "out-of-memory":
		return nil, false // The sanitizer itself needs more room.
	case kind == "ABRT" || kind == "requested":
		message = "abort"
	case kind == "free":
		message = "bad-free"
		isUndefined = true
	default:
		isUndefined = true
	}
	before, _, _ := strings.Cut(output, match[0])
	start := strings.LastIndexByte(before, '\n') + 1
	report, _, _ := strings.Cut(output[start:], "\n\n") // The further stacks say where memory was allocated.
	for _, place := range sanitizerPlace().FindAllStringSubmatch(report, -1) {
		// A function's name or a prompt comes first, and a file's name may have spaces.
		for i := range place[1] {
			isStart := i == 0 || place[1][i-1] == ' ' || strings.HasPrefix(place[1][i:], "./") && place[1][i-1] != '.'
			if l := locate(files, place[1][i:], place[2], message); l != nil && isStart {
				return l, isUndefined
			}
		}
	}
	return nil, isUndefined
}

// usefulWarnings are those that often explain a wrong answer, by their names in gcc and clang.
var usefulWarnings = []string{
	"return-type", "uninitialized", "maybe-uninitialized", "sometimes-uninitialized", "format", "array-bounds",
	"aggressive-loop-optimizations", "parentheses", "empty-body", "misleading-indentation", "div-by-zero",
	"sequence-point", "unsequenced", "unused-value", "unused-comparison", "sizeof-array-argument",
}

func warningFlags(t toolchain) []string {
	flags := []string{"-Wall", "-Wempty-body", "-fdiagnostics-color=never"}
	if t.isClang {
		flags = append(flags, "-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
			"-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=return-mismatch")
	}
	return flags
}

var compilerWarning = lazyregexp.New(`(?m)^(.+?):(\d+):\d+: warning: (.*) \[-W([\w-]+)=?\]\r?$`)

func parseWarnings(messages string, files Files) (warnings []Location) {
	const maxWarnings = 5
	for _, match := range compilerWarning().FindAllStringSubmatch(messages, -1) {
		l := locate(files, match[1], match[2], match[3])
		isUseful := l != nil && slices.Contains(usefulWarnings, match[4])
		if isUseful && len(warnings) < maxWarnings && !slices.Contains(warnings, *l) {
			warnings = append(warnings, *l)
		}
	}
	return warnings
}
