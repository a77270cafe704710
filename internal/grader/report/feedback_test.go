package report

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/submission"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

func TestADrawnGameEndsAtTheStatedOutput(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 6))
	format := judgefile.Formats[0]
	drawn := 0
	for range 1500 {
		m := mistake.All()[rng.IntN(len(mistake.All()))]
		model := mistake.Program{Mirrored: rng.IntN(2) == 0}
		m.Variants[rng.IntN(len(m.Variants))](&model)
		circle := make([]uint16, 3+rng.IntN(8))
		for i := range circle {
			circle[i] = uint16(2 + 2*rng.IntN(12))
		}
		if rng.IntN(4) == 0 && candy.Judge.Admits(m.Case) {
			circle = m.Case
		}
		printed, ending := model.Play(circle, nil)
		outputs := []int32{candy.Play(circle).Gifts, printed.Gifts}
		g := drawGames(diagnose.Compare(circle, &model), format, &english)
		if fails := ending == mistake.Endless || ending == mistake.Answered && outputs[0] != outputs[1]; fails && len(g.Pictures) != 2 {
			t.Fatalf("%s on %v is not drawn", m.Name, circle)
		}
		isMarked := false
		for i, p := range g.Pictures {
			isMarked = isMarked || slices.ContainsFunc(p.Boxes, func(b box) bool { return b.Differs })
			endsThere := p.Boxes[len(p.Boxes)-1].Count == int(outputs[i]) && p.Ending == fmt.Sprintf("It prints %d.", outputs[i])
			if i == 1 && ending == mistake.Endless {
				endsThere = p.Ending == english.NeverEnds
			}
			if !endsThere || len(p.Boxes) > (maxChildren+1)*maxRounds {
				t.Fatalf("%s on %v: picture %d ends at %v, %s", m.Name, circle, i, p.Boxes[len(p.Boxes)-1], p.Ending)
			}
			drawn += i
		}
		if outputs[0] != outputs[1] && len(g.Pictures) == 2 && !isMarked {
			t.Fatalf("%s on %v has no marked box", m.Name, circle)
		}
	}
	if drawn < 500 {
		t.Errorf("only %d wrong games were drawn", drawn)
	}
}

func TestTheDrawingMovesToWhereTheGamesPart(t *testing.T) {
	right := slices.Repeat([]int{2}, 3*maxChildren)
	wrong := slices.Clone(right)
	wrong[2*maxChildren] = 4
	c := diagnose.Comparison{Right: []diagnose.State{{Held: right}}, Wrong: []diagnose.State{{Held: wrong}}}
	view := window{children: maxChildren}
	if note := view.showFirstDifference(c, &english); note != fmt.Sprintf(english.GamesPart, 0) || view.firstChild != maxChildren+1 {
		t.Errorf("got %q, from the child %d", note, view.firstChild)
	}
}

// feedbackFor returns the upload for a download with these names, whose programs fail.
func feedbackFor(t *testing.T, names ...string) fs.FS {
	dir := t.TempDir()
	for _, name := range names {
		fixture.Check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o666))
	}
	class := fixture.Must(submission.FromDownloads(t.Context(), []string{dir}, submission.Options{}))(t)
	defer class.Close()
	book := &grader.Gradebook{Tests: []string{"1.in"}, Format: judgefile.Formats[0]}
	for _, s := range class.Submissions {
		c := &grader.Contestant{Name: s.Name, ID: s.ID, Submission: s, Results: []grader.Result{result(check.WrongAnswer, "")}}
		c.Files = fixture.Must(s.Read(t.Context()))(t).Needed
		for name := range c.Files {
			c.Files[name] = []byte("the source")
		}
		c.Example = exampleOf(nil, check.Result{Verdict: check.WrongAnswer, Output: check.Output{Text: "*/ \\u000a\ncode\\"}})
		book.Contestants = append(book.Contestants, c)
	}
	upload := folderOf(t, book, "en")(feedbackFile)
	return fixture.Must(zip.NewReader(strings.NewReader(upload), int64(len(upload))))(t)
}

// Moodle splits a name at underscores into the person, the number, the plugin's type and name, and the file's name.
func TestMoodleTakesTheFeedback(t *testing.T) {
	var got []string
	for _, name := range fixture.Must(fs.Glob(feedbackFor(t, ".Ann_Doe_11_assignsubmission_file_a.c", "~_12_assignsubmission_file_a.c", "plain.c"), "*"))(t) {
		if !strings.ContainsAny(name[:1], ".~") {
			got = append(got, strings.Join(strings.SplitN(name, "_", 5)[1:], " "))
		}
	}
	same(t, strings.Join(got, ", "), "11 assignsubmission file feedback.html, 12 assignsubmission file feedback.html")
}

