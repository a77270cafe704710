package main

import (
	"context"
	"os"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/testset"
)

// findTests finds the tests at some paths. It reports paths with no tests, and what was passed over.
func findTests(ctx context.Context, con *console.Console, paths []string, names *nameEncoding) *testset.Set {
	set := testset.Find(ctx, paths, names.encoding)
	if ctx.Err() != nil {
		return set
	}
	for _, note := range set.Notes {
		con.Print("note: " + note)
	}
	for _, err := range set.Failures {
		con.Error(err)
	}
	return set
}

// showReading shows how much of the tests has been read, unless the user is typing them.
func showReading(con *console.Console, label string, tests []testset.Test) (stop func()) {
	var total int64
	for _, test := range tests {
		input := test.Input
		if input.Name == files.Stdin && console.IsTerminal(os.Stdin) {
			return func() {}
		}
		if input.Live || input.Gzipped() {
			return con.StartProgress(label, console.UnknownTotal, console.Bytes)
		}
		total += input.Size
	}
	return con.StartProgress(label, max(1, total), console.Bytes)
}
