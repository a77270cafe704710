package wire

import (
	"errors"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/escape"
)

// maxJSONError is in characters. protojson quotes the token at fault, which may be the whole request.
const maxJSONError = 200

// DecodeJSON is Decode for JSON. It refuses unknown fields and unknown names of enums.
func DecodeJSON(b []byte, m proto.Message) error {
	switch m.(type) {
	case *candyv1.CheckRequest:
		if listLength(b) > MaxCases {
			return errTooManyAttempts
		}
	case *candyv1.SolveRequest, *candyv1.TraceRequest:
		if n := listLength(b); n > MaxCases {
			return TooManyChildrenError{candy.Extended.CheckChildren(n)}
		}
	}
	if err := protojson.Unmarshal(b, m); err != nil {
		return errors.New("the JSON does not fit this call: " + escape.Shorten(err.Error(), maxJSONError))
	}
	return nil
}

// listLength counts the items of the list in a request, which has at most one. It takes no
// memory. If the JSON is malformed, it counts at least the items that come before the fault.
func listLength(b []byte) int {
	const inList = 2 // the depth within the request's object
	items := 1
	depth := 0
	inString := false
	for i := 0; i < len(b); i++ {
		switch c := b[i]; {
		case c == '"':
			inString = !inString
		case c == '\\':
			i++
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c == ',' && depth == inList:
			items++
		}
	}
	return items
}
