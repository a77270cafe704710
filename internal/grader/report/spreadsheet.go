package report

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/grader"
)

var (
	gradebookColumns = []string{"name", "id", "accepted", "total", "percent", "cause", "points", "review"}
	numberColumns    = []string{"accepted", "total", "percent", "points"}
)

// gradebookRows starts with the header. The names and ids are not yet escaped.
func gradebookRows(book *grader.Gradebook) [][]string {
	rows := [][]string{slices.Clone(gradebookColumns)}
	for _, c := range slices.Concat(book.Contestants, book.Absent) {
		var accepted, total string
		if c.Results != nil {
			accepted = strconv.Itoa(c.Count(check.Accepted))
			total = strconv.Itoa(len(book.Tests))
		}
		var reasons []string
		for _, reason := range c.Review {
			reasons = append(reasons, string(reason))
		}
		cause := strings.Join(c.Cause.Names(), " ")
		review := strings.Join(reasons, " ")
		rows = append(rows, []string{c.Name, c.ID, accepted, total, percentOf(c), cause, pointsOf(book, c), review})
	}
	return rows
}

// percentOf rounds down, so that only a full score reads 100. It is empty if there is no mark.
func percentOf(c *grader.Contestant) string {
	if !c.IsJudged() {
		return ""
	}
	tenths := 1000 * c.Count(check.Accepted) / c.Valid()
	return strconv.FormatFloat(float64(tenths)/10, 'f', -1, 64)
}

func pointsOf(book *grader.Gradebook, c *grader.Contestant) string {
	points, ok := book.Marking.Points(c)
	if !ok {
		return ""
	}
	return strconv.FormatFloat(points, 'f', -1, 64)
}

func gradebookCSV(book *grader.Gradebook) []byte {
	b := bytes.NewBufferString("\uFEFF") // The mark makes Excel read UTF-8.
	w := csv.NewWriter(b)
	w.UseCRLF = true
	for _, row := range gradebookRows(book) {
		row[0] = escape.Cell(row[0])
		row[1] = escape.Cell(row[1])
		_ = w.Write(row) // A buffer cannot fail.
	}
	w.Flush()
	return b.Bytes()
}

// gradebookXLSX keeps an id such as 0012345 as text, which a spreadsheet does not do for CSV.
func gradebookXLSX(book *grader.Gradebook) ([]byte, error) {
	const textFormat = 49 // so that a cell stays text when it is edited
	file := excelize.NewFile()
	defer file.Close()
	sheet := file.GetSheetName(0)
	asText, err := file.NewStyle(&excelize.Style{NumFmt: textFormat})
	errs := []error{
		err,
		file.SetColStyle(sheet, "A:B", asText),
		file.SetColWidth(sheet, "A", "B", 22),
		file.SetColWidth(sheet, "F", "F", 28),
		file.SetColWidth(sheet, "H", "H", 28),
	}
	for i, row := range gradebookRows(book) {
		cells := make([]any, len(row))
		for column, text := range row {
			number, err := strconv.ParseFloat(text, 64)
			if err == nil && slices.Contains(numberColumns, gradebookColumns[column]) {
				cells[column] = number
			} else if text != "" {
				cells[column] = escape.Text(text)
			}
		}
		errs = append(errs, file.SetSheetRow(sheet, fmt.Sprint("A", i+1), &cells))
	}
	var saved bytes.Buffer
	errs = append(errs, file.Write(&saved))
	return saved.Bytes(), errors.Join(errs...)
}
