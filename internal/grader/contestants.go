package grader

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/roster"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/grader/submission"
	"github.com/candyring/candyring/internal/testset"
)

// A Selection says what is graded: sources, programs, a class's outputs or single sets of outputs.
// With none of those, the tests' own answers are.
type Selection struct {
	Sources, ClassOutputs, Submitted []string // paths
	Programs                         []submission.Program
	// ProgramsDir is where the Programs are from. It is empty for commands, which have no sandbox.
	ProgramsDir string
	// Reading says how to read a class's download.
	Reading submission.Options

	Limits    runner.Limits
	Jobs      int
	NoSandbox bool
}

// HasPrograms reports whether anything will be run.
func (s Selection) HasPrograms() bool { return s.Sources != nil || s.Programs != nil }

// IsTestData reports whether the tests' own answers are graded.
func (s Selection) IsTestData() bool {
	return !s.HasPrograms() && s.ClassOutputs == nil && s.Submitted == nil
}

// Contestants are a Selection whose files have been found.
type Contestants struct {
	Selection
	tests   *testset.Set
	outputs []*testset.Outputs
	class   *submission.Class
}

// Open finds the contestants' files. The caller must Close them.
func (s Selection) Open(ctx context.Context, con *console.Console, tests *testset.Set) (*Contestants, error) {
	c := &Contestants{Selection: s, tests: tests}
	if s.ClassOutputs != nil {
		s.Reading.Outputs = testset.NewMatcher(tests.Tests)
	}
	if paths := slices.Concat(s.Sources, s.ClassOutputs); paths != nil {
		class, err := submission.FromDownloads(ctx, paths, s.Reading)
		if err != nil {
			return nil, err
		}
		for _, message := range class.Messages {
			con.Print(message)
		}
		c.class = class
	}
	for _, path := range s.Submitted {
		outputs, err := testset.FindOutputs(ctx, path, tests.Tests, s.Reading.NameEncoding)
		if err != nil {
			c.Close()
			return nil, err
		}
		if outputs.AreSeveral {
			con.Print("note: " + path + " seems to hold several contestants; for a class, use --class-outputs")
		}
		c.outputs = append(c.outputs, outputs)
	}
	return c, nil
}

// Close frees the archives that were opened.
func (c *Contestants) Close() {
	for _, outputs := range c.outputs {
		outputs.Close()
	}
	if c.class != nil {
		c.class.Close()
	}
}

// Len returns how many contestants there are.
func (c *Contestants) Len() int {
	if c.class != nil {
		return len(c.class.Submissions)
	}
	return max(1, len(c.outputs)+len(c.Programs))
}

// Contains reports whether a file is one of the contestants', under any name.
func (c *Contestants) Contains(file fs.FileInfo) bool {
	switch {
	case c.outputs != nil:
		return slices.ContainsFunc(c.outputs, func(o *testset.Outputs) bool { return o.Contains(file) })
	case c.class != nil:
		return c.class.Contains(file)
	}
	return slices.ContainsFunc(c.Programs, func(p submission.Program) bool { return p.Uses(file) })
}

// Owners returns the roster's rows for each contestant, in the order of the gradebook.
func (c *Contestants) Owners() (owners [][]*roster.Student, _ error) {
	if c.class != nil {
		for _, s := range c.class.Submissions {
			owners = append(owners, s.Owners)
		}
		return owners, nil
	}
	var people []roster.Person
	for _, outputs := range c.outputs {
		people = append(people, submission.PersonNamed(filepath.Base(outputs.Path), files.IsFolder(outputs.Path)))
	}
	for _, program := range c.Programs {
		people = append(people, submission.PersonNamed(strings.TrimSuffix(program.Name, ".exe"), true))
	}
	r := c.Reading.Roster
	if err := r.ChooseColumns(people); err != nil {
		return nil, err
	}
	for _, p := range people {
		match := r.Find(p)
		if err := match.CheckRepeats(); err != nil {
			return nil, err
		}
		owners = append(owners, match.Owners)
	}
	return owners, nil
}

