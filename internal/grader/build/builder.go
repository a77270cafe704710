package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader/runner"
)

// MaxPrograms is how many of one contestant's programs are graded.
const MaxPrograms = 30

// A Builder is safe for concurrent use. Its programs work until it is closed.
type Builder struct {
	options   Options
	runner    *runner.Runner
	sandbox   *runner.Sandbox
	workspace string
	states    map[*tool]*toolState
	header    precompiledHeader
}

// A toolState is what has been found out about a toolchain, each thing once.
type toolState struct {
	finding, trying sync.Once
	toolchain       toolchain
	missing, broken error
}

// Options say how to build.
type Options struct {
	// Limits are those that the programs will run under.
	Limits    runner.Limits
	NoSandbox bool
	// Secrets are paths that no compiler or program may read, wherever they are.
	Secrets []string
	// Legacy is the encoding of Java sources that are not UTF-8. It may be nil.
	Legacy encoding.Encoding
}

// New returns a builder, or an error if the sandbox cannot be had. The caller must Close it.
func New(ctx context.Context, on *runner.Runner, options Options) (*Builder, error) {
	b := &Builder{options: options, runner: on, states: map[*tool]*toolState{}}
	for _, t := range tools {
		b.states[t] = new(toolState)
	}
	temporary, _ := filepath.Abs(os.TempDir())
	var err error
	if b.workspace, err = os.MkdirTemp(temporary, "candy-"); err != nil {
		return nil, safefile.ExplainTemp(err)
	}
	if options.NoSandbox {
		b.sandbox = runner.NoSandbox(b.workspace)
	} else if b.sandbox, err = runner.OpenSandbox(ctx, on, b.workspace, options.Secrets); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Close removes all that was built.
func (b *Builder) Close() { _ = os.RemoveAll(b.workspace) }

// A Program can be run.
type Program struct {
	// Source is the file at which the program starts, by its name in the submission. It may be empty.
	Source  string
	Command runner.Command
	// Files are the sources and headers that it may use, by such names. Toolchain says what built it.
	Files     Files
	Toolchain string
	// NeedsWindows means that it was built with stand-ins for what only compilers on Windows have.
	NeedsWindows bool
	// Inspect may be nil.
	Inspect Inspector
	// WithFiles also gives the program its input and takes its output through the
	// files that its source names. It has no Args if the source names none.
	WithFiles runner.Command
	// IsJava means that the program runs in a JVM of ours, whose exit OutOfHeap can read.
	IsJava bool
	// CheckSetup fails if even a right program could not run in this one's place. It may be nil.
	CheckSetup func(ctx context.Context) error
}

// A Result is all that came of one contestant's files. It has a program, a Failure or an Err.
type Result struct {
	// Programs are in the natural order of their sources, and then those that need Windows.
	Programs []Program
	// Failure tells of the files that did not build through the contestant's fault.
	Failure *Failure
	// Err is why some files could not be built here, which is not the contestant's fault.
	Err error
	// Unbuilt names the sources that look like programs, and that did not build in any way.
	Unbuilt []string
	// Files are all the sources and headers, as a Program has its own.
	Files Files
}

// ResultOf returns the result of a build that could not begin.
func ResultOf(err error) Result {
	if failure, isContestants := errors.AsType[*Failure](err); isContestants {
		return Result{Failure: failure}
	}
	return Result{Err: err}
}

// Build builds every program in some files. The others are the names of what else was handed in.
func (b *Builder) Build(ctx context.Context, files Files, others []string) Result {
	if !slices.ContainsFunc(files.names(), IsSource) {
		failure := noSource(slices.Concat(files.names(), others))
		failure.NoSource = true
		return ResultOf(failure)
	}
	j := b.run(ctx, files, false)
	result := Result{Programs: j.programs, Failure: joinFailures(j.failures), Err: j.err}
	if result.Failure != nil {
		// Nobody gets CE from a compiler that can build nothing.
		for _, t := range j.tools {
			result.Err = cmp.Or(result.Err, b.checkTool(ctx, t))
		}
	}
	result.Programs = append(result.Programs, b.windowsPrograms(ctx, files, j)...)
	result.Unbuilt = slices.DeleteFunc(j.unbuilt, func(source string) bool {
		return slices.ContainsFunc(result.Programs, func(p Program) bool { return p.Source == source })
	})
	if len(result.Programs) > MaxPrograms {
		result.Programs = result.Programs[:MaxPrograms]
		result.Err = fmt.Errorf("the submission is past a limit of ours: more than %d programs", MaxPrograms)
	}
	result.Files = j.filesOf(j.files.names())
	return result
}

func noSource(handedIn []string) *Failure {
	if len(handedIn) == 0 {
		return NewFailure(NothingAtAll, "")
	}
	return NewFailure(OnlyOtherFiles, "", handedIn...)
}

func (b *Builder) toolchain(ctx context.Context, t *tool) (toolchain, error) {
	state := b.states[t]
	state.finding.Do(func() { state.toolchain, state.missing = t.find(ctx, b) })
	if state.missing != nil {
		return toolchain{}, fmt.Errorf("%s cannot be built: %w", t.name, state.missing)
	}
	return state.toolchain, nil
}

// checkTool builds and runs the smallest program, once.
func (b *Builder) checkTool(ctx context.Context, t *tool) error {
	state := b.states[t]
	state.trying.Do(func() {
		if err := b.trySmallest(ctx, t); err != nil {
			state.broken = fmt.Errorf("%s cannot be graded: %s fails even on an empty program: %w",
				t.name, state.toolchain.command[0], err)
		}
	})
	return state.broken
}

func (b *Builder) trySmallest(ctx context.Context, t *tool) error {
	j := b.run(ctx, Files{t.smallestName: []byte(t.smallest)}, false)
	switch {
	case j.err != nil:
		return j.err
	case len(j.programs) == 0:
		return joinFailures(j.failures)
	}
	_, err := b.runner.Output(ctx, j.programs[0].Command, compilerLimits)
	return err
}
