package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader"
)

// gridWidth is how many tests fit across a printed page.
const gridWidth = 30

type classView struct {
	Summary        string
	Review, Causes []causeRow
	Bands          []band
	Grids          [][]gridRow
	Legend         []testResult
	Facts          []string
}

// A band is one bar in the spread of scores.
type band struct {
	Label        string
	Count, Width int // Width is in per cent.
}

type causeRow struct {
	Name, Explanation string
	People            []person
}

type gridRow struct {
	person
	Cells  []testResult
	Counts string // of each verdict, if there is no grid
}

func (s *site) classPage() ([]byte, error) {
	all := s.book.Contestants
	passed := 0
	view := classView{
		Review: s.reviewRows(),
		Bands:  s.bands(),
		Causes: s.causeRows(),
		Facts:  s.factsOf(new(grader.Contestant)),
	}
	columns := len(s.book.Tests)
	if columns > maxColumns {
		columns = 0
	}
	view.Grids = make([][]gridRow, max(1, (columns+gridWidth-1)/gridWidth))
	for _, c := range all {
		if hasFullMarks(c) {
			passed++
		}
		row := gridRow{person: s.people[c]}
		for _, test := range firstOfEachVerdict(c) {
			r := s.resultOf(c, test)
			row.Counts += fmt.Sprintf("%d %s ", c.Count(r.Verdict), r.Verdict)
			if !slices.ContainsFunc(view.Legend, func(other testResult) bool { return other.Verdict == r.Verdict }) {
				view.Legend = append(view.Legend, r)
			}
		}
		for i := range view.Grids {
			row.Cells = nil
			for test := i * gridWidth; test < min(columns, (i+1)*gridWidth); test++ {
				row.Cells = append(row.Cells, s.resultOf(c, test))
			}
			view.Grids[i] = append(view.Grids[i], row)
		}
	}
	view.Summary = fmt.Sprintf(s.words.Summary, passed, len(all), len(s.book.Tests))
	slices.SortFunc(view.Legend, func(a, b testResult) int { return cmp.Compare(a.Verdict, b.Verdict) })
	return render(s, "class.html", view)
}

// reviewRows has a row for each reason, and for each group that shares its code.
func (s *site) reviewRows() (rows []causeRow) {
	everyone := slices.Concat(s.book.Contestants, s.book.Absent)
	for _, reason := range grader.Reasons {
		rowOf := map[*grader.Contestant]int{} // by the first of a group, or nil
		for _, c := range everyone {
			if !slices.Contains(c.Review, reason) {
				continue
			}
			var first *grader.Contestant
			if reason == grader.SameCode {
				first = c.SameCode[0]
			}
			if _, known := rowOf[first]; !known {
				rowOf[first] = len(rows)
				rows = append(rows, causeRow{Name: string(reason), Explanation: s.words.Reasons[reason]})
			}
			row := &rows[rowOf[first]]
			row.People = append(row.People, s.people[c])
		}
	}
	partial := causeRow{Explanation: s.words.PartialName}
	zero := causeRow{Explanation: s.words.ZeroForMoodle}
	for _, c := range s.book.Contestants {
		if from := c.Submission; from != nil && from.PartialNames != nil && len(from.Owners) > 0 {
			p := s.people[c]
			p.Label = escape.Text(strings.Join(from.PartialNames, ", ") + " → " + from.Owners[0].Name)
			partial.People = append(partial.People, p)
		}
		isWritten := !slices.Contains(c.Review, grader.NotOnRoster) &&
			!slices.Contains(c.Review, grader.AlreadyMarked)
		if s.isForMoodle && isWritten && s.people[c].Mark == "0" {
			zero.People = append(zero.People, s.people[c])
		}
	}
	return withPeople(append(rows, partial, zero))
}

func withPeople(rows []causeRow) []causeRow {
	return slices.DeleteFunc(rows, func(row causeRow) bool { return row.People == nil })
}

func hasFullMarks(c *grader.Contestant) bool {
	return c.IsJudged() && c.Count(check.Accepted) == c.Valid()
}

// bands returns the full score, and then each fifth from the highest down.
func (s *site) bands() []band {
	var bands []band
	for _, label := range []string{"100%", "80–99%", "60–79%", "40–59%", "20–39%", "0–19%"} {
		bands = append(bands, band{Label: label})
	}
	most := 1
	for _, p := range s.people {
		if p.Mark == "" {
			continue
		}
		b := &bands[5-5*p.Accepted/p.Total]
		b.Count++
		most = max(most, b.Count)
	}
	for i := range bands {
		bands[i].Width = 100 * bands[i].Count / most
	}
	return bands
}

// causeRows ends with those who crash at a known line,
// those who have no program, and those whose cause is not known.
func (s *site) causeRows() (rows []causeRow) {
	for _, t := range tallies(s.book) {
		row := causeRow{Name: t.mistake.Name, Explanation: t.mistake.In(s.language).Explanation}
		for _, c := range t.contestants {
			row.People = append(row.People, s.people[c])
		}
		rows = append(rows, row)
	}
	unbuilt := causeRow{Explanation: s.words.DidNotCompile}
	crashed := causeRow{Explanation: s.words.CrashesAtALine}
	unknown := causeRow{Explanation: s.words.NoCause}
	for _, c := range s.book.Contestants {
		switch {
		case s.people[c].Mark == "":
		case len(c.Cause.Mistakes) > 0:
		case slices.ContainsFunc(c.Results, isCompileError):
			unbuilt.People = append(unbuilt.People, s.people[c])
		case c.Location != nil:
			p := s.people[c]
			p.Label += fmt.Sprintf(" (%s:%d)", escape.Text(c.Location.File), c.Location.Line)
			crashed.People = append(crashed.People, p)
		case hasFailedATest(c):
			unknown.People = append(unknown.People, s.people[c])
		}
	}
	return withPeople(append(rows, crashed, unbuilt, unknown))
}

func hasFailedATest(c *grader.Contestant) bool {
	return slices.ContainsFunc(c.Results, func(r grader.Result) bool {
		return r.Verdict.Tested() && r.Verdict.Failed()
	})
}
