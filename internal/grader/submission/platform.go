package submission

import (
	"cmp"
	"slices"

	"github.com/candyring/candyring/internal/grader/roster"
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
