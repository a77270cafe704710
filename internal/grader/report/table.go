package report

import (
	"bufio"
	"strings"

	"github.com/rivo/uniseg"
)

// A cell has its own width, because text/tabwriter would measure colour codes and Chinese text wrongly.
type cell struct {
	text  string
	width int
	right bool
}

func left(s string) cell  { return cell{text: s, width: uniseg.StringWidth(s)} }
func right(s string) cell { return cell{text: s, width: uniseg.StringWidth(s), right: true} }

// maxColumn keeps one long name from pushing every row to the right.
const maxColumn = 48

// writeTable aligns rows of equal length. A column with nothing in it takes no room.
func writeTable(w *bufio.Writer, rows [][]cell) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], min(c.width, maxColumn))
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, c := range row {
			padding := strings.Repeat(" ", max(0, widths[i]-c.width))
			switch {
			case widths[i] == 0:
			case c.right:
				line.WriteString(padding + c.text + "  ")
			default:
				line.WriteString(c.text + padding + "  ")
			}
		}
		_, _ = w.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
}
