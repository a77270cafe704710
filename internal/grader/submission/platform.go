package submission

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/candyring/candyring/internal/grader/roster"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// A platform is one way to read the names in a download.
type platform struct {
	name, title string
	// read returns a label for each entry whose name fits the platform. It sees the whole download at once.
	read func(entries []*entry) map[*entry]label
}

// A label is what an entry's name says.
type label struct {
	name, id string
	// key is the same in all of a contestant's entries, and in nobody else's.
	key string
	// attempt is higher for a later attempt. Only the entries of the latest one count.
	attempt int64
	// file is the name that the contestant gave the file. alias is a further name that it may have had.
	file, alias string
	isLate      bool
}

var (
	moodle      = &platform{roster.Moodle, "a download from Moodle", readMoodle}
	canvas      = &platform{roster.Canvas, "a download from Canvas", readCanvas}
	blackboard  = &platform{roster.Blackboard, "a download from Blackboard", readBlackboard}
	brightspace = &platform{roster.Brightspace, "a download from Brightspace", readBrightspace}
	plain       = &platform{roster.Plain, "plain names", func([]*entry) map[*entry]label { return nil }}
)

// platforms has Canvas after the others, because their names can fit its pattern by chance.
var platforms = []*platform{moodle, blackboard, brightspace, canvas, plain}

// Platforms returns the values of Options.Platform.
func Platforms() (names []string) {
	for _, p := range platforms {
		names = append(names, p.name)
	}
	return names
}

// bestFit returns the platform that the most entries fit, and its labels.
func bestFit(entries []*entry) (best *platform, labels map[*entry]label) {
	best = plain
	for _, p := range platforms {
		if fitting := p.read(entries); len(fitting) > len(labels) {
			best = p
			labels = fitting
		}
	}
	return best, labels
}

// isUnmistakable reports whether a name fits a platform that no other name fits by chance.
func isUnmistakable(name string) bool {
	return moodleName().MatchString(name) || blackboardName().MatchString(name) ||
		brightspaceName().MatchString(name) || canvasQuiz().MatchString(name)
}

func platformNamed(name string) *platform {
	return platforms[slices.IndexFunc(platforms, func(p *platform) bool { return p.name == name })]
}

// Moodle writes "First Last_4711_assignsubmission_file", with "_" or "_main.c" after it in some versions.
// Another word than "file" is another kind of submission. Its default group has no number.
var moodleName = lazyregexp.New(`(?s)^(.+?)(?:_(\d+))?_assignsubmission_[a-z0-9]+(?:_(.*))?$`)

func readMoodle(entries []*entry) map[*entry]label {
	labels := map[*entry]label{}
	for _, e := range entries {
		if match := moodleName().FindStringSubmatch(e.name); match != nil {
			name := match[1]
			id := match[2]
			labels[e] = label{name: name, id: id, key: name + "_" + id, file: cmp.Or(match[3], e.name)}
		}
	}
	return labels
}

var (
	// Blackboard writes "Essay_mvale_attempt_2026-03-02-21-54-07_main.c". With ".txt" in
	// the place of "_main.c", it is the attempt's receipt.
	blackboardName = lazyregexp.New(`(?s)^(.+?)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)$`)
	// A receipt starts with "Name: Mira Vale (mvale)", in the site's language.
	receiptLine = lazyregexp.New(`^[^:：]*[:：]\s*(.*?)\s*[(（]([^(（]+)[)）]\s*$`)
)

