package traceview

import (
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/candy"
)

// A longer game or a larger circle is sampled, which bounds the file at about 700 KB.
const (
	maxColumns = 360
	maxRows    = 100
	shades     = 40
)

// The picture's measures, in pixels.
const (
	plotWidth  = 720
	plotHeight = 400
	cellWidth  = 56 // at most
	cellHeight = 36 // at most
	left       = 64
	top        = 56
	legendRoom = 110
	axisRoom   = 52
)

// A heatMap is a sampled game: a column for each round shown, and a row for each child shown.
type heatMap struct {
	strings.Builder
	rounds, children []int // that are shown, from 0
	counts           [][]int
	toppedUp         [][]bool
	low, high        int
	w, h             int // of a cell
}

func newHeatMap(ctx context.Context, circle []uint16, solution candy.Solution) *heatMap {
	m := &heatMap{
		rounds:   spread(int(solution.Rounds)+1, maxColumns),
		children: spread(len(circle), maxRows),
		low:      int(slices.Min(circle)),
		high:     int(slices.Max(circle)),
	}
	m.w = min(cellWidth, plotWidth/len(m.rounds))
	m.h = min(cellHeight, plotHeight/len(m.children))
	for round := range candy.Rounds(ctx, circle) {
		if round.Number != m.rounds[len(m.counts)] {
			continue
		}
		counts := make([]int, len(m.children))
		toppedUp := make([]bool, len(m.children))
		for row, child := range m.children {
			counts[row] = round.Held[child]
			toppedUp[row] = round.ToppedUp(child)
		}
		m.counts = append(m.counts, counts)
		m.toppedUp = append(m.toppedUp, toppedUp)
	}
	return m
}

// SVG draws the game as a heat map of children by rounds.
func SVG(ctx context.Context, out io.Writer, circle []uint16) error {
	solution, err := candy.PlayContext(ctx, circle)
	if err != nil {
		return err
	}
	m := newHeatMap(ctx, circle, solution)
	if err := ctx.Err(); err != nil {
		return err
	}
	labelsFit := m.h >= 16 && m.w >= 8*len(fmt.Sprint(m.high))+14
	var note string
	switch {
	case labelsFit:
		note = "* topped up by the teacher"
	case len(m.children) < len(circle):
		note = fmt.Sprintf("showing %d evenly spaced children at %d rounds", len(m.children), len(m.rounds))
	case len(m.rounds) <= int(solution.Rounds):
		note = fmt.Sprintf("showing %d evenly spaced rounds", len(m.rounds))
	}
	m.header(fmt.Sprintf("N = %d: %s", len(circle), summary(solution)), note)
	m.cells()
	if labelsFit {
		m.labels()
	}
	m.axes()
	m.legend()
	_, err = io.WriteString(out, m.String()+"</svg>\n")
	return err
}

