package wire

import (
	"fmt"
	"strings"
	"unicode/utf8"

	candyv1 "github.com/candyring/candyring/gen/candy/v1"
	"github.com/candyring/candyring/internal/judgefile"
)

var errTooManyAttempts = fmt.Errorf("a request holds at most %d attempts", MaxCases)

// checkInput names the place at which an input is not UTF-8. Protobuf would refuse it without saying where.
func checkInput(b []byte) error {
	for f := (fields{message: b}); f.next(); {
		if f.tag == textInput && !utf8.Valid(f.bytes()) {
			return notUTF8("input", f.bytes())
		}
	}
	return nil
}

var attemptFields = map[uint64]string{attemptID: "id", attemptInput: "input", attemptOutput: "output"}

// An attemptCount counts a request's attempts, each of
// which takes fifty times its least size once it is decoded.
type attemptCount int

// checkContestant is check for a CheckBatchRequest. If that has its check in pieces, protobuf joins them.
func (n *attemptCount) checkContestant(b []byte) error {
	for f := (fields{message: b}); f.next(); {
		if f.tag != contestantCheck {
			continue
		}
		if err := n.check(f.bytes()); err != nil {
			return err
		}
	}
	return nil
}

// check counts the attempts of a CheckRequest. It also does what checkInput does.
func (n *attemptCount) check(b []byte) error {
	for f := (fields{message: b}); f.next(); {
		if f.tag != checkAttempt {
			continue
		}
		if *n == MaxCases {
			return errTooManyAttempts
		}
		for part := (fields{message: f.bytes()}); part.next(); {
			if name, isText := attemptFields[part.tag]; isText && !utf8.Valid(part.bytes()) {
				err := notUTF8(fmt.Sprintf("attempts[%d].%s", *n, name), part.bytes())
				if part.tag == attemptOutput {
					return fmt.Errorf("%w; send it as raw_output", err)
				}
				return err
			}
		}
		*n++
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

// DecodeFileRequest leaves the data where it is in the message, whereas the generated code copies it.
func DecodeFileRequest(message []byte) (*candyv1.SolveFileRequest, error) {
	request := new(candyv1.SolveFileRequest)
	f := fields{message: message}
	for f.next() {
		switch f.tag {
		case fileData:
			request.Data = f.bytes()
		case fileFormat:
			request.Format = candyv1.Format(f.number)
		case fileLimits:
			request.Limits = candyv1.Limits(f.number)
		}
	}
	return request, f.err
}
