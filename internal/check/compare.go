package check

import (
	"bytes"
	"fmt"
	"io"

	"github.com/candyring/candyring/internal/escape"
)

// A Result is a verdict and the reason for it.
type Result struct {
	Verdict Verdict
	Detail  string // text from a program or a file is already escaped
	Output  Output
	Reading Reading
	// WrongCase is the first case with a wrong answer, counted from 1, or 0.
	WrongCase int
	// BadExit means that the program ended by itself, with a status other than 0.
	BadExit bool
	// Forgiven means that the verdict is Accepted only because a habit was let pass.
	Forgiven bool
}

// A Comparison compares an output with the right answers, token by token, while both arrive.
type Comparison struct {
	tokens *tokenReader
	got    []byte

	numbers *numberScanner
	answers []byte // unless there are too many for a Reading

	cases         int
	tokensPerCase int
	lastLine      int // of the last case, in the input
	wrong         int
	firstWrong    wrongCase
}

type wrongCase struct {
	number, line int
	want, got    string
	firstToken   int // its number in the output, from 1
}

// Compare starts a comparison of a program's output.
func Compare(output io.Reader) *Comparison {
	numbers := new(numberScanner)
	return &Comparison{tokens: newTokenReader(io.TeeReader(output, numbers)), numbers: numbers}
}

// CompareFile starts a comparison of a saved file. Unlike a program's output, a file may end in Ctrl-Z.
func CompareFile(text io.Reader) *Comparison {
	c := Compare(text)
	c.tokens.ctrlZIsSpace = true
	return c
}

// Expect compares the next part of the output with some answers, which are one line for each case.
// lineOf returns the line of the input on which one of those cases starts, given its index among them.
func (c *Comparison) Expect(answers []byte, lineOf func(index int) int) {
	index := 0
	for line := range bytes.Lines(answers) {
		want := line[:len(line)-1]
		firstToken := c.tokens.count + 1
		right := c.expectCase(want)
		if !right && c.wrong == 1 {
			c.firstWrong = wrongCase{c.cases, lineOf(index), string(want), string(c.got), firstToken}
			c.tokens.watchLine()
		}
		index++
	}
	c.lastLine = lineOf(index - 1)
	c.numbers.stopped = c.cases*c.tokensPerCase > MaxReadable
	if !c.numbers.stopped {
		c.answers = append(c.answers, answers...)
	}
}

// expectCase takes one case's tokens from the output, and reports whether they are right.
func (c *Comparison) expectCase(want []byte) bool {
	c.cases++
	c.tokensPerCase = 1 + bytes.Count(want, []byte(" "))
	c.got = c.got[:0]
	for range c.tokensPerCase {
		c.got = joinToken(c.got, c.tokens.next())
	}
	right := bytes.Equal(c.got, want)
	if !right {
		c.wrong++
	}
	return right
}

// Finish reads the rest of the output, and returns the verdict: Accepted or WrongAnswer.
// If reading failed, it also returns the error, and the verdict is on the output up to there.
func (c *Comparison) Finish() (Result, error) {
	extra := string(c.tokens.next())
	extraToken := c.tokens.count
	if c.wrong == 0 {
		c.tokens.watchLine()
	}
	err := c.tokens.skipRest()
	result := Result{Verdict: WrongAnswer, Output: c.tokens.output()}
	result.Output.Text = string(c.numbers.text)
	result.Output.IsCut = c.numbers.size > len(c.numbers.text)
	result.Reading = c.numbers.reading(c.answers, c.cases*c.tokensPerCase, c.tokensPerCase)
	result.WrongCase = c.firstWrong.number
	switch {
	case c.wrong > 0:
		result.Detail = c.describeWrongCases()
	case extra != "":
		result.Detail = fmt.Sprintf("extra output %s after the answer to case %d (input line %d), the last",
			c.quote(extra, extraToken), c.cases, c.lastLine)
	default:
		result.Verdict = Accepted
	}
	return result, err
}

// CtrlZ returns the place of a file's first Ctrl-Z, or zeros. It follows Finish.
func (c *Comparison) CtrlZ() (line, column int) {
	return c.tokens.ctrlZAt.line, c.tokens.ctrlZAt.column
}

// quote shows some tokens with the rest of their line, which is the watched one. The first has this number.
func (c *Comparison) quote(tokens string, first int) string {
	line := c.tokens.watched
	switch {
	case first == line.first:
		return escape.QuoteLine(string(line.text))
	case first > line.first:
		return escape.Quote(tokens) + " in the line " + escape.QuoteLine(string(line.text))
	}
	return escape.Quote(tokens) // They lie on several lines.
}

func (c *Comparison) describeWrongCases() string {
	first := c.firstWrong
	got := "nothing"
	if first.got != "" {
		got = c.quote(first.got, first.firstToken)
	}
	detail := fmt.Sprintf("case %d (input line %d): expected %q, got %s",
		first.number, first.line, first.want, got)
	if c.cases == 1 {
		return detail
	}
	detail += fmt.Sprintf("; %d of %d cases wrong", c.wrong, c.cases)
	if c.tokens.count == c.tokensPerCase {
		detail += "; only the first case was answered"
	}
	return detail
}
