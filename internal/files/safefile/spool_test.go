package safefile

import (
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestASpoolReadsBackFromMemoryAndFromItsFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv(folderVariable, dir)
	var s Spool
	whole := strings.Repeat("0123456789a", defaultMaxInMemory/4)
	for part := range slices.Chunk([]byte(whole), 1<<20) {
		if _, err := s.Write(part); err != nil {
			t.Fatal(err)
		}
	}
	offsets := []int64{0, 7, s.fileSize - 1, s.fileSize, s.fileSize + 1, s.Size()}
	for i, from := range offsets {
		for _, to := range offsets[i:] {
			if got, _ := io.ReadAll(s.Section(from, to)); string(got) != whole[from:to] {
				t.Errorf("the bytes from %d to %d are wrong", from, to)
			}
		}
	}
	defer s.Close()
	if runtime.GOOS == "windows" {
		s.Close() // There the file has a name until it is closed, which the system does for a killed process.
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v would be left if the process were killed", left)
	}
}

func TestAMissingFolderIsExplained(t *testing.T) {
	t.Setenv(folderVariable, "absent")
	if _, err := CreateTemp(); err == nil || !strings.Contains(err.Error(), "set "+folderVariable) {
		t.Errorf("got %v", err)
	}
}