func (m *heatMap) header(title, note string) {
	width := max(520, left+m.w*len(m.rounds)+legendRoom)
	height := top + max(m.h*len(m.children), 2*shades+20) + axisRoom
	fmt.Fprintf(m, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="sans-serif" font-size="12" fill="#222">`+"\n", width, height)
	fmt.Fprintf(m, `<title>%s</title><rect width="100%%" height="100%%" fill="#fff"/>`+"\n", title)
	m.text(16, 24, `font-size="14" font-weight="bold"`, title)
	m.text(16, 42, `fill="#666"`, note)
}

// spread picks at most limit of the numbers below n, evenly, with the first and the last.
func spread(n, limit int) []int {
	picked := make([]int, min(n, limit))
	for i := range picked {
		picked[i] = i * (n - 1) / max(1, len(picked)-1)
	}
	return picked
}

func (m *heatMap) text(x, y int, style, s string) {
	fmt.Fprintf(m, `<text x="%d" y="%d" %s>%s</text>`+"\n", x, y, style, s)
}

func (m *heatMap) shade(count int) int { return (count - m.low) * (shades - 1) / max(1, m.high-m.low) }

// colour returns the colour of a shade, from cream through orange and magenta to indigo.
// Each shade is darker than the one before, so the picture also works in grey.
func colour(shade int) string {
	stops := [...][3]int{{255, 246, 214}, {253, 186, 92}, {232, 92, 84}, {150, 40, 128}, {44, 20, 94}}
	const last = shades - 1
	at := shade * (len(stops) - 1)
	from := stops[at/last]
	to := stops[min(at/last+1, len(stops)-1)]
	part := at % last
	mix := func(i int) int { return from[i] + (to[i]-from[i])*part/last }
	return fmt.Sprintf("#%02x%02x%02x", mix(0), mix(1), mix(2))
}

// cells draws one path for each shade. Neighbouring cells of a row with the same shade are one stroke.
func (m *heatMap) cells() {
	var paths [shades][]byte
	for row := range m.children {
		for to := 0; to < len(m.rounds); {
			from := to
			shade := m.shade(m.counts[from][row])
			for to < len(m.rounds) && m.shade(m.counts[to][row]) == shade {
				to++
			}
			paths[shade] = fmt.Appendf(paths[shade], "M%d %d.5h%d", from, row, to-from)
		}
	}
	fmt.Fprintf(m, `<g transform="translate(%d %d) scale(%d %d)" fill="none" shape-rendering="crispEdges">`+"\n",
		left, top, m.w, m.h)
	for shade, path := range paths {
		if path != nil {
			fmt.Fprintf(m, `<path stroke="%s" d="%s"/>`+"\n", colour(shade), path)
		}
	}
	m.WriteString("</g>\n")
}

func (m *heatMap) labels() {
	for column, counts := range m.counts {
		for row, count := range counts {
			style := `text-anchor="middle"`
			label := fmt.Sprint(count)
			if m.shade(count) > shades/2 {
				style += ` fill="#fff"`
			}
			if m.toppedUp[column][row] {
				label += "*"
			}
			m.text(left+column*m.w+m.w/2, top+row*m.h+m.h/2+4, style, label)
		}
	}
}

func (m *heatMap) axes() {
	width := m.w * len(m.rounds)
	height := m.h * len(m.children)
	for round, x := range ticks(0, m.rounds[len(m.rounds)-1], width-m.w, 50) {
		m.text(left+x+m.w/2, top+height+16, `text-anchor="middle"`, fmt.Sprint(round))
	}
	for child, y := range ticks(1, m.children[len(m.children)-1]+1, height-m.h, 24) {
		m.text(left-6, top+y+m.h/2+4, `text-anchor="end"`, fmt.Sprint(child))
	}
	m.text(left+width/2, top+height+36, `text-anchor="middle"`, "round")
	upright := fmt.Sprintf(`text-anchor="middle" transform="translate(18 %d) rotate(-90)"`, top+height/2)
	m.text(0, 0, upright, "child")
}

// ticks yields the numbers to mark on an axis, each with its distance from the start. They are the
// first number, and then round numbers at least gap apart. The length and the gap are in pixels.
func ticks(first, last, length, gap int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		step := 1
		for i := 0; step*length < gap*(last-first); i++ {
			step = step * [...]int{4, 5, 4}[i%3] / 2 // 1, 2, 5, 10
		}
		for n := first; n <= last; n = n/step*step + step {
			if !yield(n, (n-first)*length/max(1, last-first)) {
				return
			}
		}
	}
}

func (m *heatMap) legend() {
	x := left + m.w*len(m.rounds) + 24
	step := min(6, max(2, (m.h*len(m.children)-20)/shades))
	m.text(x, top+10, "", "candies")
	for shade := range shades {
		y := top + 20 + (shades-1-shade)*step
		fill := colour(min(shade, m.shade(m.high)))
		fmt.Fprintf(m, `<rect x="%d" y="%d" width="14" height="%d" fill="%s"/>`, x, y, step, fill)
	}
	m.text(x+20, top+30, "", fmt.Sprint(m.high))
	m.text(x+20, top+20+shades*step, "", fmt.Sprint(m.low))
}
