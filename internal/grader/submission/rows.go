package submission

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/files/archive"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/roster"
)

// This file reads a download with the help of a roster.

// maxDepth is how many folders and archives deep a contestant is looked for.
const maxDepth = 8

func plainPerson(e *entry, depth int) roster.Person {
	return roster.Person{Name: plainName(e), Platform: roster.Plain, Depth: depth}
}

// PersonNamed returns what the name of a file or a folder says.
func PersonNamed(name string, isFolder bool) roster.Person {
	return plainPerson(&entry{name: name, isFolder: isFolder}, 0)
}

// isOnlyDocuments reports whether an entry cannot be, or hold, a contestant's work.
func (c *Class) isOnlyDocuments(e *entry) bool {
	if !e.isFolder || c.options.Outputs != nil {
		return !c.mayHoldWork(e)
	}
	for name := range e.tree {
		if build.IsSource(name) || isArchive(name) {
			return false
		}
	}
	return true
}

// contentsOf returns the entries of a folder or an archive, or nil. They are valid until the listing,
// which may be nil, is closed. An archive that cannot be opened is reported when its owner's files are read.
func (c *Class) contentsOf(ctx context.Context, e *entry, isLone bool) ([]*entry, *files.Listing) {
	switch {
	case isUnmistakable(e.name) || isClutter(e.name) || ctx.Err() != nil:
		return nil, nil
	case e.isFolder:
		return e.children(), nil
	case !isArchive(e.name):
		return nil, nil
	}
	limit := int64(maxUnpacked)
	if isLone {
		limit = archive.MaxUnpacked
	}
	listing, err := e.file().Unpack(ctx, c.options.NameEncoding, limit)
	if err != nil {
		return nil, nil
	}
	return folderEntry(e.name, listing).children(), listing
}

// A place says how deep some entries lie.
type place struct {
	depth    int // as in roster.Person
	level    int // the same, but with any wrapper round the class
	isPacked bool
}

// peopleIn returns what the names of some entries say, and those of all that is inside them.
// It opens no archive inside a student's archive.
func (c *Class) peopleIn(ctx context.Context, entries []*entry, at place) (people []roster.Person) {
	p, labels := c.platformOf(entries)
	isLone := len(c.withWork(entries)) == 1
	for _, e := range entries {
		if l, isLabelled := labels[e]; isLabelled {
			people = append(people, roster.Person{Name: l.name, ID: l.id, Platform: p.name, Depth: at.depth})
		}
		if isUnmistakable(e.name) || e.isHidden() || at.depth > 0 && c.isOnlyDocuments(e) {
			continue
		}
		people = append(people, plainPerson(e, at.depth))
		if at.level == maxDepth || !e.isFolder && at.isPacked {
			continue
		}
		inside, listing := c.contentsOf(ctx, e, isLone)
		inner := at
		inner.level++
		if mayBeWrapper := isLone && at.depth == 0; !mayBeWrapper {
			inner.depth++
			inner.isPacked = at.isPacked || listing != nil
		}
		people = append(people, c.peopleIn(ctx, inside, inner)...)
		if listing != nil {
			listing.Close()
		}
	}
	return people
}

// openParts replaces each folder or archive that is a part of the class by its entries.
func (c *Class) openParts(ctx context.Context, entries []*entry, level int) (opened []*entry) {
	isLone := len(c.withWork(entries)) == 1
	for _, e := range entries {
		var inside []*entry
		var listing *files.Listing
		if level < maxDepth {
			inside, listing = c.contentsOf(ctx, e, isLone)
		}
		if inside == nil || !c.isPart(ctx, e, inside, isLone && level == 0) {
			if listing != nil {
				listing.Close()
			}
			opened = append(opened, e)
			continue
		}
		if listing != nil {
			c.listings = append(c.listings, listing)
			inside = withoutCopies(inside, entries)
		}
		opened = append(opened, c.openParts(ctx, inside, level+1)...)
	}
	return opened
}

