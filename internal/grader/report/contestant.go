package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/mistake"
)

// A contestantView has nothing of any other contestant, so the page can be handed out.
type contestantView struct {
	person
	Passed, IsUnexplained, HasNoSource bool
	Notes                              []string
	Compiler, Unbuilt                  string
	Location, CompileError             *excerpt
	Problem                            string // of the example, unless that is a wrong answer
	Example                            *exampleView
	Warnings                           []*excerpt
	Rows                               []resultRow
	Listings                           []listing
	Facts                              []string // of how it was judged
}

type exampleView struct {
	Input, Expected string
	Actual          []piece
	IsCut           bool
	Games           *games // nil unless the game is the trouble
}

// A resultRow is the tests that went alike.
type resultRow struct {
	testResult
	Problem string
	Tests   string
	Count   int
	Usage   string // the highest
	kind    string // is equal for problems that differ only in their numbers
}

func (s *site) contestantPage(c *grader.Contestant) ([]byte, error) {
	view := contestantView{
		person: s.people[c],
		Passed: hasFullMarks(c),
		Notes:  s.notesOn(c),
		Facts:  s.factsOf(c),
	}
	view.Listings = s.listingsOf(c)
	view.HasNoSource = slices.Contains(c.Review, grader.NoSource)
	var place *excerpt
	if c.Location != nil {
		place = s.excerptAt(c, *c.Location)
		place.Hints = s.hintsFor(c, c.Location.Message)
	}
	if slices.ContainsFunc(c.Results, isCompileError) {
		view.Compiler = grader.Explain(c.Unbuilt, s.language)
		view.CompileError = place
		return render(s, "contestant.html", view)
	}
	view.Location = place
	if c.Unbuilt != nil {
		view.Unbuilt = grader.Explain(c.Unbuilt, s.language)
	}
	for _, warning := range c.Warnings {
		view.Warnings = append(view.Warnings, s.excerptAt(c, warning))
	}
	if c.Example != nil {
		view.Example = s.exampleOf(c)
		view.Problem = s.problemOfExample(c)
	}
	view.IsUnexplained = c.IsJudged() && hasFailedATest(c) && view.Causes == nil && view.Location == nil
	view.Rows = s.resultRows(c)
	return render(s, "contestant.html", view)
}

func (s *site) notesOn(c *grader.Contestant) (notes []string) {
	if uncounted := c.Count(check.Invalid) + c.Count(check.NotRun); uncounted > 0 && c.IsJudged() {
		notes = append(notes, fmt.Sprintf(s.words.Uncounted, c.Count(check.Invalid), c.Count(check.NotRun)))
	}
	if slices.ContainsFunc(c.Results, func(r grader.Result) bool { return r.Cases > 0 }) {
		notes = append(notes, s.words.OneByOne)
	}
	if c.Programs > 1 && c.Source != "" {
		notes = append(notes, fmt.Sprintf(s.words.BestOf, escape.Text(c.Source), c.Programs))
	}
	if slices.ContainsFunc(c.Results, func(r grader.Result) bool { return r.Erratic }) {
		notes = append(notes, s.words.Erratic)
	}
	return notes
}

func (s *site) factsOf(c *grader.Contestant) (facts []string) {
	rule := s.words.ShareRule
	if s.book.Marking.AllOrNothing {
		rule = s.words.AllOrNothingRule
	}
	facts = append(facts, fmt.Sprintf(rule, s.fullMark()))
	if limits := s.book.Limits; limits != nil {
		facts = append(facts, fmt.Sprintf(s.words.Limits, limits.Time.Seconds(), megabytes(limits)))
	}
	if c.Toolchain != "" {
		facts = append(facts, fmt.Sprintf(s.words.Toolchain, escape.Text(c.Toolchain)))
	}
	return append(facts, fmt.Sprintf(s.words.Date, s.now.Format("2006-01-02 15:04 -07:00")))
}

func (s *site) fullMark() string {
	return strconv.FormatFloat(cmp.Or(s.book.Marking.Full, grader.DefaultPoints), 'f', -1, 64)
}

func megabytes(limits *runner.Limits) float64 { return float64(limits.Memory) / (1 << 20) }

// problemOf says why a run failed, if its verdict does not.
func (s *site) problemOf(r grader.Result) string {
	o := r.Outcome
	problem := s.words.Endings[o.Ending]
	switch {
	case r.Verdict == check.Accepted || r.Verdict == check.MemoryLimit || problem == "":
		return ""
	case o.Crashed:
		problem = fmt.Sprintf(s.words.Crashed, strings.TrimPrefix(o.Status, "signal: "))
	case o.Ending == runner.Failed:
		problem = fmt.Sprintf(problem, o.ExitCode)
	}
	if o.Ending == runner.Failed && o.ErrorLine != "" {
		problem += " " + fmt.Sprintf(s.words.ItSaid, escape.QuoteLine(o.ErrorLine))
	}
	return problem
}

