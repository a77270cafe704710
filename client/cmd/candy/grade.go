package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/roster"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/grader/submission"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/testset"
)

type gradeFlags struct {
	dialect                  func() judgefile.Dialect
	limits                   func() (runner.Limits, error)
	connection               *connection
	names                    *nameEncoding
	sources                  *sourceFlags
	marks                    *markFlags
	format, output, language *string
	submitted                []string
	classOutputs             []string
	commands                 []string
	programsDir              string
	platform                 string
	jobs                     int
	failFast                 bool
	lenient                  bool
	reportDir                string
}

func gradeCommand(con *console.Console) (*cobra.Command, action) {
	cmd := &cobra.Command{
		Use:   "grade PATH...",
		Short: "Judge a class's sources, programs, outputs or answer files",
		Long: `Judge contestants on the tests at each PATH: the sources given with --source, the programs
given with --run or --programs, or the outputs given with --class-outputs or --submitted. With none
of those, judge the tests' own answer files. A program is run on this machine.

` + runHelp + "\n\n" + connectionHelp,
		Example: `  candy grade tests --source moodle.zip --roster worksheet.csv --report out
  candy grade tests.zip --source moodle.zip --format csv -o gradebook.csv
  candy grade tests.zip --source moodle.zip --report report --lang zh
  candy grade tests --run ./a.out --run 'python3 solution.py'
  candy grade tests --class-outputs outputs.zip
  candy grade tests.zip`,
		Args: needsPaths,
	}
	f := &gradeFlags{
		dialect:    dialectFlags(cmd),
		limits:     limitFlags(cmd, judgesMemory),
		connection: connectionFlags(cmd),
		format:     formatFlag(cmd, "text", "json", "csv", "junit"),
		output:     outputFlag(cmd),
		names:      nameEncodingFlag(cmd),
		marks:      newMarkFlags(cmd),
		language:   languageFlag(cmd, "language of explanations"),
	}
	f.sources = newSourceFlags(cmd, "judge the source, or the class's download, at this `path`; may be repeated")
	flags := cmd.Flags()
	config.Choice(cmd, &f.platform, "platform", "how to read the names in a download", submission.Platforms()...)
	f.platform = "" // Each download's own names then decide.
	flags.Lookup("platform").DefValue = ""
	flags.StringArrayVar(&f.submitted, "submitted", nil,
		"judge one contestant's outputs at this `path`, matched to the inputs by name; may be repeated")
	flags.StringArrayVar(&f.classOutputs, "class-outputs", nil,
		"judge the outputs of each contestant in the folder or download at this `path`; may be repeated")
	flags.StringArrayVar(&f.commands, "run", nil, "judge the program that this `CMD` starts; may be repeated")
	flags.StringVar(&f.programsDir, "programs", "", "judge each executable in this `folder`, in the sandbox")
	flags.IntVarP(&f.jobs, "jobs", "j", runtime.GOMAXPROCS(0), "programs to build or run at once")
	flags.BoolVar(&f.failFast, "fail-fast", false, "skip a contestant's tests after the first that it fails")
	flags.BoolVar(&f.lenient, "lenient", false,
		"accept a right answer among other text, as 4.0, or before a non-zero exit")
	flags.StringVar(&f.reportDir, "report", "", "write pages for the class and each contestant in this `folder`")
	cmd.MarkFlagsMutuallyExclusive("submitted", "class-outputs", "run", "programs", "source")
	groupFlags(cmd,
		flagGroup{"What to grade", "source class-outputs platform submitted programs run name-encoding"},
		flagGroup{"Results", "report points all-or-nothing lang format output"},
		flagGroup{"The roster", "roster column overwrite sheet id-column name-column"},
		flagGroup{"Judging", "lenient fail-fast time-limit memory-limit input-format limits jobs no-sandbox"},
		serverFlags)

	return cmd, func(ctx context.Context, paths []string) (exitCode, error) {
		outputs := slices.Concat(f.submitted, f.classOutputs)
		if slices.Contains(outputs, "") || flags.Changed("programs") && f.programsDir == "" {
			return 0, usageError("an empty path was given")
		}
		if f.reportDir == "-" || f.reportDir == "" && flags.Changed("report") {
			return 0, usageError("a report needs a folder: --report DIR")
		}
		if f.jobs < 1 {
			return 0, usageError("--jobs must be at least 1")
		}
		if f.platform != "" && len(f.sources.paths)+len(f.classOutputs) == 0 {
			return 0, usageError("--platform goes with --source or --class-outputs")
		}
		if err := f.sources.check(f.programsDir != ""); err != nil {
			return 0, err
		}
		if err := f.marks.check(flags, f.reportDir != "", f.failFast); err != nil {
			return 0, err
		}
		code, err := f.run(ctx, con, paths)
		_, isRosters := errors.AsType[*roster.Error](err)
		if isRosters || errors.Is(err, submission.ErrAmbiguous) || errors.Is(err, testset.ErrOneOutput) {
			return 0, usageError(escape.Text(err.Error()))
		}
		return code, err
	}
}

