package submission

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// A reading is who the entries of one download belong to, if they are read in one way.
type reading struct {
	platform *platform
	// labelled are the contestants whose entries fit the platform. The others' are read as plain names.
	labelled, others []*Submission
	unowned          []*entry
}

func (r reading) submissions() []*Submission { return slices.Concat(r.labelled, r.others) }

// ErrAmbiguous is in the error for a download that only the user can say how to read.
var ErrAmbiguous = errors.New("give --platform canvas or --platform plain")

// platformOf returns the platform that the user has named, or else the one that fits best.
func (c *Class) platformOf(entries []*entry) (*platform, map[*entry]label) {
	if c.options.Platform == "" {
		return bestFit(entries)
	}
	p := platformNamed(c.options.Platform)
	return p, p.read(entries)
}

// read chooses one way to read a download, from all its entries.
func (c *Class) read(ctx context.Context, entries []*entry) (reading, error) {
	p, labels := c.platformOf(entries)
	r := c.readAs(p, labels, entries)
	if p != canvas || c.options.Platform != "" {
		return r, nil
	}
	// Canvas's pattern is only a word and two numbers, which lab_3_1001_ann.c has too.
	const minToAsk = 5 // contestants
	switch {
	case c.showsRostersIDs(labels):
	case hasTwoNamesForOneID(r.labelled):
	case slices.ContainsFunc(entries, func(e *entry) bool { return isUnmistakable(e.name) }):
		return r, nil
	case 2*c.countSeveral(ctx, r.labelled) < len(r.labelled):
		return r, nil
	case len(r.submissions()) >= minToAsk:
		return r, fmt.Errorf("read as Canvas's, half or more of its %d contestants have several programs "+
			"or outputs, so each file may be a contestant of its own; %w", len(r.labelled), ErrAmbiguous)
	}
	return c.readAs(plain, nil, entries), nil
}

func hasTwoNamesForOneID(submissions []*Submission) bool {
	ids := map[string]bool{}
	for _, s := range submissions {
		ids[s.ID] = true
	}
	return len(ids) < len(submissions)
}

func (c *Class) countSeveral(ctx context.Context, submissions []*Submission) (count int) {
	for _, s := range submissions {
		if c.holdsSeveral(ctx, s) {
			count++
		}
	}
	return count
}

func (c *Class) readAs(p *platform, labels map[*entry]label, entries []*entry) reading {
	r := reading{platform: p}
	latest := map[string]int64{} // attempt, by key
	for _, l := range labels {
		latest[l.key] = max(latest[l.key], l.attempt)
	}
	byKey := map[string]*Submission{}
	var unlabelled []*entry
	for _, e := range entries {
		l, fits := labels[e]
		if !fits {
			unlabelled = append(unlabelled, e)
		}
		if !fits || l.attempt < latest[l.key] {
			continue
		}
		if byKey[l.key] == nil {
			byKey[l.key] = c.newSubmission(l.name, l.id)
			byKey[l.key].Platform = p.name
			r.labelled = append(r.labelled, byKey[l.key])
		}
		byKey[l.key].addEntry(e, l)
	}
	for _, l := range labels {
		if l.attempt < latest[l.key] {
			byKey[l.key].hasEarlier = true
		}
	}
	groups, unlabelled := c.groupByRow(unlabelled)
	strangers, unowned := c.groupPlain(unlabelled)
	for _, g := range append(groups, strangers...) {
		s := c.newSubmission(g.name, g.id)
		for _, e := range g.entries {
			s.addEntry(e, label{file: e.name})
		}
		r.others = append(r.others, s)
	}
	r.unowned = slices.DeleteFunc(unowned, (*entry).isHidden)
	return r
}

var (
	importLine = lazyregexp.New(`(?m)^[ \t]*(?:from|import)[ \t].*`)
	pythonName = lazyregexp.New(`[\pL\pN_]+`)
)

// holdsSeveralPrograms tells a student's helpers from a class's sources. It cannot ask a compiler, as a
// build does, because a classmate whose source does not compile must count too. So it counts each archive,
// each source that calls something main, and each file of Python that no other imports. Copies count.
func (s *Submission) holdsSeveralPrograms(ctx context.Context) bool {
	programs := 0
	var modules []handedIn
	imported := map[string]bool{}
	for _, f := range s.files {
		switch {
		case programs > 1 || ctx.Err() != nil:
			return true
		case isArchive(f.name):
			programs++
		case files.HasExtension(build.WithoutTxt(f.name), ".py"):
			imports := bytes.Join(importLine().FindAll(startOf(f), -1), []byte("\n"))
			for _, name := range pythonName().FindAllString(string(imports), -1) {
				imported[name] = imported[name] || name != moduleName(f.name)
			}
			modules = append(modules, f)
		case build.IsSource(f.name) && build.MentionsMain(startOf(f)):
			programs++
		}
	}
	isHelper := func(f handedIn) bool {
		return imported[moduleName(f.name)] || imported[moduleName(f.alias)] || moduleName(f.name) == "__init__"
	}
	return programs+len(slices.DeleteFunc(modules, isHelper)) > 1
}

func moduleName(file string) string {
	base := path.Base(build.WithoutTxt(file))
	return strings.TrimSuffix(base, path.Ext(base))
}

// startOf returns nothing for a file that cannot be read, which is reported when it is built.
func startOf(f handedIn) []byte {
	const size = 256 << 10
	content, err := f.file.Open()
	if err != nil {
		return nil
	}
	defer content.Close()
	text, _ := io.ReadAll(io.LimitReader(judgefile.NewText(content), size))
	return text
}
