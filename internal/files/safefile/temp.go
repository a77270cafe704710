package safefile

import (
	"crypto/rand"
	"errors"
	"fmt"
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