// problemOfExample is "" for a wrong answer, and for a crash that has its line.
func (s *site) problemOfExample(c *grader.Contestant) string {
	verdict := c.Example.Result.Verdict
	if verdict == check.TimeLimit && gamesOf(c).IsEndless {
		return s.words.Endless
	}
	i := slices.IndexFunc(c.Results, func(r grader.Result) bool { return r.Verdict == verdict })
	if i < 0 || verdict == check.WrongAnswer || verdict == check.RuntimeError && c.Location != nil {
		return ""
	}
	return cmp.Or(s.problemOf(c.Results[i]), s.words.Verdicts[verdict])
}

func (s *site) resultRows(c *grader.Contestant) (rows []resultRow) {
	const maxRows, maxNames = 20, 40
	var tests [][]int // of each row
	for test, r := range c.Results {
		row := resultRow{testResult: s.resultOf(c, test), Problem: s.problemOf(r)}
		if len(rows) >= maxRows {
			row.Problem = ""
		}
		row.kind = strings.Join(
			strings.FieldsFunc(row.Problem, func(r rune) bool { return !unicode.IsLetter(r) }),
			"",
		)
		i := slices.IndexFunc(rows, func(other resultRow) bool {
			return other.Verdict == row.Verdict && other.kind == row.kind
		})
		if i < 0 {
			i = len(rows)
			rows = append(rows, row)
			tests = append(tests, nil)
		}
		tests[i] = append(tests[i], test)
	}
	for i, own := range tests {
		var names []string
		var results []grader.Result
		for _, test := range own {
			names = append(names, s.testNames[test])
			results = append(results, c.Results[test])
		}
		if len(names) > maxNames {
			names = append(names[:maxNames], fmt.Sprintf(s.words.LeftOut, len(names)-maxNames))
		}
		rows[i].Tests = strings.Join(names, s.words.Comma)
		rows[i].Count = len(own)
		if results[0].Usage != nil {
			cpu, memory := usageCells(highestUsage(results))
			both := strings.TrimSuffix(cpu.text+s.words.Comma+memory.text, s.words.Comma)
			rows[i].Usage = fmt.Sprintf(s.words.Usage, both)
		}
	}
	return rows
}

func (s *site) exampleOf(c *grader.Contestant) *exampleView {
	e := c.Example
	actual, isCut := firstLines(s.decode(e.Result.Output.Text))
	view := &exampleView{Input: e.Input, Expected: e.Expected, IsCut: isCut || e.Result.Output.IsCut}
	view.Actual = s.piecesOf(actual)
	comparison := gamesOf(c)
	if comparison.Right == nil {
		return view
	}
	view.Games = drawGames(comparison, s.book.Format, s.words)
	direction := s.words.PassesLeft
	if c.Cause.Model != nil && c.Cause.Model.Mirrored {
		direction = s.words.PassesRight
	}
	view.Games.Notes = slices.Insert(view.Games.Notes, 0, direction)
	if !candy.Extended.AdmitsCounts(e.Circles[0]) {
		view.Games.Notes = append(view.Games.Notes, s.words.OddCounts)
	}
	return view
}

// gamesOf returns no games unless the game is the trouble:
// a model plays it wrongly, or an answer is just wrong.
func gamesOf(c *grader.Contestant) diagnose.Comparison {
	const maxPlayed = 100 // children
	e := c.Example
	if len(e.Circles) != 1 || len(e.Circles[0]) > maxPlayed || e.Result.Reading.Right {
		return diagnose.Comparison{}
	}
	comparison := diagnose.Compare(e.Circles[0], c.Cause.Model)
	// A cause that a rerun has proved has a model of that run, and not of this one.
	isForeseen := comparison.Wrong != nil &&
		(e.Result.Answered() || comparison.IsEndless && e.Result.Verdict == check.TimeLimit)
	isJustWrong := c.Cause.Mistakes == nil && c.Location == nil && e.Result.Answered()
	isRerun := slices.Contains(c.Cause.Mistakes, mistake.FileIO) ||
		slices.Contains(c.Cause.Mistakes, mistake.CountALine)
	if isForeseen && !isRerun || isJustWrong {
		return comparison
	}
	return diagnose.Comparison{}
}
