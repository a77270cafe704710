package safefile

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// ErrNoTemp is in every error of making or filling a temporary file.
var ErrNoTemp = errors.New("a temporary file is needed")

// CreateTemp returns a new empty file in the system's temporary folder.
func CreateTemp() (*os.File, error) {
	file, err := create(filepath.Join(os.TempDir(), "candy-"+rand.Text()))
	return file, ExplainTemp(err)
}

const newFile = os.O_RDWR | os.O_CREATE | os.O_EXCL

// ExplainTemp says what to do about an error in the temporary folder. It returns nil for nil.
func ExplainTemp(err error) error {
	if err == nil {
		return nil
	}
	// The cause is not wrapped, so that nobody takes it for a fault of the file that is being read.
	return fmt.Errorf("%w: %s; set %s to a folder with room", ErrNoTemp, err.Error(), folderVariable)
}

const defaultMaxInMemory = 8 << 20

// A Spool collects bytes, and then lets many goroutines read them.
// It needs a temporary file only when they pass MaxInMemory. The zero value is ready for use.
type Spool struct {
	MaxInMemory int // 0 means 8 MiB, which holds the usual tests

	file     *os.File
	fileSize int64
	rest     []byte // what comes after the file's content
}

// Size returns how many bytes have been written.
func (s *Spool) Size() int64 { return s.fileSize + int64(len(s.rest)) }

func (s *Spool) Write(b []byte) (_ int, err error) {
	if len(s.rest)+len(b) <= cmp.Or(s.MaxInMemory, defaultMaxInMemory) {
		s.rest = append(s.rest, b...)
		return len(b), nil
	}
	if s.file == nil {
		if s.file, err = CreateTemp(); err != nil {
			return 0, err
		}
	}
	if _, err = s.file.Write(s.rest); err == nil {
		_, err = s.file.Write(b)
	}
	s.fileSize = s.Size() + int64(len(b))
	s.rest = s.rest[:0]
	if err != nil {
		return 0, ExplainTemp(err)
	}
	return len(b), nil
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
