package audit

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/internal/escape"
)

type jsonFindings struct {
	Survivors  []jsonSurvivor `json:"survivors"`
	Corners    []string       `json:"corners_missed"`
	Duplicates [][]string     `json:"duplicates"`
}

type jsonSurvivor struct {
	Mistake     string   `json:"mistake"`
	Explanation string   `json:"explanation"`
	Case        []uint16 `json:"case"`
}

// JSON writes the findings as one object.
func (f *Findings) JSON(w io.Writer) error {
	// No slice is nil, so that an empty list is written as [].
	out := jsonFindings{
		Survivors:  []jsonSurvivor{},
		Corners:    append([]string{}, f.CornersMissed...),
		Duplicates: append([][]string{}, f.Duplicates...),
	}
	for _, m := range f.Survivors {
		out.Survivors = append(out.Survivors, jsonSurvivor{m.Name, m.Explanation, m.Case})
	}
	return json.NewEncoder(w).Encode(out)
}

// Text writes the findings for people.
func (f *Findings) Text(w io.Writer) error {
	var b strings.Builder
	for _, m := range f.Survivors {
		fmt.Fprintf(&b, "passes every test: %s\n  add this case:\n", m)
		for line := range strings.Lines(string(f.format.AppendCase(nil, m.Case))) {
			b.WriteString("    " + line)
		}
	}
	if len(f.CornersMissed) > 0 {
		fmt.Fprintf(&b, "never reached: %s\n", strings.Join(f.CornersMissed, "; "))
	}
	for _, group := range f.Duplicates {
		fmt.Fprintf(&b, "the same test: %s\n", escape.Text(strings.Join(group, ", ")))
	}
	fmt.Fprintf(&b, "%s, %s: ", console.Count(f.tests, "test"), console.Count(f.validCases, "case"))
	fmt.Fprintf(&b, "%d of %d known mistakes caught\n", f.knownMistakes-len(f.Survivors), f.knownMistakes)
	_, err := io.WriteString(w, b.String())
	return err
}
