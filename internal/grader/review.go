package grader

import (
	"maps"
	"slices"

	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/diagnose"
	"github.com/candyring/candyring/internal/grader/build"
)

// A Reason is why the teacher should look at a contestant. None changes a mark.
type Reason string

// The reasons, spelled as in reports.
const (
	NoSource        Reason = "no-source"
	SeveralPrograms Reason = "several-programs"
	NotJudged       Reason = "not-judged"
	Late            Reason = "late"
	ConstantOutput  Reason = "constant-output"
	SameCode        Reason = "same-code"
	NotOnRoster     Reason = "not-on-roster"
	AlreadyMarked   Reason = "already-marked"
	NothingHandedIn Reason = "nothing-handed-in"
)

// Reasons lists them in the order of reports.
var Reasons = []Reason{
	NoSource, SeveralPrograms, NotJudged, Late, ConstantOutput, SameCode,
	NotOnRoster, AlreadyMarked, NothingHandedIn,
}

// AddReason adds a reason, if it holds.
func (c *Contestant) AddReason(reason Reason, holds bool) {
	if holds {
		c.Review = append(c.Review, reason)
	}
	inOrder := func(a, b Reason) int { return slices.Index(Reasons, a) - slices.Index(Reasons, b) }
	slices.SortFunc(c.Review, inOrder)
}

// reviewOutputs looks for one output on tests whose answers differ. It takes a digest of each test's answers.
func (c *Contestant) reviewOutputs(evidence []diagnose.Evidence, answers []uint32) {
	differs := false
	for _, e := range evidence {
		if !e.Result.Answered() {
			return
		}
		differs = differs || answers[e.Test] != answers[evidence[0].Test]
	}
	c.AddReason(ConstantOutput, differs && ignoresInput(evidence))
}

func (b *Gradebook) review() {
	byCode := map[string][]*Contestant{}
	for _, c := range b.Contestants {
		hasNoOutput := c.Submission != nil && c.Valid() > 0 && c.Count(check.Missing) == c.Valid()
		c.AddReason(NoSource, c.Unbuilt != nil && c.Unbuilt.NoSource || hasNoOutput)
		c.AddReason(SeveralPrograms, c.Programs+c.UnbuiltPrograms > 1)
		c.AddReason(NotJudged, !c.IsJudged())
		c.AddReason(Late, c.Submission != nil && c.Submission.IsLate)
		if code := c.Files.Fingerprint(c.MainFile()); code != "" {
			byCode[code] = append(byCode[code], c)
		}
	}
	for _, group := range byCode {
		for _, c := range group {
			c.SameCode = group
			c.AddReason(SameCode, len(group) > 1)
		}
	}
}

// MainFile is Source, or the largest source if none was built. It may be empty.
func (c *Contestant) MainFile() string {
	largest := c.Source
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		if c.Source == "" && build.IsSource(name) && len(c.Files[name]) > len(c.Files[largest]) {
			largest = name
		}
	}
	return largest
}
