package runner

import (
	"strings"

	"github.com/candyring/candyring/internal/lazyregexp"
)

// maxTail is in bytes. It holds the whole of Java's longest trace, which is 1,024 lines.
const maxTail = 128 << 10

// A Tail keeps at least the last maxTail bytes that are written to it.
type Tail []byte

func (t *Tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	if len(*t) > 2*maxTail {
		*t = append((*t)[:0], (*t)[len(*t)-maxTail:]...)
	}
	return len(p), nil
}

// namesError matches the lines in which the runtimes of C, C++, Java, Go, Rust and others name an error.
var namesError = lazyregexp.New(`(?m)^(Exception in thread |terminate called |panic: |fatal error: |` +
	`thread .* panicked |[\w.]*(Error|Exception):|.*Assertion .*failed|.*ERROR: \w+Sanitizer).*`)

var unindented = lazyregexp.New(`(?m)^\S.*`)

// ErrorLine returns the line of standard error that most likely says what went wrong.
func ErrorLine(stderr string) string {
	const maxLine = 1 << 10 // bytes
	stderr = strings.TrimSpace(stderr)
	line := namesError().FindString(stderr)
	// Python names the error after the last frame, and may show earlier errors that the program caught.
	if lastFrame := strings.LastIndex(stderr, "\n  File \""); lastFrame >= 0 {
		line = unindented().FindString(stderr[lastFrame:])
	}
	if line == "" {
		line = stderr[strings.LastIndexByte(stderr, '\n')+1:]
	}
	return strings.TrimSpace(line[:min(len(line), maxLine)])
}
