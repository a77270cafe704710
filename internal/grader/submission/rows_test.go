package submission

import (
	"encoding/csv"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/grader/roster"
)

func withRoster(t *testing.T, table string, paths ...string) (*Class, *roster.Roster) {
	r := fixture.Must(roster.Read(fixture.Save(t, "roster.csv", []byte(table)), roster.Options{Column: "Mark"}))(t)
	class, err := FromDownloads(t.Context(), paths, Options{Roster: r})
	if err != nil {
		t.Fatalf("%v in\n%s", err, table)
	}
	t.Cleanup(class.Close)
	return class, r
}

func TestTheRosterSaysWhoIsAContestant(t *testing.T) {
	const table = "ID,Name,Mark\n100001,Ann Doe,\n100002,Bo Roe,\n100003,Cy Poe,\n"
	// "||" starts a later download.
	for names, want := range map[string]string{
		"ann doe.c|Doe_Ann(1).c|20260302-100002.c|eve.c":                    "100001:Doe_Ann(1).c,ann doe.c | 100002:20260302-100002.c | :eve.c",
		"100001_Bo_Roe.c|100003.c":                                          ":100001_Bo_Roe.c | 100003:100003.c",
		"a/ann doe/main.c|a/eve/main.c|b/c/100002.c":                        "100001:main.c | 100002:100002.c | :main.c",
		"ann doe/a.c|ann doe/bo roe.pdf|ann doe/cy poe.pdf|100002.c":        "100001:a.c | 100002:100002.c",
		"ann doe/100002.c|ann doe/100003.c|100001.c":                        "100001:100001.c | 100002:100002.c | 100003:100003.c",
		"lab_100001_1_a.c|lab_100002_1_a.c":                                 "100001:lab_100001_1_a.c | 100002:lab_100002_1_a.c",
		"100001.c|100002.c||Ann Doe.py|Bo Roe.pdf|100003.c":                 "100001:Ann Doe.py | 100002:100002.c | 100003:100003.c",
		"Ann Doe_7_assignsubmission_file/a.c||late/100001.c":                "100001:100001.c",
		"Bo Roe_7_assignsubmission_file_a|Bo Roe_8_assignsubmission_file_b": ": | :",
	} {
		var paths, got []string
		for download := range strings.SplitSeq(names, "||") {
			paths = append(paths, fixture.Zip(t, strings.Split(download, "|")...))
		}
		class, _ := withRoster(t, table, paths...)
		for _, s := range class.Submissions {
			owner := ""
			for _, row := range s.Owners {
				owner += row.ID
			}
			sources := slices.Sorted(maps.Keys(fixture.Must(s.Read(t.Context()))(t).Needed))
			got = append(got, owner+":"+strings.Join(sources, ","))
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(strings.SplitSeq(want, " | "))) {
			t.Errorf("%s:\n got %q\nwant %s", names, got, want)
		}
	}
}

// A madeClass has a roster, and files that each hold their own name. The author of a file is its row, from 0.
type madeClass struct {
	rows    [][]string // seat, id, name, exam score, mark
	authors map[string]int
	// mayMiss says that none of a row's files shows that row alone.
	mayMiss []bool
}

func makeClass(random *rand.Rand) madeClass {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	newName := func() string {
		return pick("王", "李", "欧阳") + pick("芳", "明", "芳芳", "小明", "伟", "静", "海燕")
	}
	if random.IntN(2) == 0 {
		newName = func() string {
			return pick("Ann", "Bo", "Mary", "Mary Ann", "José") + " " + pick("Doe", "Roe", "O'Neil", "Li")
		}
	}
	size := 6 + random.IntN(15)
	c := madeClass{authors: map[string]int{}, mayMiss: make([]bool, size)}
	counts := map[string]int{}
	seats, scores := random.Perm(size), random.Perm(size)
	for i := range size {
		name := newName()
		for mayRepeat := i%4 == 3; counts[name] > 0 && !mayRepeat; {
			name = newName()
		}
		counts[name]++
		c.rows = append(c.rows, []string{strconv.Itoa(seats[i] + 1), strconv.Itoa(2026010101 + i), name, strconv.Itoa(scores[i] + 1), pick("", "", "", "0.5", "ill")})
	}
	for i, row := range c.rows {
		id, name := row[1], row[2]
		glue := pick("", "_", "-", " ")
		stem := pick(id, id+glue+name, name+glue+id, "20260302_"+id, "lab_3_"+id, name, "lab2_"+name)
		c.mayMiss[i] = !strings.Contains(stem, id) && counts[name] > 1
		// A mistyped number is a neighbour's. With a namesake's number, or none, nothing would show the slip.
		if other := c.rows[(i+1)%size]; i > 0 && random.IntN(6) == 0 && other[2] != name {
			stem = other[1] + glue + name
			c.mayMiss[i] = true
		} else if i == 0 {
			stem, c.mayMiss[i] = id+glue+name, false
		}
		folder := pick("", "", "class 1/", "class 2/week 3/")
		for _, copied := range []string{"", "(1)"}[:1+random.IntN(2)] {
			file := folder + stem + copied + pick(".c", "/main.c", fmt.Sprintf("/src/%d.c", 1+random.IntN(size)))
			c.authors[file] = i
		}
	}
	return c
}

func TestAMarkGoesInItsOwnersRowOrInNone(t *testing.T) {
	for seed := range uint64(300) {
		c := makeClass(rand.New(rand.NewPCG(seed, 1)))
		var table strings.Builder
		header := [][]string{{"Seat", "ID", "Name", "Exam", "Mark"}, {"Nr", "Matrikel", "Wer", "Klausur", "Mark"}}[seed%2]
		fixture.Check(t, csv.NewWriter(&table).WriteAll(append([][]string{header}, c.rows...)))
		class, r := withRoster(t, table.String(), fixture.Zip(t, slices.Sorted(maps.Keys(c.authors))...))

		// A contestant's points are 1 more than the row of the author.
		var owners [][]*roster.Student
		var marks []roster.Mark
		for i, s := range class.Submissions {
			owners = append(owners, s.Owners)
			for _, content := range fixture.Must(s.Read(t.Context()))(t).Needed {
				author := c.authors[string(content)]
				marks = append(marks, roster.Mark{Contestant: i, Points: float64(author + 1)})
				if s.Owners != nil && s.Owners[0].ID != c.rows[author][1] {
					t.Errorf("seed %d: %s went to %v", seed, content, s.Owners)
				}
			}
		}
		filled := fixture.Must(fixture.Must(r.Plan(owners))(t).Fill(marks))(t)
		for i, got := range fixture.Must(csv.NewReader(strings.NewReader(string(filled))).ReadAll())(t)[1:] {
			want := slices.Clone(c.rows[i])
			if want[4] == "" && (!c.mayMiss[i] || got[4] != "") {
				want[4] = strconv.Itoa(i + 1)
			}
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d: got the row %q, want %q, from\n%s%q", seed, got, want, table.String(), slices.Sorted(maps.Keys(c.authors)))
			}
		}
	}
}
