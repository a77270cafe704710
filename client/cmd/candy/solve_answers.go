package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/testset"
)

// checkAnswerPaths returns an error unless each test has a place of its own for an answer file.
func checkAnswerPaths(tests []testset.Test) error {
	inputOf := map[string]string{}
	for _, test := range tests {
		name := test.Input.Name
		if test.AnswerPath() == "" {
			return fmt.Errorf("--write-answers needs inputs that are files on disk, and %s is not", name)
		}
		other, taken := inputOf[test.AnswerPath()]
		if taken && other != name {
			return fmt.Errorf("%s and %s would both be answered in %s; rename one", other, name, test.AnswerPath())
		}
		inputOf[test.AnswerPath()] = name
	}
	return nil
}

// writeAnswers writes an answer file for each valid test that has none, and returns how many it wrote.
func (t *solveTask) writeAnswers(ctx context.Context) (written int, summary engine.Summary, err error) {
	var file answerFile
	defer file.reset()
	job := t.job(textPrinter{Format: t.Dialect.Format})
	summary, err = job.Run(ctx, func(input int, event engine.Event) error {
		test := t.Tests[input]
		t.Console.Event(test.Input.Name, event)
		switch event := event.(type) {
		case *engine.Cases:
			return file.write(test, event.Text)
		case engine.Refused:
			file.unwanted = true
		case engine.End:
			defer file.reset()
			if event.Err == nil && !file.unwanted {
				written++
				return file.out.Commit()
			}
		}
		return nil
	})
	return written, summary, err
}

// An answerFile is the file that is being written for the current test.
type answerFile struct {
	out      *safefile.Output // nil until the first answers come
	unwanted bool             // the test is invalid, or already has an answer file
}

func (f *answerFile) write(test testset.Test, answers []byte) error {
	if f.out == nil && !f.unwanted {
		if err := f.create(test); err != nil {
			return err
		}
	}
	if f.unwanted {
		return nil
	}
	_, err := f.out.Write(answers)
	return err
}

func (f *answerFile) create(test testset.Test) error {
	_, err := os.Lstat(test.AnswerPath())
	pathIsFree := errors.Is(err, fs.ErrNotExist)
	if test.Answer != nil || !pathIsFree {
		f.unwanted = true
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(test.AnswerPath()), 0o777); err != nil {
		return err
	}
	f.out, err = safefile.CreateOutput(test.AnswerPath())
	return err
}

// reset removes a file that was not committed, and prepares for the next test.
func (f *answerFile) reset() {
	if f.out != nil {
		f.out.Abandon()
	}
	*f = answerFile{}
}
