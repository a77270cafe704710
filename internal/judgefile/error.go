package judgefile

import "fmt"

// An Error is a fault at a position in a file. Lines and columns count from 1.
// A column counts characters, not bytes.
type Error struct {
	Line, Column int
	Text         string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Text) }

// InWords is Error for a message that has no file's name before it.
func (e *Error) InWords() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Text)
}

// A position is a line and a column, as in an Error.
type position struct{ line, column int }

func (p position) errorf(format string, args ...any) *Error {
	return &Error{Line: p.line, Column: p.column, Text: fmt.Sprintf(format, args...)}
}
