package roster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// The usual headers. In any other language, the entries' names show the columns.
var (
	idHeader = lazyregexp.New(
		`^((student|sis user|sis login|login|user) ?)?(id|id number)$|^student (no\.?|number)$|` +
			`^(user ?name|login|orgdefinedid)$|^学 ?号`)
	nameHeader  = lazyregexp.New(`^(student|(full |student )?name|(学生)?姓 ?名)$`)
	givenHeader = lazyregexp.New(`^((first|given) ?name|forename|vorname|名)$`)
	lastHeader  = lazyregexp.New(`^((last|family|sur|nach) ?name|姓)$`)
	// Canvas, Blackboard and Brightspace add these to the name of an assignment.
	platformSuffix = lazyregexp.New(`( \(\d+\)| \[total pts: .*| points grade( <.*>)?)$`)
	endsInColon    = lazyregexp.New(`[:：]\s*$`)
	longNumber     = lazyregexp.New(`\d{5}`)
)

// maxTitleRows is how many rows may stand above the header.
const maxTitleRows = 50

func folded(header string) string {
	return strings.TrimRight(strings.ToLower(strings.Join(strings.Fields(header), " ")), " :：")
}

// label returns a column's header. That may be in the row above, if the header has two.
func (t *table) label(column int) string {
	if t.header > 0 && t.cell(t.header, column) == "" {
		return t.cell(t.header-1, column)
	}
	return t.cell(t.header, column)
}

func (t *table) columnsWhere(fits func(foldedHeader string) bool) (columns []int) {
	for column := range t.width() {
		if fits(folded(t.label(column))) {
			columns = append(columns, column)
		}
	}
	return columns
}

// columnsNamed returns those with a header, or else those with it and what a platform adds.
func (t *table) columnsNamed(wanted string) []int {
	wanted = folded(wanted)
	if exact := t.columnsWhere(func(header string) bool { return header == wanted }); exact != nil {
		return exact
	}
	return t.columnsWhere(func(header string) bool {
		beforeTag, _, _ := strings.Cut(header, " <")
		return platformSuffix().ReplaceAllString(header, "") == wanted || beforeTag == wanted
	})
}

// columnNamed returns the one column that a flag names.
func (t *table) columnNamed(flag, wanted string) (int, error) {
	columns := t.columnsNamed(wanted)
	switch len(columns) {
	case 0:
		return 0, t.askFor(flag, "no header is "+escape.Quote(wanted))
	case 1:
		return columns[0], nil
	}
	return 0, t.askFor(flag, "several headers are "+escape.Quote(wanted))
}

func (t *table) askFor(flag, reason string) error {
	var headers []string
	for column := range t.width() {
		headers = append(headers, escape.QuoteLine(t.label(column)))
	}
	return t.errorf("%s; give %s and one of its headers: %s", reason, flag, strings.Join(headers, ", "))
}

func (t *table) describe(columns ...int) string {
	var labels []string
	for _, column := range columns {
		labels = append(labels, escape.QuoteLine(t.label(column)))
	}
	return strings.Join(labels, " and ")
}

func (t *table) filled(row int) int {
	return countFunc(t.rows[row], func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// findHeader passes over any title. It takes the row with the most headers that it knows,
// or else the first with that of the marks, or else the first.
func (t *table) findHeader(o Options) (header int) {
	given := append([]string{o.IDColumn}, o.NameColumns...)
	isKnown := func(cell string) bool {
		cell = folded(cell)
		return cell != "" && slices.ContainsFunc(given, func(g string) bool { return cell == folded(g) }) ||
			idHeader().MatchString(cell) || nameHeader().MatchString(cell) || lastHeader().MatchString(cell)
	}
	isMarks := func(cell string) bool { return o.Column != "" && folded(cell) == folded(o.Column) }
	leastFilled := min(t.usualFill(), 2)
	best := 0
	for row, cells := range t.rows[:min(len(t.rows), maxTitleRows)] {
		score := 1 + min(countFunc(cells, isMarks), 1) + 2*countFunc(cells, isKnown)
		if score > best && t.filled(row) >= max(leastFilled, 1) && !hasLabels(cells) {
			header = row
			best = score
		}
	}
	// A header of two rows has the marks' name below, and nothing below its first cell.
	next := header + 1
	if next < len(t.rows) && t.cell(next, 0) == "" && slices.ContainsFunc(t.rows[next], isMarks) {
		return next
	}
	return header
}

// usualFill returns how many filled cells the most rows have.
func (t *table) usualFill() (usual int) {
	rowsByFill := map[int]int{}
	for row := range t.rows {
		filled := t.filled(row)
		rowsByFill[filled]++
		if filled > 0 && (usual == 0 || rowsByFill[filled] >= rowsByFill[usual]) {
			usual = filled
		}
	}
	return usual
}

// hasLabels knows a title such as "Course:, C". In a header, a colon would end every cell.
func hasLabels(cells []string) bool {
	isValue := func(cell string) bool { return folded(cell) != "" && !endsInColon().MatchString(cell) }
	return len(cells) > 0 && strings.ContainsAny(cells[0], ":：") && slices.ContainsFunc(cells, isValue)
}

func countFunc[T any](all []T, counts func(T) bool) (n int) {
	for _, each := range all {
		if counts(each) {
			n++
		}
	}
	return n
}

// where is "" for CSV, and otherwise names the sheet.
func (t *table) where() string {
	if t.name == "" {
		return ""
	}
	return " of " + escape.Quote(t.name)
}

func (t *table) place() string {
	if t.name == "" {
		return t.file
	}
	return t.file + ", sheet " + escape.Quote(t.name)
}

func (t *table) errorf(format string, args ...any) error {
	return &Error{t.place(), fmt.Sprintf(format, args...)}
}
