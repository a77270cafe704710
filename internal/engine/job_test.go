package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/fixture"
	"github.com/candyring/candyring/internal/judgefile"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var lanqiao = judgefile.Lookup("lanqiao")

func inputFrom(open func() io.Reader) Input {
	return Input{Name: "in", Open: func() (io.ReadCloser, error) { return io.NopCloser(open()), nil }}
}

func textInput(text string) Input {
	return inputFrom(func() io.Reader { return strings.NewReader(text) })
}

func newJob(inputs ...Input) *Job {
	return &Job{
		Inputs:  inputs,
		Dialect: lanqiao.Dialect(),
		Solver:  NewLocal(3),
		Print:   func(b []byte, _ int, cases *Cases) []byte { return lanqiao.AppendAnswers(b, cases.Solutions) },
	}
}

// describe returns a line for each case or other event.
func describe(input int, event Event) (lines []string) {
	switch event := event.(type) {
	case *Cases:
		answers := strings.Fields(string(event.Text))
		for i := range event.Len() {
			lines = append(lines, fmt.Sprint(input, " case ", event.First+i, " line ", event.Lines[i], " ",
				event.Circle(i), " ", answers[i]))
		}
	case Refused:
		lines = append(lines, fmt.Sprint(input, " refused ", event.Number, " ", event.Faults))
	case Note:
		lines = append(lines, fmt.Sprint(input, " ", event.Message))
	case End:
		lines = append(lines, fmt.Sprint(input, " end ", event.Err))
	}
	return lines
}

func transcript(t testing.TB, job *Job) (lines []string, summary Summary, err error) {
	summary, err = job.Run(t.Context(), func(input int, event Event) error {
		lines = append(lines, describe(input, event)...)
		return nil
	})
	return lines, summary, err
}

func TestEventsComeInTheOrderOfTheText(t *testing.T) {
	unreadable := Input{Open: func() (io.ReadCloser, error) { return nil, errors.New("gone") }}
	job := newJob(textInput("Title\n3\n2 2 4\n3\n2 3 4\n\n3\n2 2 2\nx\n"), unreadable, textInput("3 2 2 4"))
	got, summary, err := transcript(t, job)
	want := []string{
		`0 1:1: note: skipped the title "Title"`,
		"0 case 1 line 2 [2 2 4] 4",
		"0 refused 2 [5:3: child 2 has 3, an odd count]",
		"0 case 3 line 7 [2 2 2] 0",
		`0 end 9:1: "x" is not a whole number`,
		"1 end gone",
		"2 case 1 line 1 [2 2 4] 4",
		"2 end <nil>",
	}
	if err != nil || !slices.Equal(got, want) || summary != (Summary{Cases: 4, Faults: 2, Unreadable: 1}) {
		t.Errorf("got %q, %+v, %v", got, summary, err)
	}
}

// randomFile returns a file of small cases, and its transcript by the literal simulator.
func randomFile(cases int) (text string, want []string) {
	rng := rand.New(rand.NewPCG(1, 1))
	var b []byte
	for i := range cases {
		circle := make([]uint16, 3+rng.IntN(40))
		for child := range circle {
			circle[child] = uint16(2 + 2*rng.IntN(12))
		}
		b = judgefile.Formats[0].AppendCase(b, circle)
		want = append(want, fmt.Sprint("0 case ", i+1, " line ", 2*i+1, " ", circle, " ", candy.Play(circle).Gifts))
	}
	return string(b), append(want, "0 end <nil>")
}

func TestManyBlocksKeepTheirOrder(t *testing.T) {
	text, want := randomFile(30_000)
	for kind, input := range inputKinds(text) {
		if got, _, err := transcript(t, newJob(input)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %d lines, want %d: %v", kind, len(got), len(want), err)
		}
	}
}

