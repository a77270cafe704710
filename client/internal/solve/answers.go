package solve

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/candyring/candyring/client/internal/outfile"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
)

// An answerWriter is the Sink that gives each valid input an answer file, whole or not at all.
type answerWriter struct {
	*Job
	file    *outfile.File
	skip    bool // the current test gets no file
	buf     []byte
	written int
}

// WriteAnswers writes the answer files that the tests lack, and returns how many it wrote.
func (j *Job) WriteAnswers(ctx context.Context) (int, error) {
	w := &answerWriter{Job: j}
	defer w.abandon()
	err := j.Run(ctx, w)
	return w.written, err
}

func (w *answerWriter) Solved(test, _ int, solutions []candy.Solution) (err error) {
	if w.file == nil && !w.skip {
		path := w.Tests[test].AnswerPath
		_, err := os.Lstat(path)
		if w.skip = w.Tests[test].Answer != nil || !errors.Is(err, fs.ErrNotExist); w.skip {
			return nil
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if w.file, err = outfile.Create(path); err != nil {
			return err
		}
	}
	if w.skip {
		return nil
	}
	w.buf = w.buf[:0]
	for _, s := range solutions {
		w.buf = w.Dialect.Format.AppendAnswer(w.buf, s)
	}
	_, err = w.file.Write(w.buf)
	return err
}

func (w *answerWriter) Refused(test, _ int, fault *judgefile.Error) error {
	w.Console.Report(w.Tests[test].Input.Name, fault)
	w.skip = true
	return nil
}

func (w *answerWriter) Ended(test int, err error) error {
	defer w.abandon()
	if err != nil {
		w.Console.Report(w.Tests[test].Input.Name, err)
	}
	if err != nil || w.skip {
		return nil
	}
	w.written++
	return w.file.Commit()
}

func (w *answerWriter) abandon() {
	if w.file != nil {
		w.file.Abandon()
	}
	w.file, w.skip = nil, false
}

func (*answerWriter) Flush() error { return nil }
