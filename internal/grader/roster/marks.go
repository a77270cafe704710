package roster

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// A Plan says which cells of a roster take whose mark.
type Plan struct {
	// Maximum is the full mark that the roster states, or 0. Unclear is that mark as it is written, if it
	// could be read in two ways. IsStrict means that no higher mark is imported.
	Maximum  float64
	Unclear  string
	IsStrict bool
	// IsMoodle means that the roster is Moodle's worksheet.
	IsMoodle bool

	roster *Roster
	owners [][]*Student // by contestant
}

// Plan takes the owners of each contestant's mark, and finds the column for the marks.
func (r *Roster) Plan(owners [][]*Student) (*Plan, error) {
	if len(slices.Concat(owners...)) == 0 {
		return nil, r.errNobody()
	}
	p := &Plan{roster: r, owners: owners}
	for _, t := range r.tables {
		if err := t.chooseMarks(r.options.Column); err != nil {
			return nil, err
		}
		if maximum, isClear := readMaximum(t.maximum()); isClear {
			p.Maximum = cmp.Or(p.Maximum, maximum)
		} else {
			p.Unclear = t.maximum()
		}
		p.IsMoodle = t.layout != nil && t.layout.platform == Moodle
	}
	p.IsStrict = p.IsMoodle && p.Maximum > 0
	return p, nil
}

func (t *table) chooseMarks(wanted string) (err error) {
	switch {
	case wanted == "" && t.layout != nil && len(t.layout.marks) == 1:
		t.marks = t.layout.marks[0]
	case wanted == "":
		return t.askFor("--column", "it does not show which column takes the marks")
	case t.takesNewColumns() && t.columnsNamed(wanted) == nil:
		t.marks = t.width()
		t.newHeader = escape.Cell(wanted)
	default:
		if t.marks, err = t.columnNamed("--column", wanted); err != nil {
			return err
		}
	}
	isNumber := t.layout != nil && t.marks <= len(t.layout.names)
	if t.marks == t.idColumn || slices.Contains(t.nameColumns, t.marks) || isNumber {
		return t.askFor("--column", t.describe(t.marks)+" holds who the students are")
	}
	return nil
}

// Blackboard's and Brightspace's headers hold the maximum.
var headerMaximum = lazyregexp.New(`(?:\[Total Pts: (?:up to )?|MaxPoints:)(\d[\d.,\pZ]*)`)

// takesNewColumns is false for a platform's sheet, since that imports only the columns that it has exported.
func (t *table) takesNewColumns() bool {
	return t.layout == nil && !slices.ContainsFunc(t.rows[t.header], func(header string) bool {
		return headerMaximum().MatchString(header) || header == "End-of-Line Indicator"
	})
}

// maximum returns the full mark as it is written, or "".
func (t *table) maximum() string {
	if t.layout != nil {
		return t.layout.maximumOf(t.marks)
	}
	if match := headerMaximum().FindStringSubmatch(t.label(t.marks)); match != nil {
		return strings.TrimSpace(match[1])
	}
	return ""
}

var (
	unclearNumber = lazyregexp.New(`^[1-9]\d{0,2}[.,]\d{3}$`)
	// This is a whole part, perhaps in groups of three digits, and any fraction.
	writtenNumber = lazyregexp.New(`^(\d+|\d{1,3}(?:[.,'\pZ]\d{3})+)(?:[.,](\d+))?$`)
)

// readMaximum gives 0 for "". It does not guess whether 1,000 is one or a thousand.
func readMaximum(text string) (value float64, isClear bool) {
	match := writtenNumber().FindStringSubmatch(text)
	if match == nil || unclearNumber().MatchString(text) {
		return 0, !strings.ContainsAny(text, "0123456789")
	}
	value, _ = strconv.ParseFloat(strings.Join(wordsOf(match[1]), "")+"."+match[2], 64)
	return value, true
}

// Columns says, for each sheet, which columns were taken for what.
func (p *Plan) Columns() (lines []string) {
	for _, t := range p.roster.tables {
		var parts []string
		switch {
		case t.idColumn >= 0:
			parts = append(parts, "the ids are in "+t.describe(t.idColumn))
		case t.layout != nil:
			parts = append(parts, "the ids are in "+t.describe(0))
		}
		if t.nameColumns != nil {
			parts = append(parts, "the names are in "+t.describe(t.nameColumns...))
		}
		parts = append(parts, "the marks go in the column "+escape.QuoteLine(cmp.Or(t.newHeader, t.label(t.marks))))
		lines = append(lines, t.place()+": "+strings.Join(parts, ", "))
	}
	return lines
}

// Has reports whether one of the contestants is on the roster.
func (p *Plan) Has(contestant int) bool { return len(p.owners[contestant]) > 0 }

