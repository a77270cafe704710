package report

import (
	"github.com/candyring/candyring/internal/check"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/runner"
)

// words holds all the text of the pages in one language. Some fields are formats for Sprintf.
type words struct {
	Code     string // for the attribute lang
	Comma    string // between the items of a list
	Verdicts map[check.Verdict]string
	Reasons  map[grader.Reason]string
	// Endings say why a run failed. That of Failed takes the exit status.
	Endings map[runner.Ending]string
	// Hints explain the tools' messages, which are in English. CompileHint is for any other compile error.
	Hints       []hint
	CompileHint string

	ClassTitle, Summary, NeedALook, Scores, Causes, DidNotCompile, NoCause string
	CrashesAtALine, PartialName, ZeroForMoodle                             string
	OutOf, ShareRule, AllOrNothingRule, NoMark, NothingToJudge, OneByOne   string
	Results, Contestant, Score, PointsColumn                               string

	Accepted, Points, Uncounted, AllPassed, NotJudged, BestOf, Erratic string
	CompilerSaid, OthersUnbuilt, WhatWentWrong, Fix, CauseUnknown      string
	Where, AtLine, Warnings, Crashed, ItSaid, Endless                  string
	Smallest, Input, Expected, Actual, Nothing, Cut, NotUTF8           string
	EveryTest, Tests, Usage, LeftOut                                   string
	Source, LinesLeftOut, HowJudged, Limits, Toolchain, Date           string

	RoundByRound, HowToRead, PassesLeft, PassesRight, RightGame, YourGame, Round, Gifts, Total string
	GamesPart, TotalsPart, YoursStops, RightStops, Marked, SomeChildren, OddCounts             string
	Prints, NeverEnds                                                                          string
}

// A hint is a sentence for a message that has one of some signs, which have "|" between them.
type hint struct{ signs, sentence string }

var translations = map[string]*words{"en": &english, "zh": &chinese}
