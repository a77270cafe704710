package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Size is the value of a flag. As in contests, a KB is 1,024 bytes.
type Size int64

// Type implements pflag.Value.
func (*Size) Type() string { return "size" }

// String is exact, so that Set reads it back as the same size.
func (b *Size) String() string {
	if *b == 0 {
		return "0" // pflag then shows no default.
	}
	if *b%(1<<20) == 0 {
		return fmt.Sprintf("%dMB", *b>>20)
	}
	return strconv.FormatFloat(float64(*b)/(1<<10), 'f', -1, 64) + "KB"
}

// Set implements pflag.Value.
func (b *Size) Set(text string) error {
	errSize := errors.New("give a size with its unit, such as 128MB")
	pattern := regexp.MustCompile(`^(\d{1,9}(?:\.\d+)?) ?([KMG])I?B?$`)
	match := pattern.FindStringSubmatch(strings.ToUpper(text))
	if match == nil {
		return errSize
	}
	number, _ := strconv.ParseFloat(match[1], 64)
	units := map[string]float64{"K": 1 << 10, "M": 1 << 20, "G": 1 << 30}
	*b = Size(number * units[match[2]])
	if *b == 0 {
		return errSize
	}
	return nil
}
