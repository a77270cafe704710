package roster

import (
	"cmp"
	"slices"
	"strings"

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