// isPart reports whether a folder or archive holds part of the class, and not one student's work. It does
// if its name shows no row but a name inside does, or if its programs show several other rows.
// A wrapper round the whole download adds no depth, so short ids inside it still count.
func (c *Class) isPart(ctx context.Context, e *entry, inside []*entry, isWrapper bool) bool {
	own := c.options.Roster.Find(plainPerson(e, 0)).Shown
	if n, _, isCanvas := parseCanvas(e.name); isCanvas && own == nil && !e.isFolder {
		own = c.options.Roster.Find(roster.Person{Name: n.name, ID: n.user, Platform: roster.Canvas}).Shown
	}
	if own != nil {
		inside = slices.DeleteFunc(slices.Clone(inside), c.isOnlyDocuments)
	}
	others := map[*roster.Student]bool{}
	for _, p := range c.peopleIn(ctx, inside, place{isPacked: true}) {
		if !isWrapper || own != nil {
			p.Depth++
		}
		m := c.options.Roster.Find(p)
		if own == nil && (m.Shown != nil || p.Platform != roster.Plain && p.Platform != roster.Canvas) {
			return true
		}
		for _, s := range m.Owners {
			others[s] = true
		}
	}
	maps.DeleteFunc(others, func(s *roster.Student, _ bool) bool { return slices.Contains(own, s) })
	switch {
	case len(others) > 1 && own != nil:
		c.say("note: %s holds the programs of several others, so its entries are read one by one", e.name)
	case len(others) == 1 && len(own) == 1:
		for other := range others {
			c.say("note: %s counts for %v, although a name inside it shows %v", e.name, own[0], other)
		}
	}
	return len(others) > 1
}

// showsRostersIDs reports whether most of the names that fit
// Canvas's pattern have the roster's ids for its numbers.
func (c *Class) showsRostersIDs(labels map[*entry]label) bool {
	r := c.options.Roster
	if r == nil {
		return false
	}
	showing := 0
	for e, l := range labels {
		if r.Find(roster.Person{Name: l.name, ID: l.id, Platform: roster.Canvas}).ByID {
			return false
		}
		if r.Find(plainPerson(e, 0)).ByID && !r.Find(PersonNamed(l.file, false)).ByID {
			showing++
		}
	}
	return 2*showing > len(labels)
}

// groupByRow makes a contestant of each entry that shows one row, and returns the rest.
func (c *Class) groupByRow(entries []*entry) (groups []*group, rest []*entry) {
	for _, e := range entries {
		var owners []*roster.Student
		if r := c.options.Roster; r != nil && !isClutter(e.name) && (!e.isHidden() || c.mayHoldWork(e)) {
			owners = r.Find(plainPerson(e, 0)).Owners
		}
		if owners == nil {
			rest = append(rest, e)
			continue
		}
		groups = append(groups, &group{name: plainName(e), id: owners[0].ID, entries: []*entry{e}})
	}
	// A contestant is named after the first entry, which should be a program.
	isDocument := func(g *group) int { return 1 - len(c.withWork(g.entries)) }
	slices.SortStableFunc(groups, func(a, b *group) int {
		return cmp.Or(isDocument(a)-isDocument(b), len(a.name)-len(b.name))
	})
	return groups, rest
}

// findRows gives each submission of a download its owners, and joins those that have the same one.
func (c *Class) findRows(submissions []*Submission) (joined []*Submission, _ error) {
	if c.options.Roster == nil {
		return submissions, nil
	}
	byOwner := map[*roster.Student]*Submission{}
	for _, s := range submissions {
		s.Match = c.options.Roster.Find(roster.Person{Name: s.Name, ID: s.ID, Platform: s.Platform})
		if err := s.CheckRepeats(); err != nil {
			return nil, err
		}
		if s.IsPartial {
			s.PartialNames = []string{s.Name}
		}
		if s.Owners == nil && s.Shown != nil {
			c.say("note: %s shows %s, so no row gets its mark", s.Name, listRows(s.Shown))
		}
		if len(s.Owners) != 1 {
			joined = append(joined, s)
			continue
		}
		first := byOwner[s.Owners[0]]
		if first != nil && !areTwoPeople(first, s) {
			c.join(first, s)
			continue
		}
		byOwner[s.Owners[0]] = cmp.Or(first, s)
		joined = append(joined, s)
	}
	c.dropContested(slices.Concat(c.Submissions, joined))
	return joined, nil
}

