package report

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/grader/roster"
	"github.com/candyring/candyring/internal/grader/submission"
)

// marks returns those for the roster.
func (s *site) marks() []roster.Mark {
	marks := s.book.Marks()
	for i, mark := range marks {
		marks[i].Feedback = strings.Join(s.summaryOf(s.book.Contestants[mark.Contestant]), " ")
	}
	return marks
}

// summaryOf is the start of a contestant's page, in plain sentences.
func (s *site) summaryOf(c *grader.Contestant) []string {
	p := s.people[c]
	lines := []string{fmt.Sprintf("%s %d/%d (%s%%)", s.words.Accepted, p.Accepted, p.Total, p.Percent)}
	for _, cause := range p.Causes {
		lines = append(lines, cause.Explanation, cause.Fix)
	}
	if l := c.Location; l != nil {
		lines = append(lines, fmt.Sprintf(s.words.AtLine, escape.Text(l.File), l.Line)+" "+l.Message)
		lines = append(lines, s.hintsFor(c, l.Message)...)
	}
	return lines
}

// commentFor is the feedback that goes at the top of a source.
func (s *site) commentFor(c *grader.Contestant) []string {
	lines := s.summaryOf(c)
	if l := c.Location; l != nil {
		// The comment moves every line, so the number alone would mislead.
		if source := s.linesOf(c.Files[l.File]); l.Line <= len(source) {
			lines = append(lines, "    "+escape.Shorten(strings.TrimSpace(source[l.Line-1]), maxLineLength))
		}
	}
	if slices.ContainsFunc(c.Results, isCompileError) {
		lines = append(lines, s.words.CompilerSaid)
		lines = append(lines, strings.Split(grader.Explain(c.Unbuilt, s.language), "\n")...)
	}
	if e := c.Example; e != nil {
		actual := cmp.Or(s.problemOfExample(c), escape.QuoteLine(strings.TrimSpace(s.decode(e.Result.Output.Text))))
		lines = append(lines, s.words.Smallest,
			"    "+s.words.Input+": "+escape.Shorten(oneLine(e.Input), maxLineLength),
			"    "+s.words.Expected+": "+oneLine(e.Expected),
			"    "+s.words.Actual+": "+actual)
	}
	return slices.Concat(lines, s.notesOn(c), s.factsOf(c))
}

// feedbackFiles returns the files that a platform gives back to the students, by the names that it needs.
func (s *site) feedbackFiles(pages map[*grader.Contestant][]byte) map[string][]byte {
	feedback := map[string][]byte{}
	for _, c := range s.book.Contestants {
		switch {
		case c.Submission == nil || c.ID == "" || !c.IsJudged():
		case c.Submission.Platform == roster.Moodle:
			// Moodle splits the name at underscores, and skips one that starts with a dot or a tilde.
			name := strings.Join(wordsOf(c.Name), " ")
			feedback[cmp.Or(name, "Participant")+"_"+c.ID+"_assignsubmission_file_feedback.html"] = pages[c]
		case c.Submission.Platform == roster.Canvas:
			s.addForCanvas(feedback, c, pages[c])
		}
	}
	return feedback
}

// addForCanvas suits the name of the student's own file, which Canvas gives to the feedback.
func (s *site) addForCanvas(feedback map[string][]byte, c *grader.Contestant, page []byte) {
	source := c.MainFile()
	entry, isArchive := c.Submission.EntryOf(source)
	switch {
	case source == "" || entry == "" || submission.IsFromQuiz(entry): // Canvas takes no feedback for a quiz.
	case isArchive:
		if files.HasSuffix(entry, ".zip") {
			feedback[entry] = zipOf(map[string][]byte{"feedback.html": page}, s.now)
		}
	default:
		mark := "// "
		if files.HasExtension(build.WithoutTxt(source), ".py") {
			mark = "# "
		}
		var comment strings.Builder
		for _, line := range s.commentFor(c) {
			// Java reads \u even in a comment.
			comment.WriteString(mark + strings.ReplaceAll(line, `\`, `\\`) + "\n")
		}
		feedback[entry] = []byte(comment.String() + "\n" + s.decode(string(c.Files[source])))
	}
}

func zipOf(contents map[string][]byte, modified time.Time) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		// A buffer cannot fail, and each name has been a file's.
		file, _ := w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified})
		_, _ = file.Write(contents[name])
	}
	_ = w.Close()
	return b.Bytes()
}
