package roster

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/candyring/candyring/internal/lazyregexp"
)

// A layout is what a platform's own sheet says of its columns. Its header is the first row. -1 is no column.
type layout struct {
	*table
	platform  string
	numberOf  func(row int) string // "" for a row that is no student's
	names     []int
	marks     []int // the columns that may take the marks
	maximumOf func(column int) string
	feedback  int
	isScale   bool

	byNumber map[string]*Student
	byGroup  map[string][]*Student // by the name that Moodle gives the group's folder
}

// layoutOf returns nil for any other table.
func layoutOf(t *table) *layout {
	if len(t.rows) < 2 {
		return nil
	}
	return cmp.Or(canvasLayout(t), moodleLayout(t))
}

// join prepares find, once the students are known.
func (l *layout) join(people []Person) error {
	if l.isScale {
		return l.errorf("the assignment is marked on a scale; in Moodle, give it a maximum grade in points")
	}
	l.byNumber = map[string]*Student{}
	for _, s := range l.students {
		l.byNumber[s.Number] = s
	}
	if l.platform == Moodle {
		l.findGroups(people)
	}
	return nil
}

// find returns the rows of somebody who comes from the sheet's own platform.
func (l *layout) find(p Person) []*Student {
	if l.platform == Moodle && !l.isStudent(p) {
		return l.byGroup[folderName(p.Name)]
	}
	if s := l.byNumber[p.ID]; s != nil {
		return []*Student{s}
	}
	return nil
}

var canvasAssignment = lazyregexp.New(`\(\d+\)$`)

func canvasLayout(t *table) *layout {
	l := &layout{table: t, platform: Canvas, names: []int{0}, feedback: -1}
	if t.cell(0, 0) == "LastName" {
		l.names = []int{0, 1}
	}
	id := len(l.names)
	isCanvas := t.cell(0, id) == "ID" && (id == 2 || t.cell(0, 0) == "Student") &&
		slices.Contains(t.rows[0], "Section")
	if !isCanvas {
		return nil
	}
	l.numberOf = func(row int) string {
		if t.cell(row, 0) == "Student, Test" {
			return ""
		}
		return plainID(t.cell(row, id))
	}
	l.marks = t.columnsWhere(canvasAssignment().MatchString)
	l.maximumOf = func(column int) string {
		for row := range t.rows {
			if strings.Contains(t.cell(row, 0), "Points Possible") {
				return t.cell(row, column)
			}
		}
		return ""
	}
	return l
}

var (
	moodleIdentifier = lazyregexp.New(`^(\D+)(\d+)$`)
	number           = lazyregexp.New(`^\d[\d.,]*$`)
	// A student's number such as B23010001 has the shape of "Participant 11" too.
	studentNumber = lazyregexp.New(`^[[:ascii:]]{1,4}?\d+$`)
)

// moodleLayout goes by the English headers, and in any other language by the values.
func moodleLayout(t *table) *layout {
	for row := 1; row < len(t.rows); row++ {
		if t.filled(row) > 0 && !moodleIdentifier().MatchString(t.cell(row, 0)) {
			return nil
		}
	}
	l := &layout{table: t, platform: Moodle, feedback: -1}
	l.numberOf = func(row int) string { return moodleIdentifier().ReplaceAllString(t.cell(row, 0), "$2") }
	var grade int
	if l.isEnglish() {
		grade = slices.Index(t.rows[0], "Grade")
		l.isScale = slices.Contains(t.rows[0], "Scale")
		l.names = t.columnsNamed("Full name")
		l.feedback = slices.Index(t.rows[0], "Feedback comments")
	} else {
		grade = l.findTranslatedColumns()
	}
	if grade < 1 {
		return nil
	}
	l.marks = []int{grade}
	l.maximumOf = func(column int) string {
		if column != grade || !number().MatchString(t.cell(1, grade+1)) {
			return ""
		}
		return t.cell(1, grade+1)
	}
	return l
}

func (l *layout) isEnglish() bool { return l.cell(0, 0) == "Identifier" }

