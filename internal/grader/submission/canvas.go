package submission

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/candyring/candyring/internal/grader/build"
	"github.com/candyring/candyring/internal/lazyregexp"
)

var (
	// Canvas writes "lastfirst_LATE_4711_90210_main.c", with the user's number and then the attachment's.
	canvasFile = lazyregexp.New(`(?s)^([\pL\pM\pN_-]+?)(_LATE|_late)?_(\d+)_(\d+)_(.+)$`)
	// A text or a link has no attachment.
	canvasText = lazyregexp.New(`^([\pL\pM\pN_-]+?)(?:_LATE|_late)?_(\d+)_((?:text|link)\.html)$`)
	// With anonymous grading, it writes "LATE_anon_Ab3xZ_90210_main.c".
	canvasAnonymous = lazyregexp.New(
		`(?s)^(?:LATE_)?(anon)_([[:alnum:]]{5})_(?:\d+_(.+)|((?:text|link)\.html))$`)
	// For a quiz it writes "last_first4711_question_88_90210_main.c", and drops the letters outside ASCII.
	canvasQuiz = lazyregexp.New(`(?s)^((?:\d*[^\d_]|_)*?)(\d+)_question_\d+_\d+_(.+)$`)
	// It renames a file whose name the student has used before, as in "util-1.h".
	canvasCopy = lazyregexp.New(`-(?:\d+|[[:xdigit:]]{8}(?:-[[:xdigit:]]+){4})(\.[^.]+)$`)
	// This follows the name, or comes first if there is none.
	canvasLate = lazyregexp.New(`^_?(?:LATE|late)_`)
	// After two numbers, a third is either the start of the file's own name, or else
	// the first was the end of a group's name, as in "team_1_4711_90210_main.c".
	canvasThird = lazyregexp.New(`(?s)^(\d+)_(.+)$`)
)

// A canvasName is one reading of a file's name.
type canvasName struct{ name, user, attachment, file string }

func (n canvasName) label() label {
	l := label{name: n.name, id: n.user, key: n.name + "_" + n.user, file: n.file}
	switch original := canvasCopy().ReplaceAllString(n.file, "$1"); {
	case original == n.file:
	case build.IsNeeded(original) && !build.IsNeeded(n.file):
		l.file = original // as in "main.c-1.txt"
	default:
		l.alias = original // A header, a module or an output is known by this name.
	}
	return l
}

// asGroup returns the reading in which the first number belongs to the name.
func (n canvasName) asGroup() (_ canvasName, ok bool) {
	match := canvasThird().FindStringSubmatch(n.file)
	if match == nil {
		return n, false
	}
	name := n.name + "_" + n.user
	return canvasName{name: name, user: n.attachment, attachment: match[1], file: match[2]}, true
}

func readCanvas(entries []*entry) map[*entry]label {
	labels := map[*entry]label{}
	ambiguous := map[*entry]canvasName{}
	var attachments []float64
	for _, e := range entries {
		n, isAmbiguous, fits := parseCanvas(e.name)
		switch {
		case !fits || e.isFolder:
		case isAmbiguous:
			ambiguous[e] = n
		default:
			labels[e] = n.label()
			if n.attachment != "" {
				attachments = append(attachments, valueOf(n.attachment))
			}
		}
	}
	isGroup := groupTest(ambiguous, attachments)
	for e, n := range ambiguous {
		if group, _ := n.asGroup(); isGroup(n, group) {
			n = group
		}
		labels[e] = n.label()
	}
	for e, l := range labels {
		l.isLate = canvasLate().MatchString(strings.TrimSuffix(strings.TrimPrefix(e.name, l.name), l.file))
		labels[e] = l
	}
	return labels
}

// IsFromQuiz reports whether a name in a download from Canvas is that of an answer to a quiz.
func IsFromQuiz(name string) bool {
	n, _, _ := parseCanvas(name)
	return n.attachment == "" && canvasQuiz().MatchString(name)
}

func parseCanvas(name string) (n canvasName, isAmbiguous, fits bool) {
	if match := canvasAnonymous().FindStringSubmatch(name); match != nil {
		return canvasName{name: match[1], user: match[2], file: cmp.Or(match[3], match[4])}, false, true
	}
	if match := canvasText().FindStringSubmatch(name); match != nil {
		return canvasName{name: match[1], user: match[2], file: match[3]}, false, true
	}
	file := canvasFile().FindStringSubmatch(name)
	// In "doe_11_901_question_1_2_a.c", the student's own name for the file only looks like a quiz.
	quiz := canvasQuiz().FindStringSubmatch(name)
	switch {
	case quiz != nil && (file == nil || strings.Contains(file[1], "_question")):
		student := cmp.Or(strings.Trim(quiz[1], "_"), quiz[2])
		return canvasName{name: student, user: quiz[2], file: quiz[3]}, false, true
	case file == nil:
		return n, false, false
	}
	n = canvasName{name: file[1], user: file[3], attachment: file[4], file: file[5]}
	_, hasThird := n.asGroup()
	return n, hasThird && file[2] == "", true
}

// groupTest returns the test of whether an ambiguous name is a group's. It is given both readings.
func groupTest(ambiguous map[*entry]canvasName, attachments []float64) func(student, group canvasName) bool {
	if len(attachments) > 0 {
		// Canvas numbers attachments as they come, so those of one assignment are near each other.
		slices.Sort(attachments)
		typical := attachments[len(attachments)/2]
		distance := func(n canvasName) float64 { return math.Abs(math.Log(valueOf(n.attachment) / typical)) }
		return func(student, group canvasName) bool { return distance(group) < distance(student) }
	}
	names := map[string]bool{}
	users := map[string]bool{}
	for _, n := range ambiguous {
		names[n.name] = true
		users[n.user] = true
	}
	areAllNamesakes := len(names) == 1 && len(users) > 1
	return func(student, group canvasName) bool {
		const maxGroups = 100
		number := valueOf(student.user)
		user := valueOf(group.user)
		isTiny := number < maxGroups && maxGroups*number < user
		return areAllNamesakes || isTiny && user < valueOf(group.attachment)
	}
}

func valueOf(digits string) float64 {
	value, _ := strconv.ParseFloat(digits, 64)
	return value
}