func TestHeavyBatchesAreSharedAmongWorkers(t *testing.T) {
	var batch candy.Batch
	var want []candy.Solution
	for i := range 9 {
		batch.Add(slices.Repeat([]uint16{uint16(4 * i), 0}, candy.MaxChildren/2))
		want = append(want, candy.Play(batch.Circle(i)))
	}
	got := make([]candy.Solution, batch.Len())
	if err := NewLocal(2).Solve(t.Context(), &batch, false, got); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAFaultEndsALiveInputThatIsStillOpen(t *testing.T) {
	reader, writer := io.Pipe()
	defer writer.Close()
	input := inputFrom(func() io.Reader { return reader })
	input.Live = true
	go io.WriteString(writer, "3 2 2 4\nx\n")
	if got, _, err := transcript(t, newJob(input, textInput("3 2 2 2"))); err != nil || len(got) != 4 {
		t.Errorf("got %q, %v", got, err)
	}
}

// A shrunkFile is shorter than Seek says.
type shrunkFile struct{ seekableFile }

func (f shrunkFile) ReadAt(p []byte, offset int64) (int, error) {
	return io.NewSectionReader(f.seekableFile, 0, f.Size()-8).ReadAt(p, offset)
}

func TestAFileThatChangesSizeIsNotTakenForComplete(t *testing.T) {
	text := strings.Repeat("3 2 2 4\n", 100_000)
	shrunk := Input{Open: func() (io.ReadCloser, error) { return shrunkFile{seekableFile{strings.NewReader(text)}}, nil }}
	grown := textInput(text)
	grown.Size = 8
	for _, input := range []Input{shrunk, grown} {
		if got, summary, _ := transcript(t, newJob(input)); summary.Unreadable != 1 {
			t.Errorf("the transcript ends with %q", got[len(got)-1])
		}
	}
}

func TestABlockOfShortCasesGetsLessText(t *testing.T) {
	for size, want := range map[int]int{3: blockCases, 99: defaultBlockSize / 201} {
		oneCase := string(judgefile.Formats[0].AppendCase(nil, candy.Judge.Step(0, size)))
		most := 0
		_, err := newJob(textInput(strings.Repeat(oneCase, 20*want))).Run(t.Context(), func(_ int, event Event) error {
			if cases, ok := event.(*Cases); ok {
				most = max(most, cases.Len())
			}
			return nil
		})
		if err != nil || most < want*9/10 || most > want*11/10 {
			t.Errorf("the largest block had %d cases of %d children, want about %d: %v", most, size, want, err)
		}
	}
}

// A countingSolver remembers the size of its largest batch. It has one worker.
type countingSolver struct {
	*Local
	most int
}

func (s *countingSolver) Solve(ctx context.Context, batch *candy.Batch, giftsOnly bool, out []candy.Solution) error {
	s.most = max(s.most, batch.Len())
	return s.Local.Solve(ctx, batch, giftsOnly, out)
}

func TestAnswersAreFlushedBeforeALiveInputIsAwaited(t *testing.T) {
	reader, writer := io.Pipe()
	live := inputFrom(func() io.Reader { return reader })
	live.Live = true
	ended := false
	job := newJob(textInput(strings.Repeat("3 2 2 4\n", 3*blockCases)), live)
	_, err := job.Run(t.Context(), func(_ int, event Event) error {
		if event == (Flush{}) && ended {
			return writer.Close() // Until then, the live input never ends.
		}
		_, ended = event.(End)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func TestABlockHoldsFewMessagesAtATime(t *testing.T) {
	job := newJob(textInput(strings.Repeat("3 2 2 4\n1 1\n", 10*maxMessages)))
	solver := &countingSolver{Local: NewLocal(1)}
	job.Solver = solver
	// Each refused case follows an admitted one, so the solver's batches show how many messages waited.
	got, summary, err := transcript(t, job)
	if err != nil || solver.most > maxMessages || len(got) != 20*maxMessages+1 || summary.Faults != 10*maxMessages {
		t.Errorf("%d messages came at once: %+v, %v", solver.most, summary, err)
	}
}

func TestALiveInputIsAnsweredWithoutWaitingForMore(t *testing.T) {
	reader, writer := io.Pipe()
	input := inputFrom(func() io.Reader { return reader })
	input.Live = true
	go io.WriteString(writer, "3\n2 2 4\n3\n2 2")
	var got []string
	_, err := newJob(input).Run(t.Context(), func(input int, event Event) error {
		got = append(got, describe(input, event)...)
		if event == (Flush{}) && len(got) == 1 {
			return writer.Close()
		}
		return nil
	})
	if err != nil || len(got) != 2 || !strings.Contains(got[1], "ends after 2") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDamageIsNotBlamedOnTheText(t *testing.T) {
	text := "3\n2 x 4\n" + strings.Repeat("3\n2 2 2\n", 200_000)
	input := inputFrom(func() io.Reader {
		return io.MultiReader(strings.NewReader(text), iotest.ErrReader(errors.New("bad checksum")))
	})
	for checksummed, want := range map[bool]string{true: "bad checksum", false: "not a whole number"} {
		input.Checksummed = checksummed
		if got, _, _ := transcript(t, newJob(input)); len(got) != 1 || !strings.HasSuffix(got[0], want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// A failingSolver fails on any batch that holds a circle of 99 children.
type failingSolver struct{ *Local }

var errSolver = errors.New("the solver is down")

func (s failingSolver) Solve(ctx context.Context, batch *candy.Batch, giftsOnly bool, out []candy.Solution) error {
	for i := range batch.Len() {
		if len(batch.Circle(i)) == 99 {
			return errSolver
		}
	}
	return s.Local.Solve(ctx, batch, giftsOnly, out)
}

func TestASolversErrorSaysWhereTheAnswersStop(t *testing.T) {
	text, want := randomFile(20_000)
	poison := string(judgefile.Formats[0].AppendCase(nil, candy.Judge.Step(1, 99)))
	job := newJob(textInput(text + poison + text))
	job.Solver = failingSolver{NewLocal(2)}
	got, _, err := transcript(t, job)
	message := fmt.Sprintf("stopped after %d answers, the last for case %[1]d of in", len(got))
	if !errors.Is(err, errSolver) || !strings.HasPrefix(err.Error(), message) || !slices.Equal(got, want[:len(got)]) {
		t.Errorf("got %v after %d answers", err, len(got))
	}
}

// endless repeats one case for ever.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	const oneCase = "3 2 2 4\n"
	return copy(p, bytes.Repeat([]byte(oneCase), len(p)/len(oneCase))), nil
}

func TestAJobEndsWithItsHandlerOrItsContext(t *testing.T) {
	job := newJob(inputFrom(func() io.Reader { return endless{} }))
	errFull := errors.New("the disk is full")
	if _, err := job.Run(t.Context(), func(int, Event) error { return errFull }); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	_, err := job.Run(ctx, func(int, Event) error {
		cancel()
		return nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAnAbandonedReadCannotWriteIntoTheNextPiece(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pipe, writer := io.Pipe()
		live := inputFrom(func() io.Reader { return pipe })
		live.Live = true
		job := newJob(live, textInput("3 2 2 4\n"))
		go io.WriteString(writer, "3 2 2 2\n")
		abandoned := newStream(t.Context(), job, 0)
		var b block
		abandoned.nextPiece(&b, 8)
		time.AfterFunc(time.Second, abandoned.abandon)
		abandoned.nextPiece(&b, 64<<10)

		next := newStream(t.Context(), job, 1)
		defer next.close()
		p := next.nextPiece(&b, 100)
		fixture.Must(io.WriteString(writer, "too late"))(t)
		synctest.Wait()
		if got := string(p.text); got != "3 2 2 4\n" {
			t.Errorf("the next input reads %q", got)
		}
	})
}
