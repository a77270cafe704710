package roster

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const maxUnpacked = 128 << 20 // bytes

func openXLSX(content []byte) (*excelize.File, error) {
	// A long number is read as it is stored, and not as 2.02E+11.
	options := excelize.Options{RawCellValue: true, UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked}
	return excelize.OpenReader(bytes.NewReader(content), options)
}

// parseXLSX leaves the workbook open. All of it is in memory, so there is nothing to close.
func parseXLSX(content []byte) (*Roster, error) {
	book, err := openXLSX(content)
	if err != nil {
		return nil, fmt.Errorf("this cannot be read as xlsx: %w", err)
	}
	r := &Roster{save: func(changes []change) ([]byte, error) { return saveXLSX(content, changes) }}
	for _, name := range book.GetSheetList() {
		rows, err := rowsOf(book, name)
		if err != nil {
			return nil, err
		}
		r.tables = append(r.tables, &table{name: name, rows: rows, inspect: inspector(book, name)})
	}
	return r, nil
}

func inspector(book *excelize.File, sheet string) func(row, column int) (hasFormula, isMerged bool) {
	return func(row, column int) (hasFormula, isMerged bool) {
		place, _ := excelize.CoordinatesToCellName(column+1, row+1)
		formula, _ := book.GetCellFormula(sheet, place)
		merged, _ := book.GetMergeCells(sheet, true)
		for _, cells := range merged {
			left, top, _ := excelize.CellNameToCoordinates(cells.GetStartAxis())
			right, bottom, _ := excelize.CellNameToCoordinates(cells.GetEndAxis())
			isMerged = isMerged || left <= column+1 && column < right && top <= row+1 && row < bottom
		}
		return formula != "", isMerged
	}
}

func rowsOf(book *excelize.File, name string) (all [][]string, _ error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for cells := 0; rows.Next(); {
		row, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return nil, err
		}
		if cells += 1 + len(row); cells > maxCells {
			return nil, errTooLarge
		}
		all = append(all, row)
	}
	return all, rows.Error()
}

func saveXLSX(content []byte, changes []change) ([]byte, error) {
	book, err := openXLSX(content)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	for _, c := range changes {
		place, _ := excelize.CoordinatesToCellName(c.column+1, c.row+1)
		var value any = c.text
		if c.isNumber {
			value, _ = strconv.ParseFloat(strings.Replace(c.text, ",", ".", 1), 64)
		} else if c.text == "" {
			continue
		}
		if err := book.SetCellValue(c.sheet, place, value); err != nil {
			return nil, err
		}
	}
	// Each formula keeps its stored value, for programs that do not calculate, and a spreadsheet renews that.
	if err := book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)}); err != nil {
		return nil, err
	}
	saved, err := book.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return saved.Bytes(), nil
}
