package roster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/escape"
)

// The ways in which a download names its entries.
const (
	Moodle      = "moodle"
	Canvas      = "canvas"
	Blackboard  = "blackboard"
	Brightspace = "brightspace"
	Plain       = "plain"
)

// A Person is what a download says of one of its entries.
// For a plain entry, Name is its name with no extension.
type Person struct {
	Name, ID string
	Platform string
	Depth    int // 0 unless the entry is inside another, which may be one student's
}

// A Student is a row of the roster.
type Student struct {
	Name, ID string
	Number   string // by which the sheet's own platform knows the student

	table *table
	row   int
	words []string // of the name
	idKey string
}

func (s *Student) String() string {
	who := escape.Text(strings.TrimSpace(s.Name + " " + s.ID))
	return fmt.Sprintf("row %d%s (%s)", s.table.rowNumber(s.row), s.table.where(), who)
}

// A Match says whose an entry is.
type Match struct {
	// Owners get the entry's mark. Only a group has several.
	Owners []*Student
	// Shown are all the rows that the entry shows. If they are not its owners, they contradict each other.
	Shown []*Student
	ByID  bool
	// IsPartial means that the match rests on part of a longer run of letters.
	IsPartial bool
}

// Find returns the rows that a person shows. It needs ChooseColumns.
func (r *Roster) Find(p Person) Match {
	for _, t := range r.tables {
		if t.layout != nil && t.layout.platform == p.Platform {
			owners := t.layout.find(p)
			return Match{Owners: owners, Shown: owners, ByID: owners != nil}
		}
	}
	return match(r.ids.find(p), r.names.find(p.Name))
}

// match decides from how well each id and each name is shown.
func match(ids, names map[*Student]int) (m Match) {
	maps.DeleteFunc(ids, func(s *Student, how int) bool { return how == besideOtherWords && names[s] == 0 })
	m.Shown = slices.Collect(maps.Keys(ids))
	m.ByID = len(ids) > 0
	hasItsName := slices.ContainsFunc(m.Shown, func(s *Student) bool { return names[s] > 0 })
	for named, how := range names {
		// A name of one word marks nobody, but beside another's id it shows that the id may be mistyped.
		isShown := how > oneOfSeveralWords || m.ByID && !hasItsName
		settles := func(s *Student) bool { return ids[s] > 0 && areNamesakes(s, named) }
		if isShown && !slices.ContainsFunc(m.Shown, settles) {
			m.Shown = append(m.Shown, named)
		}
	}
	slices.SortFunc(m.Shown, func(a, b *Student) int {
		return cmp.Or(a.row-b.row, strings.Compare(a.table.name, b.table.name))
	})
	if len(m.Shown) == 1 {
		m.Owners = m.Shown
		m.IsPartial = !m.ByID && names[m.Shown[0]] == partOfAWord
	}
	return m
}

// CheckRepeats returns an error if the roster has one of the rows that were shown twice.
func (m Match) CheckRepeats() error {
	for i, a := range m.Shown {
		for _, b := range m.Shown[:i] {
			isSameID := a.idKey != "" && a.idKey == b.idKey
			isSameName := areNamesakes(a, b) && (a.idKey == "" || b.idKey == "")
			haveOtherNames := a.words != nil && b.words != nil && !areNamesakes(a, b)
			switch {
			case a.table != b.table && (isSameID && !haveOtherNames || isSameName):
				return &Error{a.table.file, fmt.Sprintf("%v and %v are one student; give --sheet", b, a)}
			case a.table == b.table && isSameID:
				return &Error{a.table.file, fmt.Sprintf("%v and %v have the same id", b, a)}
			}
		}
	}
	return nil
}
