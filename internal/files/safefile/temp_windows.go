package safefile

import (
	"os"

	"golang.org/x/sys/windows"
)

const folderVariable = "TMP"

func create(path string) (*os.File, error) {
	return os.OpenFile(path, newFile|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
