package judgefile

import (
	"github.com/candyring/candyring/internal/candy"
)

// This file is the fast path of framing. It takes only cases that the grammar would admit at once and
// without a message, and it looks only at how many numbers each line has. The grammar gets all the rest.

// maxFastCases is how many cases are framed before their counts are checked together.
const maxFastCases = 128

func (f *Framer) canFrameFast(c *Chunk) bool {
	return f.file.cases > 0 && f.file.state == betweenCases && (f.strict == nil || c.isCanonical)
}

// fastFrame adds cases from the chunk's lines from to to, and returns the line after the last of them.
// If a count in those cases is refused, fastFrame adds none of them, and returns false.
func (f *Framer) fastFrame(c *Chunk, from, to int) (end int, admitted bool) {
	b := f.block
	limits := f.options.Limits
	counts := b.Batch.Counts
	bounds := c.bounds[:to+1]
	known := b.Batch.Len()
	most := known + f.casesAllowed(maxFastCases)
	end = from
	for line := from; b.Batch.Len() < most && line < to; {
		start := bounds[line].number
		if bounds[line+1].number == start {
			line++ // It is blank.
			continue
		}
		n := int(counts[start])
		if !limits.AdmitsChildren(n) {
			break
		}
		size := f.linesOfCase(c, bounds[line:], n)
		isCanonical := size == 2 || size == 1+n && f.options.Format.Column
		if size == 0 || f.strict != nil && !isCanonical {
			break
		}
		number := f.line.number + 1 + line - from
		b.Batch.Spans = append(b.Batch.Spans, candy.Span{Start: int32(start + 1), Size: int32(n)})
		b.Lines = append(b.Lines, number)
		line += size
		if size == 2 {
			line += b.addTwoLineCases(bounds[line:], number+2, most-b.Batch.Len(), &limits)
		}
		end = line
	}
	// With a valid count in the place of each N, one long array can be checked at once.
	added := b.Batch.Spans[known:]
	for _, span := range added {
		counts[span.Start-1] = uint16(limits.MinCount)
	}
	if !limits.AdmitsCounts(counts[bounds[from].number:bounds[end].number]) {
		for _, span := range added {
			counts[span.Start-1] = uint16(span.Size)
		}
		b.Batch.Spans = b.Batch.Spans[:known]
		b.Lines = b.Lines[:known]
		return end, false
	}
	f.file.cases += len(added)
	f.line.number += end - from
	if len(added) > 0 {
		f.filler = 0
	}
	return end, true
}

// addTwoLineCases is a tighter loop for the usual layout: N on one line, and two or more
// counts on the next. It takes the number of its first line, and returns how many lines it took.
func (b *Block) addTwoLineCases(bounds []bound, number, most int, limits *candy.Limits) (taken int) {
	spans := b.Batch.Spans
	lines := b.Lines
	counts := b.Batch.Counts
	fewest := uint32(max(2, limits.MinChildren))
	others := uint32(limits.MaxChildren) - fewest
	for bounds = bounds[:min(len(bounds), 2*most+1)]; len(bounds) > 2; bounds = bounds[2:] {
		start := bounds[1].number
		n := bounds[2].number - start
		if start != bounds[0].number+1 || n-fewest > others || uint32(counts[start-1]) != n {
			break
		}
		spans = append(spans, candy.Span{Start: int32(start), Size: int32(n)})
		lines = append(lines, number+taken)
		taken += 2
	}
	b.Batch.Spans = spans
	b.Lines = lines
	return taken
}

// casesAllowed returns how many of some further cases the file may have.
func (f *Framer) casesAllowed(cases int) int {
	if f.options.Format.Counted {
		return int(min(int64(cases), f.file.announced-int64(f.file.cases)))
	}
	return cases
}

// linesOfCase returns how many lines the case at bounds[0] takes, or 0 if the grammar must decide.
func (f *Framer) linesOfCase(c *Chunk, bounds []bound, n int) int {
	start := bounds[0].number
	after := start + 1 + uint32(n)
	switch {
	case f.file.inline && bounds[1].number == after && startsWithNumber(c.text[bounds[0].text:]):
		return 1
	case f.file.inline || bounds[1].number != start+1 || len(bounds) < 3:
		return 0
	case bounds[2].number-bounds[1].number > 1:
		return linesOfRows(bounds, after)
	case len(bounds) < n+2 || !c.oneNumberPerLine && !hasOneNumberPerLine(bounds[:n+2]):
		return 0
	case f.options.Format.Terminated && f.block.Batch.Counts[after-1] == 0:
		return 0 // The last count stands alone, so it may be the 0 that ends the cases.
	}
	return 1 + n
}

// linesOfRows returns how many lines a case takes whose counts are in rows of two or more, or 0.
func linesOfRows(bounds []bound, after uint32) int {
	for i := 2; i < len(bounds) && bounds[i].number-bounds[i-1].number > 1; i++ {
		if bounds[i].number == after {
			return i
		}
		if bounds[i].number > after {
			break
		}
	}
	return 0
}

// startsWithNumber reports whether only spaces and tabs come before the first digit of a line.
func startsWithNumber(line []byte) bool {
	for _, c := range line {
		if c != ' ' && c != '\t' {
			return isDigit(rune(c))
		}
	}
	return false
}
