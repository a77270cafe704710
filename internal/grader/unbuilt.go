package grader

import (
	"strings"

	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader/build"
)

type sentence struct{ english, chinese string }

var sentences = map[build.Problem]sentence{
	build.NothingAtAll: {"no source was handed in", "没有提交源程序"},
	build.OnlyOtherFiles: {
		"no source in C, C++, Java or Python was handed in, only {names}",
		"没有提交 C、C++、Java 或 Python 的源程序，只有 {names}",
	},
	build.Unreadable: {"{names}: {detail}", "{names} 无法读取：它已损坏、带有密码，或者指向别处"},
	build.BadName:    {"{names} cannot be saved under that name: {detail}", "{names} 这个文件名无法使用"},
	build.NotUTF8: {
		"{names} is not UTF-8; if a name in it is the cause, save it as UTF-8",
		"{names} 不是 UTF-8 编码；如果是其中的名称导致了错误，请另存为 UTF-8",
	},
	build.NoMainFunction: {"no source has a function main, among {names}", "没有哪个源程序含有 main 函数：{names}"},
	build.NoMainMethod: {
		"no class has a method main that this Java can start, in {names}", "没有哪个类含有可以启动的 main 方法：{names}",
	},
	build.NoInterpreter: {"its #! line names {names}, which is no interpreter", "#! 行写的 {names} 不是解释器"},
	build.CompilerEnded: {"the compiler ended with {detail}", "编译器异常退出"},
	build.TooSlowInAll: {
		"the compiler was stopped: all the files together need more than {detail}", "编译器被中止：全部文件的编译时间超过了 {detail}",
	},
	build.TooSlow:         needsMore("", " 的时间"),
	build.TooMuchMemory:   needsMore(" of memory", " 的内存"),
	build.TooManyMessages: needsMore(" for its messages", " 来输出信息"),
	build.TooLargeFiles:   needsMore(" of files", " 的文件"),
}

func needsMore(english, chinese string) sentence {
	return sentence{
		"the compiler was stopped: it needs more than {detail}" + english, "编译器被中止：它需要超过 {detail}" + chinese,
	}
}

// Explain says why files did not build, in one of mistake.Languages. Each line is safe to show.
func Explain(failure *build.Failure, language string) string {
	const maxNames, maxLength = 10, 1000
	var lines []string
	for _, f := range failure.Findings {
		if f.Problem == build.CompilerLine {
			lines = append(lines, f.Detail)
			continue
		}
		text := sentences[f.Problem].english
		names := files.FirstFew(f.Names, maxNames)
		if language == "zh" {
			text = sentences[f.Problem].chinese
			names = strings.Join(f.Names[:min(len(f.Names), maxNames)], "、")
			if len(f.Names) > maxNames {
				names += " 等"
			}
		}
		text = strings.NewReplacer("{names}", names, "{detail}", f.Detail).Replace(text)
		lines = append(lines, escape.Shorten(text, maxLength))
	}
	return strings.Join(lines, "\n")
}
