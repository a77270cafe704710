package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/report"
)

// This file writes the outputs of candy grade.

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

// writeOutputs writes each output, even if the other fails.
// If there is a reason to keep the files, they stay as they are, and only a stream is written.
func (f *gradeFlags) writeOutputs(
	ctx context.Context, con *console.Console, out *safefile.Output, book *grader.Gradebook, keepBecause string,
) error {
	notWritten := func(path string) error {
		return errors.New(path + " was not written, because " + keepBecause)
	}
	var bookErr, pagesErr error
	if keepBecause != "" && out.Replaces() {
		bookErr = notWritten(*f.output)
	} else if bookErr = writeGradebook(out, book, *f.format, *f.language); bookErr == nil {
		bookErr = out.Commit()
	}
	switch {
	case f.reportDir == "":
	case keepBecause != "":
		pagesErr = notWritten(f.reportDir)
	default:
		pagesErr = f.writePages(ctx, con, book)
	}
	if bookErr == nil {
		return pagesErr
	}
	if pagesErr != nil {
		con.Error(pagesErr)
	}
	return bookErr
}

func (f *gradeFlags) writePages(ctx context.Context, con *console.Console, book *grader.Gradebook) error {
	movedTo, err := report.WriteFolder(ctx, f.reportDir, book, report.Options{
		Language:  *f.language,
		Legacy:    f.names.encoding,
		Roster:    f.marks.plan,
		Extension: filepath.Ext(f.marks.path),
	})
	if err == nil && movedTo != "" {
		con.Print("note: the earlier report is now in " + movedTo)
	}
	return err
}

func writeGradebook(out *safefile.Output, book *grader.Gradebook, format, language string) error {
	switch format {
	case "json":
		return report.JSON(out, book, language)
	case "csv":
		return report.CSV(out, book)
	case "junit":
		return report.JUnit(out, book, language)
	}
	return report.Text(out, book, language, out.Stdout() && hasColour(os.Stdout))
}

func hasColour(stream *os.File) bool {
	return console.IsTerminal(stream) && os.Getenv("NO_COLOR") == "" && console.EnableColour(stream)
}

// writePart shows the contestants who were finished before an interruption, out of a total.
func (f *gradeFlags) writePart(out *safefile.Output, book *grader.Gradebook, total int) {
	if book == nil || len(book.Contestants) == 0 {
		return
	}
	stream := os.Stdout
	if out.Stdout() && *f.format != "text" {
		stream = os.Stderr // A program that reads standard output must not take a part for the whole.
	}
	_ = report.Part(stream, book, total, hasColour(stream))
}

// reportOurFailures prints each reason for which a contestant could not be judged.
func reportOurFailures(con *console.Console, book *grader.Gradebook) {
	var reasons []string
	names := map[string][]string{} // by reason
	for _, c := range book.Contestants {
		i := slices.IndexFunc(c.Results, func(r grader.Result) bool { return r.OurFailure })
		if i < 0 {
			continue
		}
		reason := c.Results[i].Detail
		if names[reason] == nil {
			reasons = append(reasons, reason)
		}
		names[reason] = append(names[reason], c.Name)
	}
	for _, reason := range reasons {
		con.Print("candy: no mark for " + files.FirstFew(names[reason], 5) + ": " + reason)
	}
}

// noteSeveralPrograms lets the teacher notice a folder of several students that was taken for one.
func noteSeveralPrograms(con *console.Console, book *grader.Gradebook) {
	var names []string
	for _, c := range book.Contestants {
		if c.Programs > 1 {
			names = append(names, c.Name)
		}
	}
	if len(names) > 0 {
		con.Print("note: the best of several programs counts for " + files.FirstFew(names, 10))
	}
}
