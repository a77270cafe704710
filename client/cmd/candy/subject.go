package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/filename"
	"github.com/candyring/candyring/client/internal/grade"
	"github.com/candyring/candyring/client/internal/roster"
	"github.com/candyring/candyring/client/internal/runner"
	"github.com/candyring/candyring/client/internal/submitted"
	"github.com/candyring/candyring/client/internal/testset"
	"github.com/candyring/candyring/internal/check"
)

// A subject is what is graded: submitted outputs, programs,
// a class's sources, or else the tests' own answers.
type subject struct {
	flags    *gradeFlags
	outputs  *submitted.Outputs
	programs []roster.Program
	class    *roster.Class
	limits   runner.Limits
	// unbuilt means that some source could not be built, through no fault of its contestant.
	unbuilt bool
}

// findPrograms looks at --programs and --run, which need no tests.
func (s *subject) findPrograms(con *console.Console) error {
	if dir := s.flags.programsDir; dir != "" {
		programs, others, err := roster.FromFolder(dir)
		if len(others) > 0 {
			con.Print(fmt.Sprintf("note: passed over %d in %s that cannot be run: %s",
				len(others), dir, filename.FirstFew(others, 5)))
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

// open looks at --submitted and --source. The caller must close the subject.
func (s *subject) open(ctx context.Context, con *console.Console, set *testset.Set) (err error) {
	f := s.flags
	switch {
	case f.submitted != "":
		s.outputs, err = submitted.Find(ctx, f.submitted, set.Tests, f.names.encoding)
		if errors.Is(err, submitted.ErrOneOutput) {
			return usageError(err.Error())
		}
	case len(f.sources.paths) > 0:
		if s.class, err = roster.FromSources(ctx, f.sources.paths, f.names.encoding); err != nil {
			return err
		}
		for _, note := range s.class.Notes {
			con.Print("note: " + note)
		}
	}
	return err
}

func (s *subject) close() {
	if s.outputs != nil {
		s.outputs.Close()
	}
	if s.class != nil {
		s.class.Close()
	}
}

func (s *subject) contains(file fs.FileInfo) bool {
	switch {
	case s.outputs != nil:
		return s.outputs.Contains(file)
	case s.class != nil:
		return s.class.Contains(file)
	}
	return slices.ContainsFunc(s.programs, func(p roster.Program) bool { return p.Uses(file) })
}

func (s *subject) grade(
	ctx context.Context, grader *grade.Grader, set *testset.Set,
) (*grade.Gradebook, error) {
	if s.class != nil {
		builder, err := s.flags.sources.newBuilder(ctx, s.limits, set.Places())
		if err != nil {
			return nil, err
		}
		defer builder.Close()
		s.programs, err = grade.Build(ctx, grader.Console, builder, s.class.Submissions, s.flags.jobs)
		if err != nil {
			return nil, err
		}
		s.unbuilt = reportUnbuilt(grader.Console, s.programs)
	}
	if s.programs != nil {
		noteUnenforcedLimits(grader.Console, s.limits)
		return grader.Programs(ctx, s.programs, s.limits, s.flags.jobs)
	}
	stop := showReading(grader.Console, "grading", grader.Tests)
	defer stop()
	if s.outputs != nil {
		return grader.Submitted(ctx, s.outputs)
	}
	return grader.Answers(ctx)
}

// exitCode returns the code for the verdicts. An invalid test is a finding if the
// test data itself is graded. Otherwise it leaves a contestant's score unfinished.
func (s *subject) exitCode(book *grade.Gradebook) exitCode {
	gradesTestData := s.outputs == nil && s.programs == nil
	code := exitOK
	for _, c := range book.Contestants {
		if s.unbuilt || c.Count(check.Invalid) > 0 && !gradesTestData {
			return exitUnfinished
		}
		if !c.Passed() {
			code = exitFinding
		}
	}
	return code
}