// Canvas takes the first two fields of digits for the user and one of that user's attachments.
func TestCanvasTakesTheFeedback(t *testing.T) {
	upload := feedbackFor(t, "doeann_11_901_Main.java", "roebo_LATE_12_902_a-1.py", "poe_cy13_question_88_903_a.c", "li_14_904_a.pdf")
	var got []string
	for _, name := range fixture.Must(fs.Glob(upload, "*"))(t) {
		content := string(fixture.Must(fs.ReadFile(upload, name))(t))
		code := regexp.MustCompile(`(?m)^(//|#) .*\n`).ReplaceAllString(content, "")
		got = append(got, fmt.Sprint(regexp.MustCompile(`_\d+_\d+_`).FindString(name), content[:1], code))
		if !strings.Contains(content, "0/1") || !strings.Contains(content, `\\u000a`) {
			t.Errorf("got %s", content)
		}
	}
	same(t, strings.Join(got, ", "), "_11_901_/\nthe source, _12_902_#\nthe source")
}

func TestTheWorkbookKeepsIDsAsText(t *testing.T) {
	book := class()
	book.Marking.Full = 0.29
	book.Contestants[0].ID = "0012345"
	book.Absent = []*grader.Contestant{{Name: "Cy", ID: "202301010512345678", Review: []grader.Reason{grader.NothingHandedIn}}}
	read := folderOf(t, book, "en")
	file := fixture.Must(excelize.OpenReader(strings.NewReader(read(workbookFile))))(t)
	same(t, fmt.Sprint(fixture.Must(file.GetRows("Sheet1"))(t)[1:]), "[[张三 0012345 2 3 100  0.29] [=<b>  0 3 0 slip 0] [Cy 202301010512345678      nothing-handed-in]]")
	if index := read(indexFile); strings.Index(index, "<span>Cy</span>") > strings.Index(index, english.Scores) || !strings.Contains(index, "Cy") {
		t.Errorf("got %s", index)
	}
}

func TestAPageShowsTheLineAndLittleOfAnEndlessOutput(t *testing.T) {
	book := class()
	c := book.Contestants[1]
	c.Files = build.Files{"a.c": []byte("one\r\n<two> // \xd6\xd0\xce\xc4\rthree")}
	c.Location = &build.Location{File: "a.c", Line: 2, Message: "<oops>"}
	c.Example = exampleOf(nil, check.Result{Output: check.Output{Text: strings.Repeat("\xc7\xeb\xca\xe4:4\n", 5000)}})
	page := folderOf(t, book, "en")("contestants/002-b.html")
	for want, times := range map[string]int{"▶2</span><span>&lt;two&gt; // <i": 2, "&lt;oops&gt;": 1, "UTF-8]</i>:4": maxOutputLines, english.Cut: 1, "<svg": 0, "not counted: 1. Not run: 1": 1} {
		if strings.Count(page, want) != times {
			t.Errorf("%q stands %d times", want, strings.Count(page, want))
		}
	}
}

func TestTestsGoByTheirShortNames(t *testing.T) {
	same(t, fmt.Sprint(shortNames([]string{"/a/data/sample/1.in", "/a/data/secret/1.in"}), shortNames([]string{"t/1.in", "u.txt"})), "[sample/1 secret/1] [t/1.in u.txt]")
}

func TestStressShowsHowToReplay(t *testing.T) {
	f := &grader.Failure{Result: result(check.WrongAnswer, "")}
	f.Example = exampleOf([][]uint16{{2, 2, 2}}, check.Result{})
	f.Cause = diagnose.Cause{Mistakes: []*mistake.Mistake{mistake.All()[slices.IndexFunc(mistake.All(), func(m *mistake.Mistake) bool { return m.Name == "round-cap" })]}, Model: &mistake.Program{Cap: 1}}
	var text strings.Builder
	fixture.Check(t, StressText(&text, grader.Outcome{Failure: f}, "en", []string{"my program"}))
	same(t, text.String(), `WA after 0 cases passed
input:        3
              2 2 2
expected:     0
actual:       nothing
likely cause: The loop gives up after round 1, although the counts may still differ. (round-cap)
fix:          Take out the limit on the rounds, and loop until all the counts are equal.
replay:       printf '3\n2 2 2\n' | 'my program'
`)
}
