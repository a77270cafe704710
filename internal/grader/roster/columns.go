package roster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// ChooseColumns finds the columns of the ids and of the names, from the headers and from what the entries
// of the downloads show. A sheet that shows nobody counts only if it is headed like one that does.
func (r *Roster) ChooseColumns(people []Person) error {
	var fitting, showing []*table
	var firstErr error
	for _, t := range r.tables {
		if err := t.useFlags(r.options); err != nil { // Another sheet may have those columns.
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		err := t.chooseColumns(people)
		if err != nil && len(r.tables) > 1 {
			return fmt.Errorf("%w; if that sheet is no part of the roster, give --sheet", err)
		}
		if err != nil {
			return err
		}
		fitting = append(fitting, t)
		alone := &Roster{tables: []*table{t}, ids: newIDIndex(t.students), names: newNameIndex(t.students)}
		if slices.ContainsFunc(people, func(p Person) bool { return alone.Find(p).Shown != nil }) {
			showing = append(showing, t)
		}
	}
	if showing == nil {
		return cmp.Or(firstErr, r.errNobody())
	}
	isUnrelated := func(t *table) bool { return !slices.ContainsFunc(showing, t.isHeadedAs) }
	r.tables = slices.DeleteFunc(fitting, isUnrelated)
	var students []*Student
	for _, t := range r.tables {
		students = append(students, t.students...)
	}
	r.ids = newIDIndex(students)
	r.names = newNameIndex(students)
	return nil
}

func (t *table) isHeadedAs(other *table) bool {
	return t == other || t.students != nil && slices.Equal(t.rows[t.header], other.rows[other.header])
}

// checkOneList refuses two lists side by side, whose rows would each hold two students.
func (t *table) checkOneList() error {
	for _, column := range t.columnsWhere(func(header string) bool {
		return idHeader().MatchString(header) || nameHeader().MatchString(header)
	}) {
		if len(t.columnsNamed(t.label(column))) > 1 {
			return t.errorf("several headers are %s; give each student a row, or rename one", t.describe(column))
		}
	}
	return nil
}

func (r *Roster) errNobody() error {
	return &Error{r.file, "it matches nobody in the class, by id or by name; " +
		"if it has their ids or names, give --id-column or --name-column"}
}

func (t *table) useFlags(o Options) (err error) {
	t.idColumn = -1
	if t.layout = layoutOf(t); t.layout == nil {
		t.header = t.findHeader(o)
	}
	if o.IDColumn != "" {
		if t.idColumn, err = t.columnNamed("--id-column", o.IDColumn); err != nil {
			return err
		}
	}
	for _, wanted := range o.NameColumns {
		column, err := t.columnNamed("--name-column", wanted)
		if err != nil {
			return err
		}
		t.nameColumns = append(t.nameColumns, column)
	}
	return nil
}

func (t *table) chooseColumns(people []Person) (err error) {
	if err := t.checkOneList(); err != nil {
		return err
	}
	switch {
	case t.nameColumns != nil:
	case t.layout != nil:
		t.nameColumns = t.layout.names
	default:
		if t.nameColumns, err = t.chooseNames(people); err != nil {
			return err
		}
	}
	if t.idColumn < 0 {
		if t.idColumn, err = t.chooseID(people); err != nil {
			return err
		}
	}
	t.students = t.studentsWith(t.idColumn, t.nameColumns)
	if t.layout != nil {
		return t.layout.join(people)
	}
	// In a table with no header, the first student has been taken for one.
	first := []*Student{t.studentAt(t.header, t.idColumn, t.nameColumns)}
	firstName := newNameIndex(first)
	isFirst := func(p Person) bool { return p.Depth == 0 && firstName.find(p.Name)[first[0]] == wholly }
	isNamed := !t.hasKnownNames(t.nameColumns) && slices.ContainsFunc(people, isFirst)
	if isNamed || longNumber().MatchString(first[0].ID) {
		return t.errorf("it has no header row above the students")
	}
	return nil
}

func (t *table) studentAt(row, idColumn int, nameColumns []int) *Student {
	var parts []string
	for _, column := range nameColumns {
		parts = append(parts, t.cell(row, column))
	}
	s := &Student{table: t, row: row}
	s.Name = strings.TrimSpace(strings.Join(parts, " "))
	s.ID = plainID(t.cell(row, idColumn))
	s.idKey = idKey(idWordsOf(s.ID)...)
	if strings.ContainsFunc(s.Name, unicode.IsLetter) {
		s.words = wordsOf(s.Name)
	}
	if t.layout != nil {
		s.Number = t.layout.numberOf(row)
	}
	return s
}

func (t *table) studentsWith(idColumn int, nameColumns []int) (students []*Student) {
	for row := t.header + 1; row < len(t.rows); row++ {
		s := t.studentAt(row, idColumn, nameColumns)
		if s.Number != "" || t.layout == nil && (s.words != nil || s.idKey != "") {
			students = append(students, s)
		}
	}
	return students
}

// tellApart reports whether most rows differ in some columns. A column of classes or tutors fails that.
func (t *table) tellApart(columns ...int) bool {
	values := map[string]bool{}
	rows := 0
	for row := t.header + 1; row < len(t.rows); row++ {
		rows += min(1, t.filled(row))
		values[t.cell(row, columns[0])+t.cell(row, columns[len(columns)-1])] = true
	}
	delete(values, "")
	return 2*len(values) > rows
}

// A candidate is some columns, and the row that they give to each person, by the person's index.
type candidate struct {
	columns []int
	rows    map[int]int
}

func mostRows(a, b candidate) int { return len(a.rows) - len(b.rows) }

// contradicts reports whether a candidate shows anything that the chosen one does not.
func (c candidate) contradicts(chosen candidate) bool {
	for person, row := range c.rows {
		if chosenRow, isShown := chosen.rows[person]; !isShown || chosenRow != row {
			return true
		}
	}
	return false
}

func firstRow(students []*Student) int {
	return slices.MinFunc(students, func(a, b *Student) int { return a.row - b.row }).row
}

func (t *table) hasKnownNames(columns []int) bool {
	return slices.ContainsFunc(t.knownNames(), func(known []int) bool { return slices.Equal(known, columns) })
}

// knownNames returns the columns that the headers call names.
func (t *table) knownNames() (known [][]int) {
	whole := t.columnsWhere(nameHeader().MatchString)
	given := t.columnsWhere(givenHeader().MatchString)
	last := t.columnsWhere(lastHeader().MatchString)
	if last == nil && given != nil { // as in "Name, Vorname"
		last, whole = whole, nil
	}
	if given == nil && last != nil { // as in "Name, Surname"
		given, whole = whole, nil
	}
	for _, column := range whole {
		known = append(known, []int{column})
	}
	for i := range min(len(given), len(last)) {
		known = append(known, []int{min(given[i], last[i]), max(given[i], last[i])})
	}
	return known
}

// possibleNames returns each column that may hold names, and then each pair of such neighbours.
func (t *table) possibleNames() (possible [][]int) {
	var pairs [][]int
	wasText := false
	for column := range t.width() {
		isText := !t.isMostlyNumbers(column) && !idHeader().MatchString(folded(t.label(column))) &&
			column != t.idColumn
		if isText {
			possible = append(possible, []int{column})
		}
		if isText && wasText {
			pairs = append(pairs, []int{column - 1, column})
		}
		wasText = isText
	}
	possible = append(possible, pairs...)
	return slices.DeleteFunc(possible, func(columns []int) bool { return !t.tellApart(columns...) })
}

func (t *table) isMostlyNumbers(column int) bool {
	numbers := 0
	for row := t.header + 1; row < len(t.rows); row++ {
		if strings.ContainsFunc(t.cell(row, column), unicode.IsDigit) {
			numbers++
		}
	}
	return 2*numbers >= len(t.rows)-t.header-1
}

// chooseNames prefers a column that the header calls names. Any other may name a partner.
func (t *table) chooseNames(people []Person) ([]int, error) {
	known := t.knownNames()
	var candidates []candidate
	for _, columns := range append(known, t.possibleNames()...) {
		c := candidate{columns, map[int]int{}}
		index := newNameIndex(t.studentsWith(-1, columns))
		for i, p := range people {
			isUserName := p.Platform == Blackboard && p.Name == p.ID
			if shown := match(nil, index.find(p.Name)).Shown; shown != nil && !isUserName {
				c.rows[i] = firstRow(shown)
			}
		}
		if len(c.rows) > 0 || len(candidates) < len(known) {
			candidates = append(candidates, c)
		}
	}
	if candidates == nil {
		return nil, nil
	}
	preferred := candidates
	if known != nil {
		preferred = candidates[:len(known)]
	}
	best := slices.MaxFunc(preferred, mostRows)
	isInBest := func(column int) bool { return slices.Contains(best.columns, column) }
	for i, c := range candidates {
		overlaps := slices.ContainsFunc(c.columns, isInBest)
		if !overlaps && (i < len(known) || len(c.rows) >= len(best.rows)) && c.contradicts(best) {
			return nil, t.askFor("--name-column",
				"the names could be in "+t.describe(best.columns...)+", or in "+t.describe(c.columns...))
		}
	}
	return best.columns, nil
}

// chooseID returns -1 if there is no column of ids.
func (t *table) chooseID(people []Person) (int, error) {
	known := t.columnsWhere(idHeader().MatchString)
	width := t.width()
	if t.layout != nil && t.layout.marks != nil {
		width = t.layout.marks[0] // The rest are marks, or what the students wrote.
	}
	var sure, named, others []candidate
	for column := range width {
		isKnown := slices.Contains(known, column)
		if slices.Contains(t.nameColumns, column) || !isKnown && !t.tellApart(column) {
			continue
		}
		c, isSure := t.idCandidate(column, isKnown, people)
		switch {
		case isSure:
			sure = append(sure, c)
		case isKnown && len(c.rows) > 0:
			named = append(named, c)
		case c.showsHalf(people):
			others = append(others, c)
		}
	}
	for _, candidates := range [][]candidate{sure, named, others} {
		if candidates == nil {
			continue
		}
		best := slices.MaxFunc(candidates, mostRows)
		if i := slices.IndexFunc(candidates, func(c candidate) bool { return c.contradicts(best) }); i >= 0 {
			return 0, t.askFor("--id-column",
				"the ids could be in "+t.describe(best.columns...)+", or in "+t.describe(candidates[i].columns...))
		}
		return best.columns[0], nil
	}
	return append(known, -1)[0], nil
}

// idCandidate also reports whether somebody shows one of the column's ids in a way that cannot be chance.
func (t *table) idCandidate(column int, isKnown bool, people []Person) (c candidate, isSure bool) {
	c = candidate{[]int{column}, map[int]int{}}
	students := t.studentsWith(column, t.nameColumns)
	ids, names := newIDIndex(students), newNameIndex(students)
	for i, p := range people {
		found := ids.find(p)
		if len(found) == 0 || t.layout != nil && p.Platform == t.layout.platform {
			continue
		}
		named := names.find(p.Name)
		maps.DeleteFunc(found, func(s *Student, how int) bool {
			isByChance := how == besideOtherWords && (named[s] == 0 || p.Platform != Plain)
			mayBeName := !isKnown && how < surely && !strings.ContainsFunc(s.ID, unicode.IsDigit)
			return isByChance || mayBeName
		})
		if len(found) > 0 {
			c.rows[i] = firstRow(slices.Collect(maps.Keys(found)))
			isSure = isSure || slices.Contains(slices.Collect(maps.Values(found)), surely)
		}
	}
	return c, isSure
}

// showsHalf reports whether a candidate gives different rows to half of the entries at some depth.
// A few short numbers can agree with a column of seats or scores by chance.
func (c candidate) showsHalf(people []Person) bool {
	entries, shown := map[int]int{}, map[int]int{} // by depth
	isCounted := map[int]bool{}                    // by row
	for i, p := range people {
		entries[p.Depth]++
		if row, isShown := c.rows[i]; isShown && !isCounted[row] {
			isCounted[row] = true
			shown[p.Depth]++
		}
	}
	for depth, count := range shown {
		if 2*count >= entries[depth] {
			return true
		}
	}
	return false
}
