package wire

import (
	"testing"

	"google.golang.org/protobuf/proto"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
)

func FuzzFileRequest(f *testing.F) {
	f.Add([]byte("\x0a\x073 2 2 4\x10\x03\x18\x02"))
	f.Add([]byte("\x0a\x01a\x20\x80\x01\x2a\x02zz\x35abcd\x39abcdefgh\x0a\x02bc\x08\x01"))
	f.Add([]byte("\x0a\x09short"))
	f.Add([]byte("\x00\x00"))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		got, err := DecodeFileRequest(encoded)
		want := new(candyv1.SolveFileRequest)
		wantErr := proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(encoded, want)
		if (err == nil) != (wantErr == nil) || err == nil && !proto.Equal(got, want) {
			t.Errorf("got %v, %v; want %v, %v", got, err, want, wantErr)
		}
	})
}
