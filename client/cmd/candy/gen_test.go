package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"

	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/judgefile"
)

func TestGeneratedCasesSpanManyBatches(t *testing.T) {
	for _, format := range judgefile.Formats {
		cases := randomCases{Dialect: format.Dialect(), Count: 60_000, Seed: 7, Shape: generate.Mixed, MinChildren: 3, MaxChildren: 10}
		generator := generate.New(cases.Dialect.Limits, cases.Seed)
		var circles [][]uint16
		for range cases.Count {
			circles = append(circles, generator.Circle(nil, cases.Shape, 3, 10))
		}
		var got bytes.Buffer
		fixture.Check(t, cases.write(t.Context(), &got))
		if !bytes.Equal(got.Bytes(), format.AppendFile(nil, circles...)) {
			t.Errorf("%s: the cases differ", format.Name)
		}
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		if err := cases.write(ended, io.Discard); !errors.Is(err, context.Canceled) {
			t.Errorf("after a cancel, got %v", err)
		}
	}
}
