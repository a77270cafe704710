package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/roster"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/grader/submission"
	"github.com/candyring/candyring/internal/testset"
)

// contestants are what is graded: submitted outputs, programs,
// a class's sources or outputs, or else the tests' own answers.
type contestants struct {
	flags    *gradeFlags
	outputs  []*testset.Outputs
	programs []submission.Program
	class    *submission.Class
	limits   runner.Limits

	runner  *runner.Runner
	builder *build.Builder
	entries []grader.Entry
}

// findPrograms looks at --programs and --run, which need no tests.
func (s *contestants) findPrograms(con *console.Console) error {
	if dir := s.flags.programsDir; dir != "" {
		programs, others, err := submission.FromFolder(dir)
		if len(others) > 0 {
			con.Print(fmt.Sprintf("note: passed over %d in %s that cannot be run: %s",
				len(others), dir, files.FirstFew(others, 5)))
		}
		s.programs = programs
		return err
	}
	for _, command := range s.flags.commands {
		program, err := parseRunFlag(command)
		if err != nil {
			return err
		}
		s.programs = append(s.programs, program)
	}
	return nil
}

// open looks at --submitted, --class-outputs and --source. The caller must call close.
func (s *contestants) open(ctx context.Context, con *console.Console, set *testset.Set) error {
	f := s.flags
	options := submission.Options{NameEncoding: f.names.encoding, Platform: f.platform, Roster: f.marks.roster}
	switch {
	case len(f.classOutputs) > 0:
		options.Outputs = testset.NewMatcher(set.Tests)
		return s.openClass(ctx, con, f.classOutputs, options)
	case len(f.sources.paths) > 0:
		return s.openClass(ctx, con, f.sources.paths, options)
	}
	for _, path := range f.submitted {
		outputs, err := testset.FindOutputs(ctx, path, set.Tests, f.names.encoding)
		if errors.Is(err, testset.ErrOneOutput) {
			return usageError(err.Error())
		}
		if err != nil {
			return err
		}
		if outputs.AreSeveral {
			con.Print("note: " + path + " seems to hold several contestants; for a class, use --class-outputs")
		}
		s.outputs = append(s.outputs, outputs)
	}
	return nil
}

func (s *contestants) openClass(
	ctx context.Context, con *console.Console, paths []string, options submission.Options,
) (err error) {
	s.class, err = submission.FromDownloads(ctx, paths, options)
	if errors.Is(err, submission.ErrAmbiguous) {
		return usageError(escape.Text(err.Error()))
	}
	if err != nil {
		return err
	}
	for _, message := range s.class.Messages {
		con.Print(message)
	}
	return nil
}

func (s *contestants) close() {
	if s.runner != nil {
		s.runner.Close()
	}
	if s.builder != nil {
		s.builder.Close()
	}
	for _, outputs := range s.outputs {
		outputs.Close()
	}
	if s.class != nil {
		s.class.Close()
	}
}

func (s *contestants) contains(file fs.FileInfo) bool {
	switch {
	case s.outputs != nil:
		return slices.ContainsFunc(s.outputs, func(o *testset.Outputs) bool { return o.Contains(file) })
	case s.class != nil:
		return s.class.Contains(file)
	}
	return slices.ContainsFunc(s.programs, func(p submission.Program) bool { return p.Uses(file) })
}

func (s *contestants) grade(
	ctx context.Context, g *grader.Grader, set *testset.Set,
) (*grader.Gradebook, error) {
	if s.hasPrograms() {
		s.runner = runner.New(s.flags.jobs)
		if err := s.prepare(ctx, g.Console, set); err != nil {
			return nil, err
		}
		noteUnenforcedLimits(g.Console, s.limits)
		return g.Programs(ctx, s.entries, s.runner, s.limits)
	}
	stop := showReading(g.Console, "grading", g.Tests)
	defer stop()
	switch {
	case s.outputs != nil:
		return g.Submitted(ctx, s.outputs)
	case s.class != nil:
		return g.ClassOutputs(ctx, s.class.Submissions)
	}
	return g.Answers(ctx)
}

// owners returns the roster's rows for each contestant, in the order of the gradebook.
func (s *contestants) owners(r *roster.Roster) (owners [][]*roster.Student, _ error) {
	if s.class != nil {
		for _, submission := range s.class.Submissions {
			owners = append(owners, submission.Owners)
		}
		return owners, nil
	}
	var people []roster.Person
	for _, outputs := range s.outputs {
		people = append(people, submission.PersonNamed(filepath.Base(outputs.Path), files.IsFolder(outputs.Path)))
	}
	for _, program := range s.programs {
		people = append(people, submission.PersonNamed(strings.TrimSuffix(program.Name, ".exe"), true))
	}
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

func (s *contestants) hasPrograms() bool { return s.flags.sources.paths != nil || s.programs != nil }

// prepare makes an entry for each contestant.
func (s *contestants) prepare(ctx context.Context, con *console.Console, set *testset.Set) (err error) {
	f := s.flags
	isSandboxed := f.programsDir != "" && !f.sources.noSandbox
	if s.class != nil || isSandboxed {
		secrets := set.Places()
		if isSandboxed {
			secrets = append(secrets, f.programsDir)
		}
		options := build.Options{Limits: s.limits, Secrets: secrets, Legacy: f.names.encoding}
		if s.builder, err = f.sources.newBuilder(ctx, s.runner, options); err != nil {
			return err
		}
	}
	if s.class != nil {
		s.entries, err = grader.Build(ctx, con, s.builder, s.class.Submissions, f.jobs)
		return err
	}
	for _, p := range s.programs {
		entry := grader.Entry{Name: p.Name}
		if isSandboxed {
			entry.Result = s.builder.Executable(ctx, p.Args[0])
		} else {
			entry.Programs = []build.Program{{Command: runner.Command{Args: p.Args}}}
		}
		s.entries = append(s.entries, entry)
	}
	return nil
}

// exitCode returns the code for the verdicts. An invalid test is a finding if the
// test data itself is graded. Otherwise it leaves a contestant's score unfinished.
func (s *contestants) exitCode(book *grader.Gradebook) exitCode {
	gradesTestData := s.outputs == nil && s.class == nil && s.programs == nil
	code := exitOK
	for _, c := range book.Contestants {
		if !gradesTestData && (!c.IsJudged() || c.Count(check.Invalid) > 0) {
			return exitUnfinished
		}
		if !c.Passed() {
			code = exitFinding
		}
	}
	return code
}
