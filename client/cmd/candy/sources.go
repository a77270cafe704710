package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/runner"
)

// sourceFlags are --source and --no-sandbox.
type sourceFlags struct {
	paths     []string
	noSandbox bool
}

func newSourceFlags(cmd *cobra.Command, usage string) *sourceFlags {
	f := new(sourceFlags)
	cmd.Flags().StringArrayVar(&f.paths, "source", nil, usage)
	cmd.Flags().BoolVar(&f.noSandbox, "no-sandbox", false, "build and run contestants' programs with no sandbox")
	return f
}

// check is told whether there are other programs that have a sandbox.
func (f *sourceFlags) check(hasPrograms bool) error {
	switch {
	case f.noSandbox && len(f.paths) == 0 && !hasPrograms:
		return usageError("--no-sandbox goes with --source or --programs; --run never has a sandbox")
	case slices.Contains(f.paths, "") || slices.Contains(f.paths, "-"):
		return usageError("--source needs the path of a file, a folder or an archive")
	}
	return nil
}

// newBuilder hides the sources, the user's own folders and some further secrets from the sandbox.
func (f *sourceFlags) newBuilder(
	ctx context.Context, on *runner.Runner, o build.Options,
) (*build.Builder, error) {
	home, _ := os.UserHomeDir()
	o.NoSandbox = f.noSandbox
	o.Secrets = slices.Concat(o.Secrets, f.paths, []string{".", home})
	for _, path := range f.paths {
		o.Secrets = append(o.Secrets, filepath.Dir(path)) // Other contestants' files may lie beside it.
	}
	return build.New(ctx, on, o)
}
