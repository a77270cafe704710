package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/judgefile"
)

var compilerLimits = runner.Limits{Time: 20 * time.Second, Memory: 1 << 30}

// compilerBudget bounds the time of all the compilations for one contestant.
const compilerBudget = 2 * time.Minute

// output is the folder for a compiler's products. No contestant's folder has a name that starts with a dot.
const output = ".out"

// A job is the build of one contestant's files, in a folder of its own.
type job struct {
	*Builder
	dir         string
	files       Files             // as UTF-8 if they had a byte order mark, by their saved names
	handedIn    map[string]string // each file's name in the submission
	copies      map[string]bool
	asOnWindows bool

	programs []Program
	failures []fileFailure
	unbuilt  []string // as in Result
	err      error    // the first of the machine's
	tools    []*tool  // that were used
	spent    time.Duration
}

func (b *Builder) newJob(asOnWindows bool) *job {
	return &job{Builder: b, files: Files{}, handedIn: map[string]string{}, asOnWindows: asOnWindows}
}

// run builds some files, at least one of which is a source.
func (b *Builder) run(ctx context.Context, sources Files, asOnWindows bool) *job {
	j := b.newJob(asOnWindows)
	if j.err = j.save(sources); j.err != nil {
		return j
	}
	j.copies = j.files.copies()
	j.err = j.buildAll(ctx)
	if len(j.failures) > 0 {
		const compilerNeeds = 8 << 20 // bytes, which is more than any ordinary program's files
		j.err = cmp.Or(j.err, runner.Folder{Path: b.workspace}.CheckSpace(compilerNeeds))
	}
	if len(j.programs) == 0 {
		_ = os.RemoveAll(j.dir)
	}
	slices.SortStableFunc(j.programs, func(a, b Program) int { return files.CompareNames(a.Source, b.Source) })
	return j
}

// save makes the job's folder, and writes the files there.
func (j *job) save(files Files) (err error) {
	if j.dir, err = os.MkdirTemp(j.workspace, "build-"); err != nil {
		return safefile.ExplainTemp(errors.Unwrap(err))
	}
	root, err := os.OpenRoot(j.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, original := range files.names() {
		text, _ := judgefile.AppendText(nil, files[original])
		// Compilers of C pass over such bytes, and Python has its own way to name an encoding.
		if j.options.Legacy != nil && !utf8.Valid(text) && isJava(original) {
			text, _ = j.options.Legacy.NewDecoder().Bytes(text)
		}
		name := j.files.Add(savedName(original), text)
		j.handedIn[name] = original
		if j.asOnWindows {
			text = withIntMain(text)
		}
		err := save(root, name, text)
		if failure, isName := errors.AsType[*Failure](err); isName {
			j.addNote(failure)
			delete(j.files, name)
		} else if err != nil {
			return err
		}
	}
	if j.asOnWindows {
		for name, header := range windowsHeaders {
			if err := save(root, path.Join(windowsFolder, name), []byte(header)); err != nil {
				return err
			}
		}
	}
	return safefile.ExplainTemp(root.Mkdir(output, 0o777))
}

func isJava(name string) bool { return files.HasExtension(WithoutTxt(name), ".java") }

func savedName(name string) string {
	name = WithoutTxt(name)
	const py = ".py" // Python knows only this letter case.
	if files.HasSuffix(name, py) {
		return name[:len(name)-len(py)] + py
	}
	return name
}

// use returns a toolchain for this job.
func (j *job) use(ctx context.Context, t *tool) (toolchain, error) {
	chain, err := j.toolchain(ctx, t)
	if err == nil && !slices.Contains(j.tools, t) {
		j.tools = append(j.tools, t)
	}
	return chain, err
}

// A compilation is one run of a compiler.
type compilation struct {
	output  string
	failed  bool
	stopped bool     // at a limit, so that another try would be stopped too
	note    *Failure // says why it failed, if its output does not
}

// compile runs a toolchain's command with further arguments, in the job's folder. An error is the machine's.
func (j *job) compile(ctx context.Context, t toolchain, args ...string) (compilation, error) {
	if j.spent > compilerBudget {
		note := NewFailure(TooSlowInAll, compilerBudget.String())
		return compilation{failed: true, stopped: true, note: note}, nil
	}
	command := j.sandbox.Compiler(slices.Concat(t.command, args), t.needs, j.dir)
	outcome, messages, err := j.runner.Tool(ctx, command, compilerLimits)
	if err != nil {
		return compilation{}, fmt.Errorf("%s %w", t.command[0], err)
	}
	j.spent += outcome.CPU
	c := compilation{output: strings.ReplaceAll(messages, j.dir, "."), failed: outcome.Ending != runner.Finished}
	switch c.note = passedLimit(outcome.Ending); {
	case outcome.Ending == runner.Failed && outcome.Doubtful:
		return compilation{}, fmt.Errorf("%s was killed, so the machine may be short of memory", t.command[0])
	case c.note != nil:
		c.stopped = true
	case c.failed && strings.TrimSpace(c.output) == "":
		c.note = NewFailure(CompilerEnded, outcome.Status)
	}
	if outcome.Ending == runner.OverWall {
		j.spent += compilerLimits.Wall()
	}
	return c, nil
}

// An entryPoint is a program that a language has built.
type entryPoint struct {
	tool     *tool
	source   string   // the saved file at which it starts
	uses     []string // the saved sources that it may run
	args     []string
	standard string // of C or C++
	// inspector takes the program's command.
	inspector func(runner.Command) Inspector
}

func (j *job) addProgram(e entryPoint) {
	needs := j.states[e.tool].toolchain.needs
	p := Program{
		Source:       j.handedIn[e.source],
		Command:      j.sandbox.Program(e.args, needs, j.dir),
		IsJava:       e.tool == javaTool,
		CheckSetup:   func(ctx context.Context) error { return j.checkTool(ctx, e.tool) },
		Files:        j.filesOf(e.uses),
		Toolchain:    strings.TrimSpace(j.states[e.tool].toolchain.version + " " + e.standard),
		NeedsWindows: j.asOnWindows,
	}
	p.Inspect = e.inspector(p.Command)
	if names := j.namedFiles(e.uses); len(names) > 0 {
		p.WithFiles = j.sandbox.Program(withFiles(e.args, names), needs, j.dir)
	}
	j.programs = append(j.programs, p)
}

// filesOf returns some sources and the headers, by their names in the submission.
func (j *job) filesOf(sources []string) Files {
	used := Files{}
	for name, content := range j.files {
		if slices.Contains(sources, name) || !IsSource(name) {
			used[j.handedIn[name]] = content
		}
	}
	return used
}
