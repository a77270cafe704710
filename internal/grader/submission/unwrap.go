package submission

import (
	"context"
	"slices"
	"time"
)

// unwrap replaces each folder or archive that holds contestants, and is none itself, by its entries.
// It goes by the names alone, for a class with no roster.
// nesting counts the archives that have been opened on the way.
func (c *Class) unwrap(ctx context.Context, entries []*entry, nesting int) []*entry {
	var unwrapped []*entry
	_, labels := bestFit(entries)
	groups, _ := c.groupPlain(entries)
	// A class list or a handout may lie beside the wrapper.
	programs, _ := c.groupPlain(c.withWork(entries))
	for _, e := range entries {
		_, isLabelled := labels[e]
		isLone := len(programs) == 1 && (len(groups) == 1 || !longNumber().MatchString(e.name))
		var inside []*entry
		innerNesting := nesting
		switch {
		case isUnmistakable(e.name) || isClutter(e.name):
		case e.isFolder:
			inside = c.contestantsIn(ctx, e, isLone)
		case isArchive(e.name) && nesting < maxNesting && (isLone || !isLabelled):
			inside = c.downloadIn(ctx, e, isLone)
			innerNesting++
		}
		if inside == nil {
			unwrapped = append(unwrapped, e)
			continue
		}
		if !e.isFolder {
			inside = withoutCopies(inside, entries)
		}
		unwrapped = append(unwrapped, c.unwrap(ctx, inside, innerNesting)...)
	}
	return unwrapped
}

// withoutCopies is for a download that is kept beside the files that were unpacked from it.
func withoutCopies(packed, beside []*entry) []*entry {
	return slices.DeleteFunc(packed, func(e *entry) bool { return slices.ContainsFunc(beside, e.isCopyOf) })
}

func (e *entry) isCopyOf(other *entry) bool {
	return e.name == other.name && !e.isFolder && !other.isFolder && e.file().Size == other.file().Size
}

// contestantsIn returns the entries of a folder that is a wrapper, or else nil.
func (c *Class) contestantsIn(ctx context.Context, e *entry, isLone bool) []*entry {
	inside := e.children()
	if c.isSection(e, inside) {
		return inside
	}
	if !isLone {
		return nil
	}
	whole := c.newSubmission(e.name, "")
	whole.addEntry(e, label{})
	_, labels := bestFit(inside)
	if len(labels) > 0 || len(c.idsOf(inside)) > 1 || c.holdsSeveral(ctx, whole) {
		return inside
	}
	return nil
}

// downloadIn returns the entries of an archive whose names show it to be a class's download, or else nil.
func (c *Class) downloadIn(ctx context.Context, e *entry, isLone bool) []*entry {
	inside, listing := c.contentsOf(ctx, e, isLone)
	if listing == nil {
		return nil
	}
	if len(inside) == 1 && inside[0].isFolder && c.isSection(inside[0], inside[0].children()) {
		inside = inside[0].children()
	}
	_, labels := bestFit(inside)
	if !c.isSection(e, inside) && (!isLone || len(labels) < 2 && len(c.idsOf(inside)) < 2) {
		listing.Close()
		return nil
	}
	c.listings = append(c.listings, listing)
	return inside
}

// isSection reports whether the names inside an entry show a part of a class, and not one student's work.
func (c *Class) isSection(e *entry, inside []*entry) bool {
	if slices.ContainsFunc(inside, func(child *entry) bool { return isUnmistakable(child.name) }) {
		return true
	}
	names := map[string]bool{}
	users := map[string]bool{}
	for _, l := range readCanvas(inside) {
		names[l.name] = true
		users[l.id] = true
	}
	ids := c.idsOf(c.withWork(inside))
	hasSeveralPeople := len(ids) > 1 && !areDates(ids) || len(names) > 1 && len(users) > 1
	return hasSeveralPeople && !longNumber().MatchString(e.name)
}

func (c *Class) withWork(entries []*entry) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !c.mayHoldWork(e) })
}

func (c *Class) idsOf(entries []*entry) (ids []string) {
	groups, _ := c.groupPlain(entries)
	for _, g := range groups {
		if g.id != "" {
			ids = append(ids, g.id)
		}
	}
	return ids
}

// areDates reports whether every number is a date. Such numbers mark one student's drafts, and are no ids.
func areDates(numbers []string) bool {
	return !slices.ContainsFunc(numbers, func(number string) bool {
		_, long := time.Parse("20060102", number)
		_, short := time.Parse("060102", number)
		return long != nil && short != nil
	})
}