// Absent returns the students who own no contestant's mark.
func (p *Plan) Absent() (absent []*Student) {
	isOwner := map[*Student]bool{}
	hasLongIDs := false
	for _, s := range slices.Concat(p.owners...) {
		isOwner[s] = true
		hasLongIDs = hasLongIDs || longNumber().MatchString(s.ID)
	}
	for _, t := range p.roster.tables {
		for _, s := range t.students {
			// A footer has a word or a count in the place of an id.
			lacksID := s.ID == "" || hasLongIDs && !longNumber().MatchString(s.ID)
			isFooter := s.Number == "" && t.idColumn >= 0 && lacksID
			if !isOwner[s] && !isFooter {
				absent = append(absent, s)
			}
		}
	}
	return absent
}

// A Mark is for one of the contestants. Feedback is plain text.
type Mark struct {
	Contestant int
	Points     float64
	Feedback   string
}

// bestMarks gives a student who owns several marks the best.
func (p *Plan) bestMarks(marks []Mark) map[*Student]Mark {
	best := map[*Student]Mark{}
	for _, mark := range marks {
		for _, s := range p.owners[mark.Contestant] {
			if earlier, hasOne := best[s]; !hasOne || mark.Points > earlier.Points {
				best[s] = mark
			}
		}
	}
	return best
}

// Kept returns the contestants whose mark would be left out of some cell, which the teacher has filled.
func (p *Plan) Kept(marks []Mark) (contestants []int) {
	for s, mark := range p.bestMarks(marks) {
		if p.actionFor(s, mark) == keep {
			contestants = append(contestants, mark.Contestant)
		}
	}
	slices.Sort(contestants)
	return slices.Compact(contestants)
}

// What becomes of the cell for a mark.
const (
	fill = iota
	agree
	replace
	keep
)

var placeholders = []string{"", "-", "–", "—", "needs grading", "in progress"}

func (p *Plan) actionFor(s *Student, mark Mark) int {
	t := s.table
	cell := t.cell(s.row, t.marks)
	old, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	hasFormula, isMerged := t.inspect(s.row, t.marks)
	switch {
	case isMerged || strings.EqualFold(cell, "EX"): // A merged cell may be another row's too. EX is excused.
		return keep
	case err == nil && old == mark.Points:
		return agree
	case slices.Contains(placeholders, strings.ToLower(cell)) && !hasFormula:
		return fill
	case p.roster.options.Overwrite:
		return replace
	}
	return keep
}

// Fill returns the roster's file with some marks.
func (p *Plan) Fill(marks []Mark) ([]byte, error) {
	best := p.bestMarks(marks)
	var changes []change
	for _, t := range p.roster.tables {
		changes = append(changes, p.changesTo(t, best)...)
	}
	return p.roster.save(changes)
}

func (p *Plan) changesTo(t *table, marks map[*Student]Mark) (changes []change) {
	decimalMark := t.decimalMark()
	isMarked := map[int]bool{}
	for _, s := range t.students {
		mark, hasMark := marks[s]
		if !hasMark {
			continue
		}
		action := p.actionFor(s, mark)
		if action == fill || action == replace {
			text := strings.Replace(strconv.FormatFloat(mark.Points, 'f', -1, 64), ".", decimalMark, 1)
			changes = append(changes, change{t.name, s.row, t.marks, text, true})
			isMarked[s.row] = true
		}
		l := t.layout
		if l == nil || l.feedback < 0 || l.feedback == t.marks {
			continue
		}
		if action == replace || action != keep && t.cell(s.row, l.feedback) == "" {
			changes = append(changes, change{t.name, s.row, l.feedback, html.EscapeString(mark.Feedback), false})
		}
	}
	if t.newHeader == "" {
		return changes
	}
	changes = append(changes, change{t.name, t.header, t.marks, t.newHeader, false})
	for row := t.header + 1; row < len(t.rows); row++ {
		if !isMarked[row] {
			changes = append(changes, change{sheet: t.name, row: row, column: t.marks})
		}
	}
	return changes
}

var decimal = lazyregexp.New(`^-?\d[\d.,]*?([.,])\d\d?$`)

// decimalMark follows the maximum, or else the other marks, or else any number in the table.
func (t *table) decimalMark() string {
	cells := []string{t.maximum()}
	for row := range t.rows {
		cells = append(cells, t.cell(row, t.marks))
	}
	for _, cell := range slices.Concat(cells, slices.Concat(t.rows...)) {
		if match := decimal().FindStringSubmatch(cell); match != nil {
			return match[1]
		}
	}
	if t.usesComma {
		return ","
	}
	return "."
}