func readBlackboard(entries []*entry) map[*entry]label {
	labels := map[*entry]label{}
	receipts := map[string]receipt{} // by key, which is the assignment's name and the user name
	for _, e := range entries {
		match := blackboardName().FindStringSubmatch(e.name)
		if match == nil {
			continue
		}
		key := match[1]
		attempt, _ := strconv.ParseInt(strings.ReplaceAll(match[2], "-", ""), 10, 64)
		labels[e] = label{key: key, attempt: attempt, file: cmp.Or(match[3], e.name)}
		if match[3] == "" && !e.isFolder {
			if r := readReceipt(e); strings.HasSuffix(key, "_"+r.user) {
				receipts[key] = r
			}
		}
	}
	assignment := assignmentOf(labels, receipts)
	for e, l := range labels {
		user, isInAssignment := strings.CutPrefix(l.key, assignment)
		if assignment == "" || !isInAssignment {
			user = l.key[strings.LastIndexByte(l.key, '_')+1:]
		}
		l.id = cmp.Or(receipts[l.key].user, user)
		l.name = cmp.Or(receipts[l.key].name, l.id)
		labels[e] = l
	}
	return labels
}

type receipt struct{ name, user string }

// readReceipt returns the zero value for a file that is no receipt.
func readReceipt(e *entry) receipt {
	const maxLine = 1 << 10 // bytes
	content, err := e.file().Open()
	if err != nil {
		return receipt{}
	}
	defer content.Close()
	line, _ := bufio.NewReader(io.LimitReader(judgefile.NewText(content), maxLine)).ReadString('\n')
	match := receiptLine().FindStringSubmatch(line)
	if match == nil {
		return receipt{}
	}
	return receipt{name: match[1], user: match[2]}
}

// assignmentOf returns the part of the keys that comes before the user name, or "" if nothing shows it.
// Either part may hold underscores.
func assignmentOf(labels map[*entry]label, receipts map[string]receipt) string {
	var assignment string
	for key, r := range receipts {
		assignment = max(assignment, strings.TrimSuffix(key, r.user)) // Any will do, but always the same.
	}
	if assignment != "" {
		return assignment
	}
	var first, last string
	for _, l := range labels {
		first = min(cmp.Or(first, l.key), l.key)
		last = max(last, l.key)
	}
	shared := 0
	for shared < len(first) && first[shared] == last[shared] {
		shared++
	}
	return first[:strings.LastIndexByte(first[:shared], '_')+1]
}

// Brightspace writes "48213-90417 - Mira Vale - Mar 2, 2026 954 PM", with " - main.c" after it for a file.
// The first number is the student's or the group's, and the second is the assignment's.
var brightspaceName = lazyregexp.New(`(?s)^((\d+)-\d+) - (.+?) - ` +
	`([^-]*\d{4}[^-]*?|\d{4}-\d\d-\d\d) (\d\d?)[:_]?(\d\d)(?:[\s\pZ]?([AaPp][Mm]))?(?: - (.+))?$`)

// dateLayouts are the English ones. With a date in another language, all the attempts count as one.
var dateLayouts = []string{
	"Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2006-01-02",
}

func readBrightspace(entries []*entry) map[*entry]label {
	labels := map[*entry]label{}
	undated := map[string]bool{} // by key
	for _, e := range entries {
		match := brightspaceName().FindStringSubmatch(e.name)
		if match == nil {
			continue
		}
		handedIn, isDated := parseTime(match[4], match[5], match[6], match[7])
		l := label{key: match[1], id: match[2], name: match[3], file: cmp.Or(match[8], e.name)}
		l.attempt = handedIn.Unix()
		labels[e] = l
		undated[l.key] = undated[l.key] || !isDated
	}
	for e, l := range labels {
		if undated[l.key] {
			l.attempt = 0
			labels[e] = l
		}
	}
	return labels
}

func parseTime(date, hour, minute, half string) (_ time.Time, ok bool) {
	date = strings.NewReplacer(",", "", ".", "", "Sept ", "Sep ").Replace(date)
	text := fmt.Sprintf("%s %s:%s%s", date, hour, minute, strings.ToUpper(half))
	clock := " 3:04PM"
	if half == "" {
		clock = " 15:04"
	}
	for _, layout := range dateLayouts {
		if parsed, err := time.Parse(layout+clock, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}