// findTranslatedColumns returns the grade's column, or -1. The next one repeats the maximum or the scale.
// The headers of the dates come later, and have brackets in every language.
func (l *layout) findTranslatedColumns() (grade int) {
	const firstMaximum = 3 // after the identifier, the status and the grade
	dates := l.columnsWhere(func(header string) bool { return strings.ContainsAny(header, "(（") })
	dates = slices.DeleteFunc(dates, func(column int) bool { return column <= firstMaximum })
	if len(dates) == 0 || !l.holdsDates(dates[len(dates)-1]) || studentNumber().MatchString(l.cell(1, 0)) {
		return -1
	}
	if next := dates[len(dates)-1] + 1; next+1 == len(l.rows[0]) {
		l.feedback = next
	}
	for column := dates[0] - 2; column >= firstMaximum; column-- {
		value := l.cell(1, column)
		l.isScale = strings.Contains(value, "\n")
		isConstant := !slices.ContainsFunc(l.rows[1:], func(row []string) bool {
			return column < len(row) && row[0] != "" && strings.TrimSpace(row[column]) != value
		})
		if !isConstant || !l.isScale && !number().MatchString(value) {
			continue
		}
		if column > firstMaximum && l.tellApart(1) { // With anonymous marking, the status comes second.
			l.names = []int{1}
		}
		return column - 1
	}
	return -1
}

// holdsDates tells Moodle's columns from a list's "Exam (40%)". Moodle writes a dash for no date.
func (l *layout) holdsDates(column int) bool {
	for row := 1; row < len(l.rows); row++ {
		if cell := l.cell(row, column); l.filled(row) > 0 && (cell == "" || number().MatchString(cell)) {
			return false
		}
	}
	return true
}

// isStudent reports whether an entry's number and name agree with a row.
// A group's number may be a student's too.
func (l *layout) isStudent(p Person) bool {
	s := l.byNumber[p.ID]
	if s == nil {
		return false
	}
	name := folderName(p.Name)
	anonymous := moodleIdentifier().ReplaceAllString(l.cell(s.row, 0), "$1")
	switch {
	case name == folderName(anonymous):
		return true
	case s.words == nil:
		return len(l.byGroup) == 0
	}
	// An older Moodle puts the group's name before each member's.
	own := wordsOf(folderName(s.Name))
	return hasAll(wordsOf(name), own) || strings.Join(wordsOf(name), "") == strings.Join(own, "")
}

// findGroups takes the column "Group". In another language, it takes the one that
// has the most of the entries' names, if those are more than the entries of single students.
func (l *layout) findGroups(people []Person) {
	people = slices.DeleteFunc(slices.Clone(people), func(p Person) bool { return p.Platform != Moodle })
	isStudent := func(p Person) bool { return l.names != nil && l.isStudent(p) }
	others := slices.DeleteFunc(slices.Clone(people), isStudent)
	most := len(people) - len(others)
	for column := 2; column < l.marks[0]; column++ {
		groups := l.groupsIn(column)
		named := countFunc(others, func(p Person) bool { return groups[folderName(p.Name)] != nil })
		if l.cell(0, column) == "Group" || !l.isEnglish() && named > most {
			l.byGroup = groups
			most = named
		}
	}
}

// groupsIn leaves out two groups whose folders would have one name.
func (l *layout) groupsIn(column int) map[string][]*Student {
	groups := map[string][]*Student{}
	for _, s := range l.students {
		name := folderName(l.cell(s.row, column))
		groups[name] = append(groups[name], s)
	}
	for name, members := range groups {
		differs := func(s *Student) bool { return l.cell(s.row, column) != l.cell(members[0].row, column) }
		if name == "" || slices.ContainsFunc(members, differs) {
			delete(groups, name)
		}
	}
	return groups
}

// Moodle escapes a name for HTML, and then drops what a file's name may not hold.
// So "Oak & Elm" is "Oak amp; Elm".
var notInFolderName = lazyregexp.New("amp;|[lg]t;|quot;|#0?39;|[&<>\"`|':\\\\/]")

// folderName is equal for a name and for the folder that Moodle makes of it.
func folderName(name string) string {
	name = notInFolderName().ReplaceAllString(norm.NFC.String(name), "")
	return strings.Join(strings.Fields(strings.ReplaceAll(name, "_", " ")), " ")
}
