package judgefile

import (
	"strings"

	"github.com/candyring/candyring/internal/candy"
)

// An openCase is the case that the grammar is reading.
type openCase struct {
	n        int
	start    position // of N
	counts   []uint16
	refusals []refusal

	hasRows         bool     // some line of counts had several numbers
	lastWasSingle   bool     // the latest line had one number
	mayBeTerminated bool     // that number was a 0, in a format that ends with a 0
	last            position // of that number
}

type refusal struct {
	at    position
	fault *candy.Fault
}

// openCase starts a case whose N is the first number of the current line.
func (f *Framer) openCase(n int, start position) error {
	f.open = openCase{n: n, start: start, counts: f.open.counts[:0]}
	f.refuse(start, f.options.Limits.CheckChildren(n))
	l := &f.line
	have := len(l.numbers) - 1
	switch {
	case !f.file.inline && have > 0:
		return f.hintedf(start, "a line of %d numbers where an N should stand alone; "+
			"an N is missing, or the case before has too many counts", have+1)
	case !f.file.inline:
		f.file.state = inCounts
		return nil
	case start.column > 1 && strings.ContainsAny(l.token(0).gap, ",;"):
		return position{start.line, 1}.errorf("an empty cell comes before the first number, so N may be missing")
	case have > n:
		return f.hintedf(l.at(1+n), "too many counts: N is %d, and the line holds %d", n, have)
	case have < n:
		return f.hintedf(start, "too few counts: N is %d, and the line holds %d; "+
			"in this file each case is one line", n, have)
	}
	f.strict.once(start, "N shares its line with the counts")
	f.addCounts(1)
	f.continueCase()
	return nil
}

// takeCounts takes a line of counts that follows an N on a line of its own.
func (f *Framer) takeCounts() error {
	c := &f.open
	l := &f.line
	size := len(l.numbers)
	have := len(c.counts)
	if f.file.cases == 0 && have == 0 {
		f.file.maybeCounted = size == 1 || size != c.n && size == int(l.numbers[0])+1
	}
	switch {
	case size > c.n-have:
		return f.hintedf(l.at(c.n-have), "too many counts for the N of %d on line %d", c.n, c.start.line)
	case c.lastWasSingle && size > 1, c.hasRows && size == 1 && have+1 < c.n:
		return f.hintedf(l.at(0), "rows and lone numbers mix in the case on line %d, "+
			"whose N is %d; a count may be missing", c.start.line, c.n)
	case have > 0 && f.strict != nil && (!f.options.Format.Column || c.hasRows):
		f.strict.once(l.at(0), "a case's counts take more than one line")
	}
	f.addCounts(0)
	c.hasRows = c.hasRows || size > 1
	c.lastWasSingle = size == 1
	c.mayBeTerminated = size == 1 && l.numbers[0] == 0 && f.options.Format.Terminated

	// A single number after rows may be the next N, and a single 0 may end the cases.
	if c.mayBeTerminated || c.lastWasSingle && c.hasRows {
		c.last = l.at(0)
		f.file.state = undecided
		return nil
	}
	f.continueCase()
	return nil
}

// decideByLine settles an undecided number, now that the current line of numbers follows it.
func (f *Framer) decideByLine() error {
	if f.open.hasRows && len(f.line.numbers) > 1 {
		return f.hintedf(f.open.last, "this may be the last count of the case on line %d, or the next N; "+
			"either a count or an N is missing", f.open.start.line)
	}
	f.continueCase()
	return nil
}

// addCounts adds the numbers of the current line to the case, from a given number on.
func (f *Framer) addCounts(from int) {
	counts := f.line.numbers[from:]
	before := len(f.open.counts)
	f.open.counts = append(f.open.counts, counts...)
	if f.options.Limits.AdmitsCounts(counts) {
		return
	}
	for i := 0; i < len(counts) && f.wantsFaults(); i++ {
		t := f.line.token(from + i)
		f.refuse(position{f.line.number, t.column}, f.options.Limits.CheckCount(before+i+1, t.value))
	}
}

func (f *Framer) wantsFaults() bool { return len(f.open.refusals) == 0 || f.options.AllFaults }

// refuse records a fault of the case, unless the fault is nil.
func (f *Framer) refuse(at position, fault *candy.Fault) {
	if fault != nil {
		f.open.refusals = append(f.open.refusals, refusal{at, fault})
	}
}

// continueCase waits for more counts, or admits or refuses the case if it has them all.
func (f *Framer) continueCase() {
	c := &f.open
	if len(c.counts) < c.n {
		f.file.state = inCounts
		return
	}
	f.file.state = betweenCases
	f.file.cases++
	if len(c.refusals) == 0 {
		f.block.Batch.Add(c.counts)
		f.block.Lines = append(f.block.Lines, c.start.line)
		return
	}
	c.refusals[0].fault.Extendable = f.options.Limits.Extended().Admits(c.counts)
	faults := make([]*Error, len(c.refusals))
	for i, r := range c.refusals {
		faults[i] = &Error{Line: r.at.line, Column: r.at.column, Text: r.fault.Message(ExtendedName)}
	}
	f.options.Refused(faults)
}

func (f *Framer) truncated(have int) error {
	return f.hintedf(f.open.start, "N is %d, but the file ends after %d of its counts", f.open.n, have)
}
