//go:build !linux

package files

import "os"

// enlargePipe does nothing, because only Linux lets a reader set the size of a pipe.
func enlargePipe(*os.File) {}
