package sheet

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
	longNumber     = lazyregexp.New(`\d{5}`)
)

// maxTitleRows is how many rows may stand above the header.
const maxTitleRows = 50

func folded(header string) string { return strings.ToLower(strings.Join(strings.Fields(header), " ")) }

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

func (t *table) filled(row int) (cells int) {
	for column := range t.rows[row] {
		if t.cell(row, column) != "" {
			cells++
		}
	}
	return cells
}

// findHeader passes over any title. Without a header that it knows, it takes the first row that is no title.
func (t *table) findHeader(o Options) int {
	rowsByFill := map[int]int{}
	usual := 0
	for row := range t.rows {
		filled := t.filled(row)
		rowsByFill[filled]++
		if filled > 0 && (usual == 0 || rowsByFill[filled] >= rowsByFill[usual]) {
			usual = filled
		}
	}
	has := func(row int, fits func(string) bool) bool {
		cellFits := func(cell string) bool { return fits(folded(cell)) }
		return row < len(t.rows) && slices.ContainsFunc(t.rows[row], cellFits)
	}
	isMarks := func(header string) bool { return header != "" && header == folded(o.Column) }
	isKnown := func(header string) bool {
		isGiven := func(given string) bool { return header != "" && header == folded(given) }
		return isGiven(o.IDColumn) || slices.ContainsFunc(o.NameColumns, isGiven) ||
			idHeader().MatchString(header) || nameHeader().MatchString(header) || lastHeader().MatchString(header)
	}
	isAny := func(header string) bool { return header != "" }
	for _, fits := range []func(string) bool{isKnown, isMarks, isAny} {
		for row := range min(len(t.rows), maxTitleRows) {
			isTitle := strings.ContainsAny(t.cell(row, 0), ":：") || t.filled(row) < min(usual, 2)
			if isTitle || !has(row, fits) {
				continue
			}
			if !has(row, isMarks) && has(row+1, isMarks) {
				return row + 1
			}
			return row
		}
	}
	return 0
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
