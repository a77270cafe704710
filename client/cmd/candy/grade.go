package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/files"
	"github.com/candyring/candyring/client/internal/grade"
	"github.com/candyring/candyring/client/internal/outfile"
	"github.com/candyring/candyring/client/internal/report"
	"github.com/candyring/candyring/client/internal/runner"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/settings"
)

type gradeFlags struct {
	dialect        func() judgefile.Dialect
	limits         func() (runner.Limits, error)
	connection     *connection
	names          *nameEncoding
	sources        *sourceFlags
	format, output *string
	submitted      string
	commands       []string
	programsDir    string
	jobs           int
	failFast       bool
	lenient        bool
	reportDir      string
	language       string
}

func gradeCommand(con *console.Console) (*cobra.Command, action) {
	cmd := &cobra.Command{
		Use:   "grade PATH...",
		Short: "Judge a class's sources, programs, outputs or answer files",
		Long: `Judge contestants on the tests at each PATH: the sources given with --source, the programs
given with --run or --programs, or the outputs given with --submitted. With none of those, judge
the tests' own answer files. A program is run on this machine, once for each input file.

` + runHelp + "\n\n" + connectionHelp,
		Example: `  candy grade tests.zip --source moodle.zip --format csv -o gradebook.csv
  candy grade tests.zip --source moodle.zip --report report --lang zh
  candy grade tests --run ./a.out --run 'python3 solution.py'
  candy grade tests --submitted outputs
  candy grade tests.zip`,
		Args: needsPaths,
	}
	f := &gradeFlags{
		dialect:    dialectFlags(cmd),
		limits:     runFlags(cmd),
		connection: connectionFlags(cmd),
		format:     formatFlag(cmd, "text", "json", "csv", "junit"),
		output:     outputFlag(cmd),
		names:      nameEncodingFlag(cmd),
	}
	f.sources = newSourceFlags(cmd, "judge the source, or the class's download, at this `path`; may be repeated")
	flags := cmd.Flags()
	flags.StringVar(&f.submitted, "submitted", "",
		"judge the outputs at this `path`, matched to the inputs by name")
	flags.StringArrayVar(&f.commands, "run", nil, "judge the program that this `CMD` starts; may be repeated")
	flags.StringVar(&f.programsDir, "programs", "", "judge each executable in this `folder`")
	flags.IntVarP(&f.jobs, "jobs", "j", runtime.GOMAXPROCS(0), "programs to build or run at once")
	flags.BoolVar(&f.failFast, "fail-fast", false, "skip a contestant's tests after the first that it fails")
	flags.BoolVar(&f.lenient, "lenient", false,
		"accept a right answer among other text, as 4.0, or before a non-zero exit")
	flags.StringVar(&f.reportDir, "report", "", "write pages for the class and each contestant in this `folder`")
	settings.Choice(cmd, &f.language, "lang", "language of the report's pages", report.Languages...)
	cmd.MarkFlagsMutuallyExclusive("submitted", "run", "programs", "source")

	return cmd, func(ctx context.Context, paths []string) (exitCode, error) {
		if flags.Changed("submitted") && f.submitted == "" || flags.Changed("programs") && f.programsDir == "" {
			return 0, usageError("an empty path was given")
		}
		if f.reportDir == "-" || f.reportDir == "" && (flags.Changed("report") || flags.Changed("lang")) {
			return 0, usageError("a report needs a folder: --report DIR")
		}
		if f.jobs < 1 {
			return 0, usageError("--jobs must be at least 1")
		}
		if err := f.sources.check(); err != nil {
			return 0, err
		}
		return f.run(ctx, con, paths)
	}
}

func (f *gradeFlags) run(ctx context.Context, con *console.Console, paths []string) (exitCode, error) {
	s := &subject{flags: f}
	var err error
	if s.limits, err = f.limits(); err != nil {
		return 0, err
	}
	if err := s.findPrograms(con); err != nil {
		return 0, err
	}
	solver, closeSolver, err := f.connection.openSolver(ctx, con, f.dialect().Limits)
	if err != nil {
		return 0, err
	}
	defer closeSolver()
	set := findTests(ctx, con, paths, f.names)
	defer set.Close()
	if len(set.Tests) == 0 {
		return exitUnfinished, nil
	}
	if err := s.open(ctx, con, set); err != nil {
		return 0, err
	}
	defer s.close()
	isInput := func(file fs.FileInfo) bool { return set.Contains(file) || s.contains(file) }
	if err := protectInputs(*f.output, isInput); err != nil {
		return 0, err
	}
	if err := f.checkReportDir(); err != nil {
		return 0, err
	}

	grader := &grade.Grader{
		Tests: set.Tests, Dialect: f.dialect(), Solver: solver, Console: con,
		FailFast: f.failFast, Lenient: f.lenient, Examples: *f.format == "text" || f.reportDir != "",
	}
	var book *grade.Gradebook
	code, err := withOutput(ctx, *f.output, func(out *outfile.File) (code exitCode, err error) {
		if book, err = s.grade(ctx, grader, set); err != nil {
			return 0, err
		}
		if len(set.Failures) > 0 || book.Unreadable > 0 {
			code = exitUnfinished
		}
		return code, writeReport(out, book, *f.format)
	})
	if err != nil {
		return 0, err
	}
	return max(code, s.exitCode(book)), f.writePages(ctx, book, code)
}

func (f *gradeFlags) checkReportDir() error {
	if f.reportDir == "" {
		return nil
	}
	f.reportDir = filepath.Clean(f.reportDir) // Checking and writing must mean one folder, even after a link.
	dir, err := os.Stat(f.reportDir)
	isInside := err == nil && files.Same(filepath.Dir(*f.output), dir)
	if *f.output != "" && (isInside || filepath.Clean(*f.output) == f.reportDir) {
		return usageError("-o must lie outside the folder of --report, which holds nothing else")
	}
	return report.CheckFolder(f.reportDir)
}

// writePages writes the folder of --report, if that was asked for and the run has finished.
func (f *gradeFlags) writePages(ctx context.Context, book *grade.Gradebook, code exitCode) error {
	switch {
	case f.reportDir == "":
		return nil
	case code == exitUnfinished:
		return errors.New(f.reportDir + " was not written, because the run did not finish")
	}
	return report.WriteFolder(ctx, f.reportDir, book, f.language)
}

func writeReport(out *outfile.File, book *grade.Gradebook, format string) error {
	switch format {
	case "json":
		return report.JSON(out, book)
	case "csv":
		return report.CSV(out, book)
	case "junit":
		return report.JUnit(out, book)
	}
	colour := isTerminal(out) && os.Getenv("NO_COLOR") == "" && console.EnableColour(os.Stdout)
	return report.Text(out, book, colour)
}
