package pack

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

type fpsFile struct {
	XMLName xml.Name `xml:"fps"`
	Version string   `xml:"version,attr"`
	Item    struct {
		// Inputs and outputs must alternate, which fields of a struct cannot express.
		Elements []fpsElement
	} `xml:"item"`
}

type fpsElement struct {
	XMLName  xml.Name
	Unit     string `xml:"unit,attr,omitempty"`
	Language string `xml:"language,attr,omitempty"`
	Text     string `xml:",cdata"`
}

func element(name, text string) fpsElement {
	return fpsElement{XMLName: xml.Name{Local: name}, Text: text}
}

// FPS writes an XML file of the Free Problem Set format.
func (p Problem) FPS(out io.Writer) error {
	program, err := files.ReadFile("problem/submissions/accepted/simulate.cpp")
	if err != nil {
		return err
	}
	timeLimit := element("time_limit", p.Seconds())
	timeLimit.Unit = "s"
	if p.Time%time.Second != 0 { // QingdaoU takes only a whole number.
		timeLimit.Text = strconv.FormatInt(p.Time.Milliseconds(), 10)
		timeLimit.Unit = "ms"
	}
	memoryLimit := element("memory_limit", strconv.Itoa(p.Megabytes))
	memoryLimit.Unit = "mb"
	solution := element("solution", string(program))
	solution.Language = "C++"

	elements := []fpsElement{
		element("title", p.Description.Heading),
		timeLimit,
		memoryLimit,
		element("description", p.Description.HTML()),
		element("input", p.Input.HTML()),
		element("output", p.Output.HTML()),
		element("sample_input", string(p.Sample().Input)),
		element("sample_output", string(p.Sample().Answer)),
	}
	// Hydro and QingdaoU only show the sample, so the suite has it among its tests too.
	for _, circle := range p.Circles {
		test := testOf(circle)
		elements = append(elements, element("test_input", string(test.Input)))
		elements = append(elements, element("test_output", string(test.Answer)))
	}
	source := strings.ReplaceAll(p.Source.Text, " ", "-") // Hydro makes a tag of each word.
	elements = append(elements, element("hint", p.Note.HTML()), element("source", source), solution)

	file := fpsFile{Version: "1.2"} // QingdaoU refuses later ones.
	file.Item.Elements = elements
	text, err := xml.MarshalIndent(file, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, text)
	return err
}
