package wire

import (
	"fmt"
	"strings"
	"unicode/utf8"
	"unsafe"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/judgefile"
)

var errTooManyAttempts = fmt.Errorf("a request holds at most %d attempts", MaxCases)

// decodeSolveText leaves the input where it is in b. A copy would cost as much as solving it.
func decodeSolveText(b []byte, request *candyv1.SolveTextRequest) error {
	f := fields{message: b}
	for f.next() {
		switch f.tag {
		case textInput:
			input := f.bytes()
			if !utf8.Valid(input) {
				return notUTF8("input", input)
			}
			request.Input = unsafe.String(unsafe.SliceData(input), len(input))
		case textFormat:
			request.Format = candyv1.Format(f.number)
		case textLimits:
			request.Limits = candyv1.Limits(f.number)
		}
	}
	return f.err
}

var attemptFields = map[uint64]string{attemptID: "id", attemptInput: "input", attemptOutput: "output"}

// checkAttempts counts the attempts, each of which takes fifty times its least size once it is decoded.
// It also names a text that is not UTF-8, which protobuf would refuse without saying where.
func checkAttempts(b []byte) error {
	attempts := 0
	for f := (fields{message: b}); f.next(); {
		if f.tag != checkAttempt {
			continue
		}
		if attempts == MaxCases {
			return errTooManyAttempts
		}
		for part := (fields{message: f.bytes()}); part.next(); {
			if name, isText := attemptFields[part.tag]; isText && !utf8.Valid(part.bytes()) {
				return notUTF8(fmt.Sprintf("attempts[%d].%s", attempts, name), part.bytes())
			}
		}
		attempts++
	}
	return nil
}

func notUTF8(field string, text []byte) error {
	line := 1
	column := 1
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			break
		}
		column++
		if r == '\n' {
			line++
			column = 1
		}
		text = text[size:]
	}
	return fmt.Errorf("%s is not UTF-8, at line %d, column %d", field, line, column)
}

// FormatName returns the name of a format in the API's enum.
func FormatName(format *judgefile.Format) string {
	return "FORMAT_" + strings.ToUpper(strings.ReplaceAll(format.Name, "-", "_"))
}

// DialectOf returns the dialect that two values of the API's enums name.
func DialectOf(formatValue candyv1.Format, limits candyv1.Limits) (judgefile.Dialect, error) {
	format, err := formatOf(formatValue)
	if err != nil {
		return judgefile.Dialect{}, err
	}
	_, err = LimitsOf(limits)
	return format.DialectNamed(limitsNames[limits]), err
}

var limitsNames = map[candyv1.Limits]string{
	candyv1.Limits_LIMITS_JUDGE:    judgefile.JudgeLimits,
	candyv1.Limits_LIMITS_EXTENDED: judgefile.ExtendedLimits,
}

func formatOf(value candyv1.Format) (*judgefile.Format, error) {
	if value == candyv1.Format_FORMAT_UNSPECIFIED {
		return judgefile.Formats[0], nil
	}
	var known []string
	for _, format := range judgefile.Formats {
		if FormatName(format) == value.String() {
			return format, nil
		}
		known = append(known, FormatName(format))
	}
	return nil, fmt.Errorf("unknown format %d; use one of %s", value, strings.Join(known, ", "))
}
