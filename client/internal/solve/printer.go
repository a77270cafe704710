package solve

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/candyring/candyring/internal/decimal"
	"github.com/candyring/candyring/internal/engine"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Printer makes the lines of one output format: Text, JSON or CSV.
type Printer interface {
	giftsOnly() bool
	header() string
	appendCases(b []byte, file string, cases *engine.Cases) []byte
	refused(file string, refused engine.Refused) string
}

// Text prints answers as the judge expects them.
type Text struct {
	Format *judgefile.Format
	// WithNames starts each line with the name of its file.
	WithNames bool
}

func (t Text) giftsOnly() bool { return t.Format.GiftsOnly }

func (Text) header() string { return "" }

func (t Text) prefix(file string) string {
	if t.WithNames {
		return escape.Text(file) + ": "
	}
	return ""
}

func (t Text) appendCases(b []byte, file string, cases *engine.Cases) []byte {
	if !t.WithNames {
		return t.Format.AppendAnswers(b, cases.Solutions)
	}
	prefix := t.prefix(file)
	for _, s := range cases.Solutions {
		b = append(b, prefix...)
		b = t.Format.AppendAnswer(b, s)
	}
	return b
}

func (t Text) refused(file string, _ engine.Refused) string {
	return t.prefix(file) + judgefile.RefusedLine
}

// JSON prints one object on each line.
type JSON struct{}

func (JSON) giftsOnly() bool { return false }

func (JSON) header() string { return "" }

func (JSON) appendCases(b []byte, file string, cases *engine.Cases) []byte {
	prefix := `{"file":` + jsonString(file) + `,"case":`
	for i, s := range cases.Solutions {
		b = decimal.Append(append(b, prefix...), cases.First+i, ',')
		b = decimal.Append(append(b, `"gifts":`...), int(s.Gifts), ',')
		b = decimal.Append(append(b, `"rounds":`...), int(s.Rounds), ',')
		b = decimal.Append(append(b, `"final_candies":`...), int(s.Final), '}')
		b = append(b, '\n')
	}
	return b
}

func (JSON) refused(file string, refused engine.Refused) string {
	return fmt.Sprintf(`{"file":%s,"case":%d,"error":%s}`+"\n",
		jsonString(file), refused.Number, jsonString(refused.Faults[0].InWords()))
}

func jsonString(s string) string {
	quoted, _ := json.Marshal(escape.Unicode(s)) // Every string can be marshalled.
	return string(quoted)
}

// CSV prints a table with a header.
type CSV struct{}

func (CSV) giftsOnly() bool { return false }

func (CSV) header() string { return "file,case,gifts,rounds,final_candies,error\n" }

func (CSV) appendCases(b []byte, file string, cases *engine.Cases) []byte {
	prefix := csvCell(file) + ","
	for i, s := range cases.Solutions {
		b = append(b, prefix...)
		b = decimal.Append(b, cases.First+i, ',')
		b = decimal.Append(b, int(s.Gifts), ',')
		b = decimal.Append(b, int(s.Rounds), ',')
		b = decimal.Append(b, int(s.Final), ',')
		b = append(b, '\n')
	}
	return b
}

func (CSV) refused(file string, refused engine.Refused) string {
	return fmt.Sprintf("%s,%d,,,,%s\n", csvCell(file), refused.Number, csvCell(refused.Faults[0].InWords()))
}

func csvCell(s string) string {
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{{escape.Cell(s)}}) // Writing to memory cannot fail.
	return strings.TrimSuffix(line.String(), "\n")
}
