package safefile

import (
	"bytes"
	"io"
	"os"
)

// maxInMemory is how many bytes a Spool holds before it moves them to its file.
const maxInMemory = 8 << 20

// A Spool collects bytes, and then lets many goroutines read them. The usual tests fit in
// memory. Only larger ones need a temporary file. The zero value is ready for use.
type Spool struct {
	file     *os.File
	fileSize int64
	rest     []byte // what comes after the file's content
}

// Size returns how many bytes have been written.
func (s *Spool) Size() int64 { return s.fileSize + int64(len(s.rest)) }

func (s *Spool) Write(b []byte) (int, error) {
	s.rest = append(s.rest, b...)
	if len(s.rest) < maxInMemory {
		return len(b), nil
	}
	return len(b), s.moveToFile()
}

func (s *Spool) moveToFile() (err error) {
	if s.file == nil {
		if s.file, err = CreateTemp(); err != nil {
			return err
		}
	}
	n, err := s.file.Write(s.rest)
	s.fileSize += int64(n)
	s.rest = s.rest[:0]
	return ExplainTemp(err)
}

// Section returns a reader of the bytes between two offsets. Nothing may be written after it is called.
func (s *Spool) Section(from, to int64) io.Reader {
	inMemory := bytes.NewReader(s.rest[max(0, from-s.fileSize):max(0, to-s.fileSize)])
	if from >= s.fileSize {
		return inMemory
	}
	return io.MultiReader(io.NewSectionReader(s.file, from, min(to, s.fileSize)-from), inMemory)
}

// Close removes the temporary file, if there is one.
func (s *Spool) Close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}
