// Package mistake is a catalogue of the ways in which programs get this problem wrong.
//
// A [Program] is a model of a contest entry, and each variant of a [Mistake] changes one of its fields.
// Program.Play then predicts what such an entry prints. Diagnosis compares those predictions with a
// contestant's outputs, and candy audit asks which mistakes no test would reveal.
package mistake

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
)

// A Mistake is one wrong way to play, or a habit in reading and printing.
type Mistake struct {
	Name             string
	English, Chinese Advice
	// Case is a small circle that reveals the mistake, in every format whose answers can reveal it.
	// A habit has none.
	Case []uint16
	// Variants are the forms that the mistake takes, the usual one first. Each puts it into a program.
	Variants []func(*Program)

	place place
	usual Program
}

// Advice is what a contestant is told of a mistake: what is wrong, and in one sentence what to change.
type Advice struct{ Explanation, Fix string }

// Languages lists those of advice. The first is the default.
var Languages = []string{"en", "zh"}

// WithoutRegion returns the language of a tag such as zh-CN or en_GB.
func WithoutRegion(tag string) string {
	language, _, _ := strings.Cut(strings.ReplaceAll(tag, "_", "-"), "-")
	return strings.ToLower(language)
}

// In returns the advice in one of the Languages.
func (m *Mistake) In(language string) Advice {
	if language == "zh" {
		return m.Chinese
	}
	return m.English
}

// otherWay rewords the advice on passing, for a program that passes to the other side.
var otherWay = strings.NewReplacer(
	"first child", "last child", "last child", "first child", "from the first", "from the last",
	"第一个小朋友", "最后一个小朋友", "最后一个小朋友", "第一个小朋友", "(i + 1) % n", "(i + n - 1) % n")

// For is In, with what is known of one program that has the mistake.
func (m *Mistake) For(p Program, language string) Advice {
	advice := m.In(language)
	if m.place == inPassing && p.Mirrored {
		return Advice{otherWay.Replace(advice.Explanation), otherWay.Replace(advice.Fix)}
	}
	if m.usual.Cap > 0 && p.Cap > 0 {
		round := strconv.Itoa(p.Cap)
		withCap := strings.NewReplacer("a fixed number of rounds", "round "+round, "固定的轮数", "第 "+round+" 轮")
		advice.Explanation = withCap.Replace(advice.Explanation)
	}
	return advice
}

// A place is a part of a program that can have only one mistake.
type place int

const (
	ownPlace place = iota // shared with no other mistake
	inFirstTopUp
	inPassing
	inEquality
	inCounting
)

func (m *Mistake) String() string { return m.English.Explanation + " (" + m.Name + ")" }

// GoesWith reports whether one program can have both mistakes.
func (m *Mistake) GoesWith(other *Mistake) bool {
	return m != other && (m.place == ownPlace || m.place != other.place)
}

// Visible returns the mistakes of the algorithm that a format's answers can reveal, within some limits.
func Visible(dialect judgefile.Dialect) []*Mistake {
	known, ok := visible.Load(dialect)
	if !ok {
		known = slices.DeleteFunc(slices.Clone(All()), func(m *Mistake) bool {
			shows := m.usual.playsDifferently(dialect.Format, m.Case, candy.Play(m.Case))
			return !shows || !dialect.Limits.Admits(m.Case)
		})
		visible.Store(dialect, known)
	}
	return slices.Clone(known.([]*Mistake))
}

var visible sync.Map // by dialect, since each contestant's diagnosis asks
