package wire

import (
	"bytes"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/fixture"
)

// mark stands in for solving: it shows which counts arrived, in which order.
func mark(circle []uint16) candy.Solution {
	s := candy.Solution{Rounds: int32(len(circle))}
	for _, count := range circle {
		s.Gifts = (s.Gifts*31 + int32(count)) & math.MaxInt32
		s.Final = int32(count)
	}
	return s
}

func respond(b []byte) ([]byte, error) {
	request, err := SplitRequest(b)
	if err == nil && request.Packed != nil {
		return respondPacked(request), nil
	}
	var response []byte
	var cases Cases
	for i := 0; err == nil && i < len(request.Parts); i++ {
		if err = cases.Decode(request.Parts[i], request.Limits); err == nil {
			for i := range cases.Solutions {
				cases.Solutions[i] = mark(cases.Batch.Circle(i))
			}
			response = append(response, cases.Results(request.GiftsOnly)...)
		}
	}
	return response, err
}

// generatedResponse is respond by way of the generated code. It returns nil for a request to refuse.
func generatedResponse(b []byte) *candyv1.SolveBatchResponse {
	var request candyv1.SolveBatchRequest
	if proto.Unmarshal(b, &request) != nil || len(request.Cases) > MaxCases || request.Limits < 0 || request.Limits > 2 {
		return nil
	}
	if request.Packed != nil {
		if plain := asMessages(&request); plain != nil && len(plain.Cases) <= MaxCases {
			encoded, _ := proto.Marshal(plain)
			return asPacked(generatedResponse(encoded), request.GiftsOnly)
		}
		return nil
	}
	response := new(candyv1.SolveBatchResponse)
	for _, c := range request.Cases {
		if len(c.Id) > MaxID {
			return nil
		}
		result := &candyv1.Result{Id: c.Id}
		if circle, fault := candy.Admit(nil, c.Candies, []candy.Limits{candy.Judge, candy.Judge, candy.Extended}[request.Limits]); fault != nil {
			result.Outcome = &candyv1.Result_Error{Error: &candyv1.CaseError{Reason: candyv1.Reason(fault.Reason), Child: int32(fault.Child), Message: fault.Message(ExtendedName)}}
		} else if s := mark(circle); request.GiftsOnly {
			result.Outcome = &candyv1.Result_Solution{Solution: &candyv1.Solution{Gifts: &s.Gifts}}
		} else {
			result.Outcome = &candyv1.Result_Solution{Solution: &candyv1.Solution{Gifts: &s.Gifts, Rounds: &s.Rounds, FinalCandies: &s.Final}}
		}
		response.Results = append(response.Results, result)
	}
	return response
}

func agree(t *testing.T, request []byte) (response []byte) {
	t.Helper()
	response, err := respond(request)
	want := generatedResponse(request)
	got := new(candyv1.SolveBatchResponse)
	if (err == nil) != (want != nil) {
		t.Fatalf("our error is %v, but the generated code gives %v", err, want)
	}
	if err == nil && (proto.Unmarshal(response, got) != nil || !proto.Equal(want, got)) {
		t.Fatal(cmp.Diff(want, got, protocmp.Transform()))
	}
	return response
}

func field(tag uint64, content string) string {
	return string(protowire.AppendString(protowire.AppendVarint(nil, tag), content))
}

const packedSample = "\x0a\x01\x03\x12\x06\x02\x00\x02\x00\x04\x00"

// Protobuf allows a varint to be longer than it needs to be.
const paddedSample = "\x0a\x89\x00\x12\x86\x00\x82\x00\x82\x00\x84\x00"

