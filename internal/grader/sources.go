package grader

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/grader/submission"
)

// NewBuilder adds the sources and the user's own folders to what the sandbox hides.
func NewBuilder(
	ctx context.Context, on *runner.Runner, sources []string, o build.Options,
) (*build.Builder, error) {
	home, _ := os.UserHomeDir()
	o.Secrets = slices.Concat(o.Secrets, sources, []string{".", home})
	for _, path := range sources {
		o.Secrets = append(o.Secrets, filepath.Dir(path)) // Other contestants' files may lie beside it.
	}
	return build.New(ctx, on, o)
}

// Build builds each submission once, with up to jobs at a time. It returns an entry for every one of them.
func Build(
	ctx context.Context, con *console.Console, builder *build.Builder,
	submissions []*submission.Submission, jobs int,
) ([]Entry, error) {
	stop := con.StartProgress("building", int64(len(submissions)), console.Items)
	defer stop()
	entries := make([]Entry, len(submissions))
	var building errgroup.Group
	building.SetLimit(jobs)
	for i, s := range submissions {
		building.Go(func() error {
			defer con.Advance(1)
			if ctx.Err() == nil {
				entries[i] = Entry{Name: s.Name, ID: s.ID, Submission: s, Result: buildOne(ctx, builder, s)}
			}
			return ctx.Err()
		})
	}
	return entries, building.Wait()
}

func buildOne(ctx context.Context, builder *build.Builder, s *submission.Submission) build.Result {
	contents, err := s.Read(ctx)
	if err != nil {
		return build.ResultOf(err)
	}
	result := builder.Build(ctx, contents.Needed, contents.Others)
	if failure, isContestants := errors.AsType[*build.Failure](contents.Unread); isContestants {
		failure.NoSource = result.Failure != nil && result.Failure.NoSource
		result.Failure = failure
	} else if contents.Unread != nil {
		result.Err = contents.Unread
	}
	return result
}
