// Package lazy puts work off until its result is needed, so that it does not slow down a command's start.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a regular expression when it is first used.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