var seeds = []string{
	"",
	"\x10\x02\x18\x01" + field(requestCase, field(caseID, "坏")+field(caseCandies, "\x02\x02\xe8\x07")),
	field(requestCase, "\x10\x02"+field(caseCandies, "\x02")+field(caseID, "a")+field(caseCandies, "")+"\x10\x04"+field(caseID, "b")) + "\x10\x07\x10\x01",
	field(requestCase, "\x12\x88\x00\x82\x00\x82\x00\x84\x00\xe8\x07"),
	field(requestCase, "\x12\x88\x00\x82\x00\x02\x02\x84\x00\xe8\x07"),
	field(requestCase, "\x12\x88\x00\x82\x00\x83\x00\x84\x00\xe8\x87"),
	field(requestCase, field(caseCandies, "\x02\x02\x84\x80\x04")) + field(requestCase, field(caseCandies, "\x02\x02\x84\x80\x80\x80\x10")),
	field(requestCase, "\x12\x8a\x00\x02\x02\x82\x00\x82\x00\x84\x00\xe8\x07"),
	field(requestCase, field(caseCandies, "\x02\x02\x04\x82")),
	field(requestCase, field(caseCandies, "\x02\x02\x04")+field(caseCandies, "\x06\x08\x0a")),
	paddedSample + paddedSample + "\x18\x01",
	paddedSample + "\x0a\x89\x00\x12\x86\x00\x82\x00\x83\x00\x84\x00" + paddedSample,
	paddedSample + "\x0a\x89\x00\x12\x86\x00\x82\x00\x02\x02\x84\x00",
	paddedSample + "\x0a\x87\x00\x12\x84\x00\x82\x00\x84\x00",
	paddedSample + "\x0a\x83\x00\x12\x80\x00" + paddedSample,
	paddedSample + field(requestCase, field(caseID, "a")) + paddedSample,
	paddedSample + paddedSample[:10],
	field(requestCase, field(caseID, "\xff")+field(caseID, "a")),
	field(requestCase, field(caseID, strings.Repeat("x", MaxID+1))),
	"\x08\x05\x25abcd\x29abcdefgh\x33\x08\x01\x34" + field(99<<3|delimited, "x") + field(requestCase, "\x08\x01\x15abcd"),
	field(requestPacked, ""), field(requestPacked, packedSample), field(requestPacked, packedSample) + paddedSample,
	field(requestPacked, packedSample) + field(requestPacked, "\x08\x00"), field(requestPacked, packedSample+packedSample),
	field(requestPacked, "\x08\x83\x80\x80\x80\x10"+packedSample[3:]), field(requestPacked, "\x0a\x01\x83"), field(requestPacked, packedSample[:9]),
	"\x0c", "\x00\x00\x00", "\x0a\x05a", "\x80\x80\x80\x80\x10\x00", "\x10\x82\x80\x80\x80\x10",
}

func FuzzRequest(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, request []byte) { agree(t, request) })
}

func FuzzSolveRequest(f *testing.F) {
	for _, seed := range append(seeds, field(solveCandies, "\x02\x02\x04"), "\x08\x00\x10\x02"+field(solveCandies, "\xfe\xff\x03")) {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		var request candyv1.SolveRequest
		valid := proto.Unmarshal(b, &request) == nil && len(request.Candies) <= candy.MaxChildren
		var got candyv1.SolveRequest
		err := Decode(b, &got)
		if valid != (err == nil) || valid && (got.Limits != request.Limits || !slices.Equal(got.Candies, request.Candies)) {
			t.Fatalf("got %v, %v; but the generated code gives %v", &got, err, &request)
		}
	})
}

func TestTheResultsOfSeveralPartsAreJoined(t *testing.T) {
	largest := field(requestCase, field(caseCandies, strings.Repeat("\x80\x01", candy.MaxChildren)))
	request := []byte(paddedSample + largest + paddedSample + largest + paddedSample + "\x10\x02")
	agree(t, request)
	if parts := len(fixture.Must(SplitRequest(request))(t).Parts); parts != 3 {
		t.Errorf("the request has %d parts", parts)
	}
}

func TestCapsKeepAResponseSmall(t *testing.T) {
	// The longest messages: a count of eleven characters, and a hint.
	for _, counts := range [][]int32{append(slices.Repeat([]int32{2}, 98), math.MinInt32), append(slices.Repeat([]int32{2}, 98), 65_534)} {
		c := &candyv1.Case{Id: strings.Repeat("x", MaxID), Candies: counts}
		one, _ := proto.Marshal(&candyv1.SolveBatchRequest{Cases: []*candyv1.Case{c}})
		if message := generatedResponse(one).Results[0].GetError().Message; len(message) > 128 {
			t.Errorf("%q is too long", message)
		}
		if size := MaxCases * len(agree(t, one)); size >= MaxMessage {
			t.Errorf("a response of %d bytes", size)
		}
	}
	empty := field(requestCase, "")
	agree(t, bytes.Repeat([]byte(empty), MaxCases))
	agree(t, bytes.Repeat([]byte(empty), MaxCases+1))
}

func TestAbusiveRequestsCostLittle(t *testing.T) {
	segments := func(tag uint64) string { return strings.Repeat(field(tag, "\x02"), (MaxMessage-8)/3) }
	for name, request := range map[string][]byte{
		"segments":        []byte(field(requestCase, segments(caseCandies))),
		"unary segments":  []byte(segments(solveCandies)),
		"packed sizes":    []byte(field(requestPacked, field(packedSizes, strings.Repeat("\x7f", MaxMessage-16)))),
		"packed segments": []byte(field(requestPacked, segments(packedSizes))),
		"empty cases":     bytes.Repeat([]byte(field(requestCase, "")), MaxMessage/2),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, _ = respond(request)
		_ = Decode(request, new(candyv1.SolveRequest))
		runtime.ReadMemStats(&after)
		if after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Errorf("%s: %d bytes allocated", name, after.TotalAlloc-before.TotalAlloc)
		}
	}
}