func listRows(students []*roster.Student) string {
	var rows []string
	for _, s := range students {
		rows = append(rows, s.String())
	}
	return files.FirstFew(rows, 5)
}

// areTwoPeople reports whether a platform tells two submissions apart that the roster does not.
func areTwoPeople(a, b *Submission) bool {
	areSure := a.ByID && b.ByID
	return a.Platform != roster.Plain && a.Platform == b.Platform && a.ID != b.ID && !areSure
}

// dropContested gives a row that two people claim by its name to neither.
func (c *Class) dropContested(submissions []*Submission) {
	claims := map[*roster.Student][]*Submission{}
	for _, s := range submissions {
		if len(s.Shown) == 1 {
			claims[s.Shown[0]] = append(claims[s.Shown[0]], s)
		}
	}
	for _, s := range submissions {
		if len(s.Owners) != 1 || s.ByID {
			continue
		}
		isRival := func(other *Submission) bool { return areTwoPeople(s, other) }
		if slices.ContainsFunc(claims[s.Owners[0]], isRival) {
			c.say("note: %s (%s) and another show %v, so no row gets its mark", s.Name, s.ID, s.Owners[0])
			s.Owners = nil
		}
	}
}

// join adds a further entry's files to a submission, under its name if it is a folder.
func (c *Class) join(s, other *Submission) {
	s.PartialNames = append(s.PartialNames, other.PartialNames...)
	if c.options.Outputs != nil {
		s.Others = append(s.Others, other)
		return
	}
	for _, f := range other.files {
		if f.entry == "" {
			f.name = strings.TrimLeft(other.Name, ".") + "/" + f.name
		}
		s.files = append(s.files, f)
	}
}

// replaceRows gives each row to a later download's submission, unless only an earlier one holds any work.
// It returns the later submissions that count.
func (c *Class) replaceRows(ctx context.Context, later []*Submission, title string) []*Submission {
	earlier := map[*roster.Student][]*Submission{}
	for _, s := range c.Submissions {
		for _, owner := range s.Owners {
			earlier[owner] = append(earlier[owner], s)
		}
	}
	isDropped := map[*Submission]bool{}
	drop := func(s *Submission, owner *roster.Student) {
		s.Owners = slices.DeleteFunc(slices.Clone(s.Owners), func(o *roster.Student) bool { return o == owner })
		isDropped[s] = len(s.Owners) == 0
	}
	for _, s := range later {
		for _, owner := range s.Owners {
			if earlier[owner] == nil {
				continue
			}
			if !c.holdsWork(ctx, s) {
				c.say("note: %s in %s holds nothing to judge, so the earlier work of %v counts", s.Name, title, owner)
				drop(s, owner)
				continue
			}
			c.say("note: %v is in %s too, which replaces the earlier submission", owner, title)
			for _, old := range earlier[owner] {
				if old.Platform == roster.Moodle && s.Platform == roster.Plain && len(old.Owners) == 1 {
					s.Platform, s.ID = old.Platform, old.ID // so that Moodle takes its feedback
				}
				drop(old, owner)
			}
		}
	}
	c.Submissions = slices.DeleteFunc(c.Submissions, func(s *Submission) bool { return isDropped[s] })
	return slices.DeleteFunc(later, func(s *Submission) bool { return isDropped[s] })
}

// holdsWork reports whether a submission has a source, or an output for some test. It is also
// true if we could not read the files, so that our own failure does not discard a student's work.
func (c *Class) holdsWork(ctx context.Context, s *Submission) bool {
	if outputs := c.options.Outputs; outputs != nil {
		return slices.ContainsFunc(append(slices.Clone(s.Others), s), func(s *Submission) bool {
			tree, closeAll, unread := s.Unpack(ctx)
			defer closeAll()
			return cmp.Or(outputs.Match(tree)...) != nil || build.ResultOf(unread).Err != nil
		})
	}
	contents, err := s.Read(ctx)
	hasSource := slices.ContainsFunc(slices.Collect(maps.Keys(contents.Needed)), build.IsSource)
	return hasSource || err != nil || build.ResultOf(contents.Unread).Err != nil
}
