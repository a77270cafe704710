package build

import (
	"context"
	_ "embed"
	"path/filepath"
)

//go:embed drivers/driver.py
var pythonDriver string

// buildPython writes each file's bytecode beside it. So what has compiled is exactly what runs.
func (j *job) buildPython(ctx context.Context, sources []string) error {
	t, err := j.use(ctx, pythonTool)
	if err != nil {
		return err
	}
	args := []string{"-I", "-X", "utf8", "-W", "ignore", "-c", pythonDriver}
	return j.drive(ctx, t, args, sources, func(source, levels string) entryPoint {
		file := filepath.Join(j.sandbox.PathOf(j.dir), source)
		start := []string{file + "c"}
		if levels != "" {
			start = []string{"-c", runAsModule, file, levels}
		}
		return entryPoint{
			tool: pythonTool, args: append([]string{t.command[0], "-E", "-s", "-B"}, start...),
			inspector: j.byTraceback(func(output string) *Location { return parsePython(output, j.files) }),
		}
	})
}

// runAsModule starts a file as python3 -m would, from some levels above its folder.
const runAsModule = `import os, runpy, sys
parts = sys.argv[1][:-len(".py")].split(os.sep)
top = -1 - int(sys.argv[2])
sys.path[:1] = [os.sep.join(parts[:top]) or os.sep]
del sys.argv[1:]
runpy.run_module(".".join(parts[top:]), run_name="__main__", alter_sys=True)
`
