package report

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

// folderOf writes a report, and returns a function that reads its files.
func folderOf(t *testing.T, book *grader.Gradebook, language string) func(name string) string {
	dir := filepath.Join(t.TempDir(), "report")
	if _, err := WriteFolder(t.Context(), dir, book, Options{Language: language}); err != nil {
		t.Fatal(err)
	}
	return func(name string) string {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
}

func exampleOf(circles [][]uint16, r check.Result) *diagnose.Example {
	return diagnose.Evidence{Circles: circles, Result: r}.Example(judgefile.Formats[0])
}

func TestTheGradebookKeepsNamesAsText(t *testing.T) {
	book := class()
	book.Contestants[0].Name = `张三; "=1,@x`
	book.Contestants[0].ID = "7"
	book.Contestants[1].ID = "=1+1"
	same(t, folderOf(t, book, "en")("gradebook.csv"),
		"\ufeffname,id,accepted,total,percent,cause,points,review\r\n\"张三;' \"\"=1,@x\",7,2,3,100,,100,\r\n'=<b>,'=1+1,0,3,0,slip,0,\r\n")
}

func TestOurFailureIsNoMark(t *testing.T) {
	book := class()
	book.Contestants[0].Results[1] = result(check.WrongAnswer, "")
	book.Contestants[1].Results[1].OurFailure = true
	read := folderOf(t, book, "en")
	same(t, read("gradebook.csv"), gradebookStart+",points,review\r\n张三,,1,3,50,,50,\r\n'=<b>,,0,3,,slip,,\r\n")
	page := read("contestants/002-b.html")
	if !strings.Contains(page, "There is no mark") || strings.Contains(page, "0/") || strings.Contains(read("index.html"), "0/2") {
		t.Errorf("got %s", page)
	}
}

func TestAnEarlierReportIsKept(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "report")
	for i, want := range []string{"", dir + "/earlier/1", dir + "/earlier/2"} {
		movedTo, err := WriteFolder(t.Context(), dir, class(), Options{Language: "en"})
		if err != nil || movedTo != want {
			t.Fatalf("got %q, %v", movedTo, err)
		}
		// A spreadsheet has saved the gradebook in its own way.
		if err := os.WriteFile(dir+"/gradebook.csv", fmt.Append(nil, "name;mine ", i), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 2 {
		earlier := fmt.Sprint(dir, "/earlier/", i+1)
		book, _ := os.ReadFile(earlier + "/gradebook.csv")
		pages, _ := filepath.Glob(earlier + "/contestants/*.html")
		same(t, fmt.Sprint(string(book), "; ", len(pages)), fmt.Sprint("name;mine ", i, "; 2"))
	}
}

func TestAPageIsTheContestantsOwnAndStaysText(t *testing.T) {
	book := class()
	output := check.Output{Text: "\n<i>\x1b\r\nlast line"}
	book.Contestants[1].Example = exampleOf([][]uint16{{2, 2, 4}}, check.Result{Verdict: check.WrongAnswer, Output: output})
	for language, cause := range map[string]string{"en": "A slip.", "zh": "笔误。"} {
		read := folderOf(t, book, language)
		page := read("contestants/002-b.html")
		for _, want := range []string{"=&lt;b&gt;", cause, "<pre>\n\n&lt;i&gt;\\x1b\nlast line</pre>"} {
			if !strings.Contains(page, want) {
				t.Errorf("%s: the page lacks %q", language, want)
			}
		}
		if index := read("index.html"); strings.Contains(page, "张三") || strings.Contains(page+index, "%!") || !strings.Contains(index, cause) {
			t.Errorf("%s: got\n%s\n%s", language, page, index)
		}
	}
}

func TestAPageExplainsTheFirstTopUp(t *testing.T) {
	for _, circle := range [][]uint16{{1, 2}, {2, 2}} {
		book := class()
		book.Contestants[1].Cause = diagnose.Cause{}
		book.Contestants[1].Example = exampleOf([][]uint16{circle}, check.Result{Verdict: check.WrongAnswer, Reading: check.Reading{Answers: "9\n"}})
		if page := folderOf(t, book, "en")("contestants/002-b.html"); strings.Contains(page, english.OddCounts) != (circle[0] == 1) {
			t.Errorf("%v: got\n%s", circle, page)
		}
	}
}

func TestThePagesSayWhatThePointsAre(t *testing.T) {
	book := class()
	book.Marking = grader.Marking{Full: 20, AllOrNothing: true}
	c := book.Contestants[1]
	c.Results = slices.Repeat([]grader.Result{result(check.CompileError, "")}, 3)
	c.Unbuilt = build.NewFailure(build.OnlyOtherFiles, "", "a.pdf")
	c.Review = []grader.Reason{grader.NoSource}
	read := folderOf(t, book, "en")
	for name, want := range map[string]string{
		"contestants/001-张三.html": "20 out of 20.*are 20 if every test", "index.html": `2/2<td class="number">20<`,
		"contestants/002-b.html": "There is no mark.*What was handed in.*only a.pdf", "gradebook.csv": "slip,,no-source",
	} {
		if !regexp.MustCompile("(?s)" + want).MatchString(read(name)) {
			t.Errorf("%s lacks %s:\n%s", name, want, read(name))
		}
	}
	c.Cause = diagnose.Cause{}
	if strings.Contains(folderOf(t, book, "en")("index.html"), english.DidNotCompile) {
		t.Error("a document is said not to compile")
	}
}

func TestAKnownLineIsShownAndExplained(t *testing.T) {
	book := class()
	c := book.Contestants[1]
	c.Cause = diagnose.Cause{}
	c.Files = build.Files{"a.py": []byte("n = 0\n1 / n")}
	c.Location = &build.Location{File: "a.py", Line: 2, Message: "ZeroDivisionError"}
	read := folderOf(t, book, "zh")
	if index := read("index.html"); !strings.Contains(index, "(a.py:2)") || strings.Contains(index, chinese.NoCause) || !strings.Contains(read("contestants/002-b.html"), "除数是 0") {
		t.Errorf("got %s", index)
	}
	c.Location.Message = "SyntaxError"
	c.Results[0] = result(check.CompileError, "")
	c.Unbuilt = build.NewFailure(build.CompilerLine, "SyntaxError")
	if page := folderOf(t, book, "zh")("contestants/002-b.html"); !strings.Contains(page, chinese.CompileHint) || !strings.Contains(page, "▶2") {
		t.Errorf("got %s", page)
	}
}

func TestJUnitRepeatsTheCauseInTheBody(t *testing.T) {
	if got := written(t, asJUnit, class()); !strings.Contains(got, ">WA: got 5&#xA;likely cause: A slip. (slip)&#xA;fix: Mend it.</failure>") {
		t.Errorf("got %s", got)
	}
}

func TestManyTestsAreOnlyCounted(t *testing.T) {
	results := append(slices.Repeat([]grader.Result{result(check.Accepted, "")}, maxColumns), result(check.TimeLimit, "slow"))
	read := folderOf(t, &grader.Gradebook{Tests: make([]string, len(results)), Contestants: []*grader.Contestant{{Name: "a", Results: results}}}, "en")
	if page := read("contestants/001-a.html"); !strings.Contains(read("index.html"), "200 AC 1 TLE") || !strings.Contains(page, "and 160 more") || !strings.Contains(page, "too slow × 1") {
		t.Errorf("got %s", page)
	}
}

func TestEveryLanguageHasEveryWord(t *testing.T) {
	for _, language := range mistake.Languages {
		w := reflect.ValueOf(*translations[language])
		for i := range w.NumField() {
			isForToolsEnglish := language == "en" && strings.Contains(w.Type().Field(i).Name, "Hint")
			if w.Field(i).IsZero() && !isForToolsEnglish || len(translations[language].Verdicts) != len(marks) || len(translations[language].Reasons) != len(grader.Reasons) {
				t.Errorf("%s lacks %s, or a verdict", language, w.Type().Field(i).Name)
			}
		}
	}
}
