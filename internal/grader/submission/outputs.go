package submission

import (
	"cmp"
	"context"
	"maps"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/build"
)

// mayHoldWork reports whether an entry may be a contestant, even with no id.
func (c *Class) mayHoldWork(e *entry) bool {
	isWork := build.IsSource
	if c.options.Outputs != nil {
		isWork = c.options.Outputs.IsWhole
	}
	return e.isFolder || isArchive(e.name) || isWork(e.name)
}

// holdsSeveral reports whether a submission may rather be those of several contestants.
func (c *Class) holdsSeveral(ctx context.Context, s *Submission) bool {
	if c.options.Outputs == nil {
		return s.holdsSeveralPrograms(ctx)
	}
	tree := files.Tree{}
	archives := 0
	for _, f := range s.files {
		tree[f.name] = f.file
		if isArchive(f.name) {
			archives++
		}
	}
	return archives > 1 || c.options.Outputs.AreSeveral(tree)
}

// Unpack returns all of a submission's files, with its inner archives opened until closeAll is called.
// unread is as in Contents.
func (s *Submission) Unpack(ctx context.Context) (tree files.Tree, closeAll func(), unread error) {
	named := files.Tree{}
	tree = files.Tree{}
	w := &walker{
		encoding: s.encoding,
		isNeeded: func(name string) bool { return !isUnmistakable(name) }, // A receipt is the platform's.
		take: func(f handedIn) error {
			named[f.name] = f.file
			tree[cmp.Or(f.alias, f.name)] = f.file
			return nil
		},
	}
	err := w.addAll(ctx, s.files, 0)
	maps.Copy(tree, named)
	return tree, w.close, cmp.Or(err, w.unread)
}
