package traceview

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/generate"
	"github.com/candyring/candyring/internal/kernel"
)

func TestEachRowFollowsFromTheOneBefore(t *testing.T) {
	g := generate.New(candy.Judge, 1)
	for range 60 {
		circle := g.Circle(nil, generate.Mixed, 3, 40)
		end := new(kernel.Solver).SolveOne(circle, false)
		rows := tableRows(t, circle, true)
		if len(rows) != int(end.Rounds)+3 {
			t.Fatalf("%v: %d rows for %d rounds", circle, len(rows), end.Rounds)
		}
		held := slices.Clone(circle)
		total := 0
		for round := 1; round <= int(end.Rounds); round++ {
			want := []string{fmt.Sprint(round), "|"}
			before := slices.Clone(held)
			gifts := 0
			for child := range held {
				passed := (before[child] + before[(child+1)%len(held)]) / 2
				held[child] = passed + passed%2
				gifts += int(passed % 2)
				want = append(want, fmt.Sprint(held[child], strings.Repeat("*", int(passed%2))))
			}
			total += gifts
			want = append(want, "|", fmt.Sprint(gifts), fmt.Sprint(total))
			if row := rows[1+round]; !slices.Equal(strings.Fields(row), want) || len(row) != len(rows[0]) {
				t.Fatalf("%v: got\n%s\n%s\nwant %v", circle, rows[0], row, want)
			}
		}
		if total != int(end.Gifts) {
			t.Fatalf("%v: the rows add up to %d, want %d", circle, total, end.Gifts)
		}
	}
}

func TestALongGameShowsOnlyItsEnds(t *testing.T) {
	circle := candy.Judge.Step(22, 99)
	all := tableRows(t, circle, true)
	want := slices.Concat(all[:17], []string{"  ... 1043 rounds left out; --all shows them"}, all[len(all)-16:])
	if got := tableRows(t, circle, false); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}

func tableRows(t *testing.T, circle []uint16, all bool) []string {
	var b strings.Builder
	if err := Table(t.Context(), &b, circle, all); err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(b.String(), "\n"), "\n")
}

func TestPicturesAreSmallAndWellFormed(t *testing.T) {
	large := generate.New(candy.Judge, 1).Circle(nil, generate.Random, 2000, 2000)
	for _, circle := range [][]uint16{{0}, {2, 2, 2}, {2, 2, 4}, candy.Judge.Step(22, 99), large} {
		var b bytes.Buffer
		var picture struct {
			Title string     `xml:"title"`
			Paths []struct{} `xml:"g>path"`
		}
		if err := SVG(t.Context(), &b, circle); err != nil {
			t.Fatal(err)
		}
		err := xml.Unmarshal(b.Bytes(), &picture)
		if err != nil || b.Len() > 700_000 || len(picture.Paths) == 0 || !strings.HasSuffix(picture.Title, summary(new(kernel.Solver).SolveOne(circle, false))) {
			t.Errorf("N = %d: %v, %d bytes, %+v", len(circle), err, b.Len(), picture)
		}
	}
}
