//go:build unix

package safefile

import "os"

const folderVariable = "TMPDIR"

func create(path string) (*os.File, error) {
	file, err := os.OpenFile(path, newFile, 0o600)
	if err == nil {
		_ = os.Remove(path) // The open file stays usable.
	}
	return file, err
}
