package build

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/client/internal/runner"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/lazy"
)

// An outline is what a build must know of a source of Java.
type outline struct {
	pkg   string // with a dot at its end, unless it is empty
	class string // the public class, or else Main, or else the first; javac wants the file named after it
	main  string // the class with a method main, as java names it; empty if there is none
}

var javaToken = lazy.Regexp(`[\pL\pN\pM\p{Sc}\p{Pc}]+|[{}(.;]`)

// javaText makes a source valid UTF-8. Comments in other encodings are then harmless.
func javaText(source []byte) []byte {
	text, _ := judgefile.AppendText(nil, source)
	return bytes.ToValidUTF8(text, []byte("\uFFFD"))
}

func outlineOf(source []byte) (o outline) {
	hasPublic := false
	var blocks []string    // for each open brace, the name of its class, or ""
	var statement []string // the tokens since the last brace or semicolon
	for _, token := range javaToken().FindAllString(string(codeOf(javaText(source))), -1) {
		switch token {
		case "{":
			class := declaredClass(statement)
			isPublic := slices.Contains(statement, "public")
			if len(blocks) == 0 && class != "" && (o.class == "" || isPublic || class == "Main" && !hasPublic) {
				o.class = class
				hasPublic = isPublic
			}
			if declaresMain(statement) && len(blocks) > 0 && (o.main == "" || blocks[0] == o.class) {
				o.main = o.pkg + strings.Join(blocks, "$")
			}
			blocks = append(blocks, class)
		case "}":
			blocks = blocks[:max(0, len(blocks)-1)]
		case ";":
			if len(statement) > 1 && statement[0] == "package" {
				o.pkg = strings.Join(statement[1:], "") + "."
			}
		default:
			statement = append(statement, token)
			continue
		}
		statement = statement[:0]
	}
	return o
}

func declaredClass(statement []string) string {
	for i := 1; i < len(statement); i++ {
		isKeyword := slices.Contains([]string{"class", "interface", "enum", "record"}, statement[i-1])
		isLiteral := i >= 2 && statement[i-2] == "." // as in Main.class
		if isKeyword && !isLiteral && statement[i] != "." && statement[i] != "(" {
			return statement[i]
		}
	}
	return ""
}

func declaresMain(statement []string) bool {
	i := slices.Index(statement, "(")
	isMain := i >= 2 && statement[i-2] == "void" && statement[i-1] == "main"
	return isMain && slices.Contains(statement[:i], "static") && slices.Contains(statement[i:], "String")
}

func javaEntryPoints(sources Files) []string {
	return sources.only(func(name string) bool { return outlineOf(sources[name]).main != "" }).names()
}

func arrangeJava(entry string, all Files) plan {
	p := plan{files: Files{}, main: outlineOf(all[entry]).main}
	originals, _ := all.splitCopies(all.with(".java").names())
	for i, name := range originals {
		class := outlineOf(all[name]).class
		if class == "" && name != entry {
			continue // such as the module-info.java of an IDE
		}
		saved := cmp.Or(class, "Main") + ".java"
		if p.files[saved] != nil {
			saved = path.Join(fmt.Sprint(i), saved)
		}
		p.files[saved] = javaText(all[name])
	}
	p.sources = p.files.names()
	return p
}

// jvmFlags make a JVM small and quick to start.
var jvmFlags = []string{"-XX:+UseSerialGC", "-XX:-UsePerfData"}

func compileJava(_ toolchain, p plan) (args []string) {
	for _, flag := range append([]string{"-Xmx512m", "-XX:TieredStopAtLevel=1"}, jvmFlags...) {
		args = append(args, "-J"+flag)
	}
	args = append(args, "-encoding", "UTF-8", "-proc:none", "-nowarn", "-Xmaxerrs", fmt.Sprint(maxErrors))
	return slices.Concat(args, []string{"-cp", output, "-d", output}, asPaths(p.sources))
}

func runJava(t toolchain, p plan, dir string, limits runner.Limits) []string {
	const jvmItself = 48 // MB
	megabytes := limits.Memory >> 20
	sizes := []string{
		fmt.Sprintf("-Xmx%dm", max(8, megabytes-jvmItself)),
		"-XX:NewRatio=5", // One array can then take most of the heap.
		fmt.Sprintf("-Xss%dm", min(max(1, megabytes/2), 1024)),
	}
	program := []string{"-DONLINE_JUDGE=true", "-cp", filepath.Join(dir, output), p.main}
	return slices.Concat([]string{t.runtime}, jvmFlags, sizes, program)
}
