// Package submission finds the contestants: the students in a
// class's download, or programs that are ready to run.
//
// A download is read in one way, as a whole. The platform that the most entries fit gives the names and the
// ids, and any other entry is a contestant of its own. With a roster, such an entry belongs to
// the row that its name shows (rows.go). The package reads files, and runs nothing.
package submission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/roster"
	"github.com/candyring/candyring/internal/testset"
)

// Options say how to read downloads.
type Options struct {
	// NameEncoding is that of names in archives that are not UTF-8. It may be nil.
	NameEncoding encoding.Encoding
	// Platform is one of Platforms, or "" to go by each download's names.
	Platform string
	// Outputs is set if the class has handed in outputs, and not sources.
	Outputs *testset.Matcher
	// Roster, if set, says who is who. Its columns are chosen here.
	Roster *roster.Roster
}

// A Class is everyone who has handed something in.
type Class struct {
	// Submissions are in the natural order of their names.
	Submissions []*Submission
	// Messages say how each download was read, and what belongs to nobody.
	Messages []string

	options  Options
	paths    []string
	listings []*files.Listing
}

// A download is the entries that are read in one way.
type download struct {
	title     string // for messages
	entries   []*entry
	isArchive bool
}

// FromDownloads finds the contestants at some paths. The caller must Close the class.
func FromDownloads(ctx context.Context, paths []string, options Options) (*Class, error) {
	c := &Class{options: options, paths: paths}
	if err := c.addAll(ctx); err != nil {
		c.Close()
		return nil, err
	}
	slices.SortStableFunc(c.Submissions, func(a, b *Submission) int {
		return cmp.Or(files.CompareNames(a.Name, b.Name), files.CompareNames(a.ID, b.ID))
	})
	return c, nil
}

// FromSource takes all that is at a path as one contestant's. The caller must Close the class.
func FromSource(ctx context.Context, path string) (*Class, error) {
	c := &Class{paths: []string{path}}
	e, err := c.open(ctx, path)
	if err != nil {
		return nil, err
	}
	s := c.newSubmission(path, "")
	s.addEntry(e, label{file: e.name})
	c.Submissions = []*Submission{s}
	return c, nil
}

// open returns a file, or else a folder that stands for a folder or an archive.
func (c *Class) open(ctx context.Context, path string) (*entry, error) {
	name := filepath.Base(path)
	if document := files.Regular(path); document != nil && isDocument(path) {
		return fileEntry(name, document), nil
	}
	options := files.Options{IsMinor: isClutter, Untrusted: true, NameEncoding: c.options.NameEncoding}
	listing, err := files.List(ctx, path, options)
	if err != nil {
		return nil, err
	}
	c.listings = append(c.listings, listing)
	if listing.Single != nil {
		return fileEntry(name, listing.Single), nil
	}
	return folderEntry(name, listing), nil
}

func (c *Class) addAll(ctx context.Context) error {
	downloads, err := c.openAll(ctx)
	if err != nil {
		return err
	}
	if r := c.options.Roster; r != nil {
		var people []roster.Person
		for _, d := range downloads {
			people = append(people, c.peopleIn(ctx, d.entries, place{})...)
		}
		if err := r.ChooseColumns(people); err != nil {
			return err
		}
	}
	for _, d := range downloads {
		if err := c.add(ctx, d); err != nil {
			return err
		}
	}
	return nil
}

// openAll returns a download for each folder or archive.
// The sources that are named singly make one more, in the place of the last of them.
func (c *Class) openAll(ctx context.Context) (downloads []*download, err error) {
	single := new(download)
	for _, path := range c.paths {
		e, err := c.open(ctx, path)
		if err != nil {
			return nil, err
		}
		if e.isFolder && !isUnmistakable(e.name) {
			d := &download{title: path, entries: e.children(), isArchive: !files.IsFolder(path)}
			downloads = append(downloads, d)
			continue
		}
		e.isNamedSingly = true
		single.entries = append(single.entries, e)
		single.title = path
		if len(single.entries) > 1 {
			single.title = fmt.Sprint("the ", len(single.entries), " sources that were named singly")
		}
		downloads = append(slices.DeleteFunc(downloads, func(d *download) bool { return d == single }), single)
	}
	return downloads, nil
}

