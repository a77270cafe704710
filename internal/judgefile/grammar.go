package judgefile

import (
	"fmt"
	"strings"

	"github.com/candyring/candyring/internal/candy"
)

// The grammar takes one line of numbers at a time. It holds each case to its lines,
// which catches a missing or extra number before that shifts the later cases.

type state int

const (
	betweenCases state = iota
	inCounts           // an N has been read, but not all its counts
	undecided          // the last line had one number, and the next line tells whether it was a count
	terminated         // the 0 that ends the cases has been read
)

// fileState is what the grammar knows of the file so far.
type fileState struct {
	state  state
	begun  bool // the first case has started, so no more titles can come
	inline bool // each case is one line
	cases  int  // admitted or refused

	announced  int64 // by a counted file; 0 before its first line
	header     position
	terminator int // the line of the 0 that ends the cases

	// maybeCounted means that the first lines would suit a counted file. A fault then gets a hint.
	maybeCounted bool
}

// takeNumbers takes the current line, which has at least one number.
func (f *Framer) takeNumbers() error {
	if f.file.state == undecided {
		if err := f.decideByLine(); err != nil {
			return err
		}
	}
	switch {
	case f.file.state == inCounts:
		return f.takeCounts()
	case f.file.state == terminated:
		return f.afterTerminator(0)
	case f.options.Format.Counted && f.file.announced == 0:
		return f.takeHeader()
	}
	return f.takeN()
}

func (f *Framer) takeHeader() error {
	f.file.announced = f.line.token(0).value
	f.file.header = f.line.at(0)
	if len(f.line.numbers) > 1 {
		return f.hintedf(f.line.at(1), "the number of cases must stand alone on its line")
	}
	if f.file.announced < 1 {
		return f.file.header.errorf("the number of cases is %d", f.file.announced)
	}
	return nil
}

// takeN takes the line that starts a case.
func (f *Framer) takeN() error {
	file := &f.file
	if !file.begun {
		file.begun = true
		file.inline = len(f.line.numbers) > 1
		f.titles.report(f.options.Note)
	}
	n := int(f.line.numbers[0])
	start := f.line.at(0)
	switch {
	case n == 0 && f.options.Format.Terminated:
		return f.takeTerminator()
	case n == 0:
		flags := formatFlags(func(f *Format) bool { return f.Terminated })
		return start.errorf("N is 0; if that ends the cases, use %s", flags)
	case f.options.Format.Counted && int64(file.cases) == file.announced:
		return f.hintedf(start, "more cases than the %d that line %d announces", file.announced, file.header.line)
	case n > candy.MaxChildren:
		value := f.line.token(0).value
		if file.cases == 0 && !file.inline && value > 0 {
			file.maybeCounted = true
		}
		return f.hintedf(start, "N is %d, outside 1 to %d", value, candy.MaxChildren)
	}
	return f.openCase(n, start)
}

func (f *Framer) takeTerminator() error {
	f.file.state = terminated
	f.file.terminator = f.line.number
	if len(f.line.numbers) > 1 {
		return f.afterTerminator(1)
	}
	return nil
}

func (f *Framer) afterTerminator(number int) error {
	return f.line.at(number).errorf("a number after the 0 that ends the cases on line %d", f.file.terminator)
}

// takeFault ends the file with a fault in a line's text.
func (f *Framer) takeFault(fault *Error) error {
	// The faulty line shows that a 0 before it did not end the file. So that 0 was a count.
	if f.file.state == undecided && !f.open.hasRows {
		f.continueCase()
	}
	return fault
}

// takeEnd checks that the file may end here.
func (f *Framer) takeEnd() error {
	file := &f.file
	if file.state == undecided {
		if f.open.mayBeTerminated {
			return f.truncated(len(f.open.counts) - 1)
		}
		f.continueCase()
	}
	switch {
	case file.state == inCounts:
		return f.truncated(len(f.open.counts))
	case int64(file.cases) < file.announced:
		return f.hintedf(file.header, "too few cases: %d are announced, and the file holds %d",
			file.announced, file.cases)
	case file.cases == 0 && f.titles.lines > 0:
		return f.titles.at.errorf("the file holds text, and no case")
	case file.cases == 0:
		return position{1, 1}.errorf("the file holds no case")
	case f.options.Format.Terminated && file.state != terminated:
		f.strict.once(position{f.line.number + 1, 1}, "no 0 ends the cases")
	}
	return nil
}

// hintedf returns a fault that may come from reading the file in the wrong format. It adds a hint if so.
func (f *Framer) hintedf(at position, format string, args ...any) error {
	fault := at.errorf(format, args...)
	counted := f.options.Format.Counted
	flags := formatFlags(func(other *Format) bool { return other.Counted != counted })
	switch {
	case counted && f.file.cases <= 1:
		fault.Text += "; if the file does not start with the number of cases, use " + flags
	case !counted && f.file.maybeCounted:
		fault.Text += "; if the file starts with the number of cases, use " + flags
	}
	return fault
}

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

// An Error is a fault at a position in a file. Lines and columns count from 1.
// A column counts characters, not bytes.
type Error struct {
	Line, Column int
	Text         string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Text) }

// InWords is Error for a message that has no file's name before it.
func (e *Error) InWords() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Text)
}

// A position is a line and a column, as in an Error.
type position struct{ line, column int }

func (p position) errorf(format string, args ...any) *Error {
	return &Error{Line: p.line, Column: p.column, Text: fmt.Sprintf(format, args...)}
}
