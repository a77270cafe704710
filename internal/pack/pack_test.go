package pack

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/judgefile"
)

func packed(t testing.TB, write func(Problem, io.Writer) error, language string, seed uint64) []byte {
	var b bytes.Buffer
	fixture.Check(t, write(fixture.Must(New(language, seed))(t), &b))
	return b.Bytes()
}

func TestOnlyTheArgumentsDecideTheBytes(t *testing.T) {
	for _, write := range []func(Problem, io.Writer) error{Problem.Kattis, Problem.FPS} {
		first := packed(t, write, "en", 1)
		if !bytes.Equal(first, packed(t, write, "en", 1)) || bytes.Equal(first, packed(t, write, "en", 2)) || bytes.Equal(first, packed(t, write, "zh", 1)) {
			t.Errorf("%.20q", first)
		}
	}
}

func TestAStatementHasTheLimitsAndNoMarkup(t *testing.T) {
	for _, language := range Languages {
		s := fixture.Must(readStatement(language))(t)
		numbers := strings.FieldsFunc(s.Input.Text, func(r rune) bool { return r < '0' || r > '9' })
		if l := candy.Judge; fmt.Sprint(numbers) != fmt.Sprint([]int{l.MinChildren, l.MaxChildren, l.MinCount, l.MaxCount}) {
			t.Errorf("%s: the limits are %v", language, numbers)
		}
		for _, part := range append(s.Rest(), s.Description) {
			if part.Text == "" || strings.ContainsAny(part.Heading+part.Text, `\{}$&#^_~%<>"`) {
				t.Errorf("%s: %q", language, part)
			}
		}
	}
}

func TestAKattisPackage(t *testing.T) {
	b := packed(t, Problem.Kattis, "zh", 1)
	archive := fixture.Must(zip.NewReader(bytes.NewReader(b), int64(len(b))))(t)
	for name, want := range map[string]string{
		"problem.yaml":                     "name: 分糖果\nsource: 2014年蓝桥杯\nlimits:\n  memory: 256\n",
		"domjudge-problem.ini":             "timelimit = 1\n",
		"problem.html":                     "<pre>4\n</pre>\n<p>样例中，三个孩子起初各有 2、2、4 颗。第一轮",
		"problem_statement/problem.en.tex": "\\problemname{Dividing candy}\n\nN children",
		"problem_statement/problem.zh.tex": "\\section*{输入}",
		"data/sample/01.ans":               "4\n",
	} {
		if got := string(fixture.Must(fs.ReadFile(archive, name))(t)); !strings.Contains(got, want) || !strings.HasSuffix(got, "\n") {
			t.Errorf("%s holds %q", name, got)
		}
	}
}

func TestAnFPSFile(t *testing.T) {
	var file struct {
		Item struct {
			Elements []struct {
				XMLName xml.Name
				Text    string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"item"`
	}
	fixture.Check(t, xml.Unmarshal(packed(t, Problem.FPS, "en", 1), &file))
	var names []string
	for i, e := range file.Item.Elements {
		names = append(names, e.XMLName.Local)
		if strings.HasSuffix(e.XMLName.Local, "_input") {
			numbers, _ := judgefile.Numbers(e.Text)
			circle, fault := candy.Admit(nil, numbers[1:], candy.Judge)
			if answer := file.Item.Elements[i+1].Text; fault != nil || answer != fmt.Sprintln(candy.Play(circle).Gifts) {
				t.Errorf("%q has the answer %q", e.Text, answer)
			}
		}
	}
	want := slices.Concat(strings.Fields("title time_limit memory_limit description input output sample_input sample_output"),
		slices.Repeat([]string{"test_input", "test_output"}, 30), strings.Fields("hint source solution"))
	if !slices.Equal(names, want) {
		t.Errorf("got %v", names)
	}
}