// Grade judges some contestants. If ctx ends, the gradebook may hold those who were finished.
func (g *Grader) Grade(ctx context.Context, c *Contestants) (*Gradebook, error) {
	switch {
	case c.HasPrograms():
		return g.buildAndRun(ctx, c)
	case c.outputs != nil:
		return g.gradeSubmitted(ctx, c.outputs)
	case c.class != nil:
		return g.gradeClassOutputs(ctx, c.class.Submissions)
	}
	return g.gradeAnswers(ctx)
}

func (g *Grader) buildAndRun(ctx context.Context, c *Contestants) (_ *Gradebook, err error) {
	on := runner.New(c.Jobs)
	var builder *build.Builder
	defer func() {
		on.Close()
		if builder != nil {
			builder.Close()
		}
	}()
	if c.class != nil || c.ProgramsDir != "" && !c.NoSandbox {
		options := build.Options{Limits: c.Limits, NoSandbox: c.NoSandbox, Legacy: c.Reading.NameEncoding}
		options.Secrets = c.tests.Places()
		if c.ProgramsDir != "" {
			options.Secrets = append(options.Secrets, c.ProgramsDir)
		}
		if builder, err = NewBuilder(ctx, on, c.Sources, options); err != nil {
			return nil, err
		}
	}
	var entries []Entry
	if c.class != nil {
		if entries, err = Build(ctx, g.Console, builder, c.class.Submissions, c.Jobs); err != nil {
			return nil, err
		}
	}
	for _, p := range c.Programs {
		entry := Entry{Name: p.Name}
		entry.Programs = []build.Program{{Command: runner.Command{Args: p.Args}}}
		if builder != nil {
			entry.Result = builder.Executable(ctx, p.Args[0])
		}
		entries = append(entries, entry)
	}
	noteCaveats(g.Console, c.Limits)
	return g.gradePrograms(ctx, entries, on, c.Limits)
}

func noteCaveats(con *console.Console, limits runner.Limits) {
	for _, caveat := range limits.Caveats() {
		con.Print("note: " + caveat)
	}
}

// NewBuilder adds the sources and the user's own folders to what the sandbox hides.
func NewBuilder(
	ctx context.Context, on *runner.Runner, sources []string, o build.Options,
) (*build.Builder, error) {
	home, _ := os.UserHomeDir()
	o.Secrets = slices.Concat(o.Secrets, sources, []string{".", home})
	for _, path := range sources {
		o.Secrets = append(o.Secrets, filepath.Dir(path)) // Other contestants' files may lie beside it.
	}
	return build.New(ctx, on, o)
}

// Build builds each submission once, with up to jobs at a time. It returns an entry for every one of them.
func Build(
	ctx context.Context, con *console.Console, builder *build.Builder,
	submissions []*submission.Submission, jobs int,
) ([]Entry, error) {
	stop := con.StartProgress("building", int64(len(submissions)), console.Items)
	defer stop()
	entries := make([]Entry, len(submissions))
	var building errgroup.Group
	building.SetLimit(jobs)
	for i, s := range submissions {
		building.Go(func() error {
			defer con.Advance(1)
			if ctx.Err() == nil {
				entries[i] = Entry{Name: s.Name, ID: s.ID, Submission: s, Result: buildOne(ctx, builder, s)}
			}
			return ctx.Err()
		})
	}
	return entries, building.Wait()
}

func buildOne(ctx context.Context, builder *build.Builder, s *submission.Submission) build.Result {
	contents, err := s.Read(ctx)
	if err != nil {
		return build.ResultOf(err)
	}
	result := builder.Build(ctx, contents.Needed, contents.Others)
	if failure, isContestants := errors.AsType[*build.Failure](contents.Unread); isContestants {
		failure.NoSource = result.Failure != nil && result.Failure.NoSource
		result.Failure = failure
	} else if contents.Unread != nil {
		result.Err = contents.Unread
	}
	return result
}