func (c *Class) add(ctx context.Context, d *download) error {
	entries := d.entries
	switch {
	case entries == nil || entries[0].isNamedSingly:
	case c.options.Roster != nil:
		entries = c.openParts(ctx, entries, 0)
	default:
		entries = c.unwrap(ctx, entries, 0)
	}
	r, err := c.read(ctx, entries)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return fmt.Errorf("%s: %w", d.title, err)
	}
	submissions, err := c.findRows(r.submissions())
	if err != nil {
		return err
	}
	work := "source"
	if c.options.Outputs != nil {
		work = "set of outputs"
	}
	if len(submissions) == 0 && c.options.Outputs != nil {
		return errors.New(d.title + ": no contestants found; each needs a folder or an archive at its top. " +
			"For one contestant's outputs, use --submitted")
	}
	if len(submissions) == 0 {
		return errors.New(d.title + ": no contestants found; " +
			"each needs a source, a folder or an archive at its top")
	}
	c.say("%s: read as %s, with %s", d.title, r.platform.title, console.Count(len(submissions), "contestant"))
	for _, e := range r.unowned {
		name := d.title + "/" + e.name
		if !e.isFolder {
			name = e.file().Name
		}
		c.say("note: passed over %s, which is no %s and names no contestant", name, work)
	}
	for _, s := range submissions {
		if s.hasEarlier && c.options.Outputs == nil && !slices.ContainsFunc(s.files, handedIn.mayHoldProgram) {
			c.say("note: only the latest attempt of %s (%s) counts, and it holds no source", s.Name, s.ID)
		}
	}
	isUndecoded := func(s *Submission) bool { return !utf8.ValidString(s.Name) }
	if d.isArchive && slices.ContainsFunc(submissions, isUndecoded) {
		c.say("note: %s", files.EncodingNote(d.title))
	}
	submissions = c.replaceRows(ctx, submissions, d.title)
	c.replaceEarlier(submissions, d.title)
	c.Submissions = append(c.Submissions, submissions...)
	return ctx.Err()
}

// replaceEarlier drops the submissions of those who have handed in again, and have no row.
func (c *Class) replaceEarlier(later []*Submission, title string) {
	type person struct{ name, id string }
	again := map[person]bool{}
	for _, s := range later {
		again[person{s.Name, s.ID}] = s.ID != "" && s.Owners == nil
	}
	c.Submissions = slices.DeleteFunc(c.Submissions, func(s *Submission) bool {
		isReplaced := again[person{s.Name, s.ID}] && s.Owners == nil
		if isReplaced {
			c.say("note: %s (%s) is in %s too, which replaces the earlier submission", s.Name, s.ID, title)
		}
		return isReplaced
	})
}

func (c *Class) say(format string, args ...any) {
	c.Messages = append(c.Messages, fmt.Sprintf(format, args...))
}

func (c *Class) newSubmission(name, id string) *Submission {
	return &Submission{Name: name, ID: id, Platform: roster.Plain, encoding: c.options.NameEncoding}
}

// Contains reports whether the class is read from this file, under any name.
func (c *Class) Contains(info fs.FileInfo) bool {
	for _, s := range c.Submissions {
		if slices.ContainsFunc(s.files, func(f handedIn) bool { return files.Same(f.file.Path, info) }) {
			return true
		}
	}
	return slices.ContainsFunc(c.paths, func(path string) bool { return files.Same(path, info) })
}

// Close closes the archives that the submissions are in.
func (c *Class) Close() {
	for _, listing := range c.listings {
		listing.Close()
	}
}
