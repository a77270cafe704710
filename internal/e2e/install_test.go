//go:build unix

package e2e

import (
	"runtime"
	"strings"
	"testing"
)

func TestInstallingFromAReleaseArchive(t *testing.T) {
	drill(t)
	c := newClone(t)
	c.run(strings.NewReplacer("OS", runtime.GOOS, "ARCH", runtime.GOARCH).Replace(`.ci/release v9.8.7 OS/ARCH >listed
		(cd dist && sha256sum -c *-SHA256SUMS) && tar -xzf dist/*.tar.gz && cd candyring-v9.8.7-OS-ARCH &&
		./candyd --version && sed -n 's/^\$ //p' README.md | bash`),
		"candyring-v9.8.7-"+runtime.GOOS+"-"+runtime.GOARCH+".tar.gz: OK\ncandyd version v9.8.7\n4")
}
