// Package gen writes generated cases and suites to files.
package gen

import (
	"bufio"
	"context"
	"io"

	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
)

// Cases describes a file of random cases.
type Cases struct {
	Dialect                  judgefile.Dialect
	Count                    int
	Seed                     uint64
	Shape                    generate.Shape
	MinChildren, MaxChildren int
}

// Write writes the cases as they are made, so the file can be of any length.
func (c Cases) Write(ctx context.Context, out io.Writer) error {
	format := c.Dialect.Format
	generator := generate.New(c.Dialect.Limits, c.Seed)
	w := bufio.NewWriterSize(out, 64<<10)
	_, _ = w.Write(format.AppendStart(nil, c.Count)) // A bufio.Writer repeats its error in later calls.
	var circle []uint16
	for range c.Count {
		if err := ctx.Err(); err != nil {
			return err
		}
		circle = generator.Circle(circle, c.Shape, c.MinChildren, c.MaxChildren)
		if _, err := w.Write(format.AppendCase(w.AvailableBuffer(), circle)); err != nil {
			return err
		}
	}
	_, _ = w.Write(format.AppendEnd(nil))
	return w.Flush()
}
