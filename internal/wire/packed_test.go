package wire

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/fixture"
)

func respondPacked(request Request) []byte {
	batch := request.Packed.Admit(request.Limits)
	defer request.Packed.Free()
	for i := range request.Packed.Solutions {
		request.Packed.Solutions[i] = mark(batch.Circle(i))
	}
	return request.Packed.Results(request.GiftsOnly)
}

// asMessages returns the same request with cases, or nil if it must be refused.
func asMessages(request *candyv1.SolveBatchRequest) *candyv1.SolveBatchRequest {
	plain := &candyv1.SolveBatchRequest{Limits: request.Limits, GiftsOnly: request.GiftsOnly}
	counts := request.Packed.Counts
	for _, size := range request.Packed.Sizes {
		c := new(candyv1.Case)
		for range size {
			if len(counts) < 2 {
				return nil
			}
			c.Candies = append(c.Candies, int32(binary.LittleEndian.Uint16(counts)))
			counts = counts[2:]
		}
		plain.Cases = append(plain.Cases, c)
	}
	if len(counts) > 0 || len(request.Cases) > 0 {
		return nil
	}
	return plain
}

// asPacked returns the same results as a packed request gets them.
func asPacked(response *candyv1.SolveBatchResponse, giftsOnly bool) *candyv1.SolveBatchResponse {
	packed := new(candyv1.PackedResults)
	for i, result := range response.Results {
		s := result.GetSolution()
		if s == nil {
			s = &candyv1.Solution{Gifts: new(int32(-1)), Rounds: new(int32(-1)), FinalCandies: new(int32(-1))}
			packed.Errors = append(packed.Errors, &candyv1.PackedError{Index: new(int32(i)), Error: result.GetError()})
		}
		packed.Gifts = append(packed.Gifts, s.GetGifts())
		if !giftsOnly {
			packed.Rounds = append(packed.Rounds, s.GetRounds())
			packed.FinalCandies = append(packed.FinalCandies, s.GetFinalCandies())
		}
	}
	return &candyv1.SolveBatchResponse{Packed: packed}
}

// onBothKindsOfProcessor also runs the code for those that cannot read the counts in place.
func onBothKindsOfProcessor(test func()) {
	defer func(was bool) { countsAreNative = was }(countsAreNative)
	test()
	countsAreNative = false
	test()
}

// The sizes are bytes, and the counts are made as long as they say, so that the fuzzer spends its time on cases.
func FuzzPackedCasesAgainstMessages(f *testing.F) {
	f.Add([]byte{3, 3, 0, 100, 3, 1}, []byte("\x02\x00\x02\x00\x04\x00\x02\x00\x03\x00\xfe\xff\xff\xff"), uint8(0))
	f.Add([]byte{40, 3}, []byte("\x02\x00\xe8\x03"), uint8(4))
	f.Add([]byte{1, 200, 2}, []byte("\xfe\xff\x00\x00\x02\x00"), uint8(2))
	f.Fuzz(func(t *testing.T, sizes, counts []byte, settings uint8) {
		packed := new(candyv1.PackedCases)
		for _, size := range sizes {
			packed.Sizes = append(packed.Sizes, uint32(size))
			for range 2 * int(size) {
				packed.Counts = append(packed.Counts, append(counts, 0)[len(packed.Counts)%max(1, len(counts))])
			}
		}
		request := &candyv1.SolveBatchRequest{Packed: packed, Limits: candyv1.Limits(settings & 3), GiftsOnly: settings&4 != 0}
		onBothKindsOfProcessor(func() { agree(t, fixture.Must(proto.Marshal(request))(t)) })
	})
}

func TestOurRequestsAreProtobuf(t *testing.T) {
	var batch candy.Batch
	var want []candy.Solution
	for i, n := range []int{1, 2, 3, 62, 99, 100, 127, 128, 129, 5, candy.MaxChildren, 7, 99} {
		circle := make([]uint16, n)
		circle[n/2] = 4
		circle[n-1] = uint16(65_534 - 2*i)
		batch.Add(circle)
		batch.Counts = append(batch.Counts, 3) // A lexer leaves other numbers between the circles.
		want = append(want, mark(circle))
	}
	batch.Counts = slices.Clip(batch.Counts)
	onBothKindsOfProcessor(func() {
		response := agree(t, PackRequest(&batch, candy.Extended, false).ReadOnlyData())
		got := make([]candy.Solution, len(want))
		if err := UnpackResponse(response, false, got); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

func TestResultsThatDoNotFitTheRequestAreAnError(t *testing.T) {
	one := []int32{4}
	for _, results := range []*candyv1.PackedResults{
		{}, {Gifts: one}, {Gifts: one, Rounds: one}, {Gifts: one, FinalCandies: one}, {Gifts: []int32{4, 4}, Rounds: one, FinalCandies: one},
		{Gifts: one, Rounds: one, FinalCandies: one, Errors: []*candyv1.PackedError{{}}},
	} {
		if UnpackResponse(fixture.Must(proto.Marshal(&candyv1.SolveBatchResponse{Packed: results}))(t), false, make([]candy.Solution, 1)) == nil {
			t.Errorf("%v was taken", results)
		}
	}
}

func FuzzPackedResponse(f *testing.F) {
	for _, seed := range seeds {
		response, _ := respond([]byte(seed))
		f.Add(response)
	}
	f.Add([]byte(field(responsePacked, "\x0dabcd"+field(packedGifts, "efgh")) + field(responsePacked, field(packedGifts, "ijkl"))))
	f.Fuzz(func(t *testing.T, b []byte) {
		var response candyv1.SolveBatchResponse
		wellFormed := proto.Unmarshal(b, &response) == nil
		want := response.GetPacked().GetGifts()
		got := make([]candy.Solution, len(want))
		err := UnpackResponse(b, true, got)
		if !wellFormed {
			return // What a caller skips, it does not check.
		}
		isSolved := len(b) > 0 && response.GetPacked().GetErrors() == nil
		if isSolved != (err == nil) || isSolved && !slices.EqualFunc(got, want, func(s candy.Solution, gifts int32) bool { return s.Gifts == gifts }) {
			t.Fatalf("got %v, %v; the generated code gives %v", got, err, &response)
		}
	})
}

func TestTheCapsOnPackedCases(t *testing.T) {
	request := func(counts string, sizes ...uint32) []byte {
		return fixture.Must(proto.Marshal(&candyv1.SolveBatchRequest{Packed: &candyv1.PackedCases{Sizes: sizes, Counts: []byte(counts)}}))(t)
	}
	longestMessage := strings.Repeat("\x02\x00", 98) + "\xfe\xff"
	if size := len(agree(t, request(strings.Repeat(longestMessage, MaxCases), slices.Repeat([]uint32{99}, MaxCases)...))); size >= MaxMessage {
		t.Errorf("a response of %d bytes", size)
	}
	agree(t, request("", make([]uint32, MaxCases+1)...))
	agree(t, request("\x02\x00\x02\x00\x04\x00", math.MaxUint32, 4))
	agree(t, request("\x02\x00\x02\x00\x04\x00", 1<<31, 3))
	agree(t, request(strings.Repeat("\x02\x00", 20_000), 20_000))
}
