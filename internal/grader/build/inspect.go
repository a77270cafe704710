package build

import (
	"context"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/grader/runner"
)

// An Inspection is what a further build and run show of a program's failure. It changes no verdict.
type Inspection struct {
	// Location is where the program fails, or nil.
	Location *Location
	// IsUndefined means that a sanitizer stopped the program.
	IsUndefined bool
	Warnings    []Location
}

// An Inspector looks into a failure on some input. It is told whether that was a crash.
// It finds nothing if the machine or the toolchain lacks what it needs.
type Inspector func(ctx context.Context, input string, isCrash bool) Inspection

// byTraceback is for a language whose runtime says where a program has crashed.
func (j *job) byTraceback(parse func(output string) *Location) func(runner.Command) Inspector {
	return func(command runner.Command) Inspector {
		return func(ctx context.Context, input string, isCrash bool) Inspection {
			if !isCrash {
				return Inspection{}
			}
			output := j.outputOnFailure(ctx, command, j.options.Limits, input)
			return Inspection{Location: j.asHandedIn(parse(output))}
		}
	}
}

var sanitizerFlags = []string{"-O1", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"}

// A leak, or delete for delete[], spoils no answer.
var sanitizerOptions = []string{
	"ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:handle_abort=1",
	"UBSAN_OPTIONS=print_stacktrace=1",
}

// bySanitizers builds a program in C or C++ again, with warnings and sanitizers.
func (j *job) bySanitizers(linker *tool, units []unit) Inspector {
	return func(ctx context.Context, input string, isCrash bool) Inspection {
		// The sanitizer does not guard common symbols, but old C that defines a global twice needs them.
		program, messages := j.sanitize(ctx, linker, units, "-fno-common")
		if program == "" && len(units) > 1 {
			program, messages = j.sanitize(ctx, linker, units, "-fcommon")
		}
		var found Inspection
		for _, warning := range parseWarnings(messages, j.files) {
			found.Warnings = append(found.Warnings, *j.asHandedIn(&warning))
		}
		if program == "" {
			return found
		}
		root := j.sandbox.PathOf(j.dir)
		command := j.sandbox.Program(
			[]string{filepath.Join(root, program)},
			j.states[linker].toolchain.needs,
			j.dir,
		)
		command.Env = append(command.Env, sanitizerOptions...)
		limits := j.options.Limits
		limits.Memory = 3*limits.Memory + 256<<20 // for the sanitizer's own
		report := j.outputOnFailure(ctx, command, limits, input)
		location, isUndefined := parseSanitizer(report, j.files, isCrash)
		found.Location = j.asHandedIn(location)
		found.IsUndefined = isUndefined
		return found
	}
}

// sanitize returns the program, or "" if it could not be built, and the compiler's messages.
func (j *job) sanitize(
	ctx context.Context, linker *tool, units []unit, commonFlag string,
) (program, messages string) {
	var objects []string
	for i, u := range units {
		t := j.states[u.tool].toolchain
		objects = append(objects, path.Join(output, fmt.Sprint("sanitized", i, ".o")))
		flags := slices.Concat(u.flags(t), warningFlags(t), sanitizerFlags, []string{commonFlag})
		c, err := j.compile(ctx, t, slices.Concat(flags, j.inputFlags(u), []string{"-c", "-o", objects[i]})...)
		messages += c.output
		if err != nil || c.failed {
			return "", messages
		}
	}
	program = executable("-sanitized")
	args := slices.Concat(sanitizerFlags, objects, []string{"-lm", "-o", program})
	if runtime.GOOS == "linux" {
		// Before gcc 13.2.1, the sanitizer otherwise fails at random under Ubuntu's kernels.
		args = append(args, "-no-pie")
	}
	if c, err := j.compile(ctx, j.states[linker].toolchain, args...); err != nil || c.failed {
		return "", messages
	}
	return program, messages
}

// outputOnFailure runs a program, and returns the end of both its streams if it fails.
func (j *job) outputOnFailure(
	ctx context.Context, command runner.Command, limits runner.Limits, input string,
) string {
	var end runner.Tail
	command.MergeStderr = true
	lease := j.runner.Wait()
	defer lease.End()
	outcome, err := lease.Do(ctx, runner.Run{
		Command:   command,
		Limits:    limits,
		MaxOutput: runner.MaxMessages,
		Input:     func() io.Reader { return strings.NewReader(input) },
		InputSize: int64(len(input)),
		Output:    func(output io.Reader) { _, _ = io.Copy(&end, output) },
	})
	if err != nil || outcome.Ending == runner.Finished {
		return ""
	}
	return strings.ReplaceAll(string(end), j.sandbox.PathOf(j.dir)+string(filepath.Separator), "./")
}

// asHandedIn gives a location, or nil, the name that its file has in the submission.
func (j *job) asHandedIn(l *Location) *Location {
	if l != nil {
		l.File = j.handedIn[l.File]
	}
	return l
}