func (f *gradeFlags) selection(con *console.Console) (s grader.Selection, err error) {
	s = grader.Selection{
		Sources: f.sources.paths, ClassOutputs: f.classOutputs, Submitted: f.submitted, ProgramsDir: f.programsDir,
		Reading: submission.Options{NameEncoding: f.names.encoding, Platform: f.platform},
		Jobs:    f.jobs, NoSandbox: f.sources.noSandbox,
	}
	if s.Limits, err = f.limits(); err != nil {
		return s, err
	}
	for _, command := range f.commands {
		program, err := parseRunFlag(command)
		if err != nil {
			return s, err
		}
		s.Programs = append(s.Programs, program)
	}
	var others []string
	if f.programsDir != "" {
		s.Programs, others, err = submission.FromFolder(f.programsDir)
	}
	if len(others) > 0 {
		con.Print(fmt.Sprintf("note: passed over %d in %s that cannot be run: %s",
			len(others), f.programsDir, files.FirstFew(others, 5)))
	}
	return s, err
}

func (f *gradeFlags) run(ctx context.Context, con *console.Console, paths []string) (exitCode, error) {
	selection, err := f.selection(con)
	if err != nil {
		return 0, err
	}
	solver, closeSolver, err := f.connection.openSolver(con, f.dialect().Limits)
	if err != nil {
		return 0, err
	}
	defer closeSolver()
	set := findTests(ctx, con, paths, f.names)
	defer set.Close()
	if len(set.Tests) == 0 {
		return exitUnfinished, nil
	}
	if err := f.marks.readRoster(f.names.encoding); err != nil {
		return 0, err
	}
	selection.Reading.Roster = f.marks.roster
	contestants, err := selection.Open(ctx, con, set)
	if err != nil {
		return 0, err
	}
	defer contestants.Close()
	isInput := func(file fs.FileInfo) bool {
		return set.Contains(file) || contestants.Contains(file) || files.Same(f.marks.path, file)
	}
	if err := protectInputs(*f.output, isInput); err != nil {
		return 0, err
	}
	if err := f.checkReportDir(); err != nil {
		return 0, err
	}
	if f.marks.roster != nil {
		owners, err := contestants.Owners()
		if err != nil {
			return 0, err
		}
		if err := f.marks.makePlan(con, owners); err != nil {
			return 0, err
		}
	}

	g := &grader.Grader{
		Tests: set.Tests, Dialect: f.dialect(), Solver: solver, Console: con,
		FailFast: f.failFast, Lenient: f.lenient, Examples: *f.format != "csv" || f.reportDir != "",
	}
	out, err := safefile.CreateOutput(*f.output)
	if err != nil {
		return 0, err
	}
	defer out.Abandon()
	stop := func() {}
	if !selection.HasPrograms() {
		stop = showReading(con, "grading", set.Tests)
	}
	book, err := g.Grade(ctx, contestants)
	stop()
	if ctx.Err() != nil {
		f.writePart(out, book, contestants.Len())
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return 0, err
	}
	f.marks.apply(con, book)
	noteSeveralPrograms(con, book)
	reportOurFailures(con, book)
	code := exitCodeOf(book, selection.IsTestData())
	var keepBecause string
	switch {
	case len(set.Failures) > 0 || book.Unreadable > 0:
		code = exitUnfinished
		keepBecause = "the run did not finish"
	case code == exitUnfinished && !slices.ContainsFunc(book.Contestants, (*grader.Contestant).IsJudged):
		keepBecause = "nobody could be judged"
	}
	return code, f.writeOutputs(ctx, con, out, book, keepBecause)
}

// exitCodeOf returns the code for the verdicts. An invalid test is a finding if the
// test data itself is graded. Otherwise it leaves a contestant's score unfinished.
func exitCodeOf(book *grader.Gradebook, gradesTestData bool) exitCode {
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
