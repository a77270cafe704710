package mistake

// These are no faults of the algorithm.
var (
	ExtraOutput = &Mistake{
		Name: "extra-output",
		English: Advice{
			"The answer is printed among other text, such as a prompt. A judge expects the answer alone.",
			"Delete every prompt and label, and print only the answer.",
		},
		Chinese: Advice{
			"答案和提示语等其他文字一起输出了。评测系统只接受答案本身。",
			"删掉所有提示语和说明文字，只输出答案。",
		},
	}
	FractionPrinted = &Mistake{
		Name: "fraction-printed",
		English: Advice{
			"The answer is printed with a fraction, as in 4.0. A judge expects a whole number.",
			"Keep the counts in whole numbers, with int in C, C++ and Java, and with // for halving in Python.",
		},
		Chinese: Advice{
			"答案带着小数部分输出，例如 4.0。评测系统只接受整数。",
			"全程使用整数：C、C++ 和 Java 用 int，Python 用 // 做除法。",
		},
	}
	NonZeroExit = &Mistake{
		Name: "non-zero-exit",
		English: Advice{
			"The program answers, and then exits with a status other than 0, which counts as a crash.",
			"Let the program end normally after it prints the answer, with return 0 in C and C++.",
		},
		Chinese: Advice{
			"程序输出答案后以非 0 状态退出，评测系统会把它当作运行错误。",
			"输出答案后让程序正常结束，C 和 C++ 的 main 最后写 return 0。",
		},
	}
	// LateException is NonZeroExit for a program whose status comes from an exception.
	LateException = &Mistake{
		Name: "non-zero-exit",
		English: Advice{
			"The program answers, and then stops with an exception, which counts as a crash.",
			"Delete or mend what runs after the answer is printed, such as a last read that waits for a key.",
		},
		Chinese: Advice{
			"程序输出答案后又抛出了异常，评测系统会把它当作运行错误。",
			"删掉或改正输出答案之后的语句，例如最后等待按键的那次读入。",
		},
	}
	FileIO = &Mistake{
		Name: "file-io",
		English: Advice{
			"The program uses files in place of standard input or output.",
			"Delete the lines that open files, such as freopen, and read and print as you would at a keyboard.",
		},
		Chinese: Advice{
			"程序读写的是文件，而不是标准输入和标准输出。",
			"删掉 freopen 等打开文件的语句，直接从标准输入读、向标准输出写。",
		},
	}
	CountALine = &Mistake{
		Name: "reads-a-count-a-line",
		English: Advice{
			"The program expects each count on a line of its own, but the counts are all on one line.",
			"Read the second line once and split it at the spaces, as with input().split() in Python.",
		},
		Chinese: Advice{
			"程序以为每个糖数各占一行，但这些糖数都在同一行里。",
			"把第二行整行读入，再按空格拆开，例如在 Python 中用 input().split()。",
		},
	}
	WindowsOnly = &Mistake{
		Name: "windows-only",
		English: Advice{
			"The source uses something that only compilers on Windows have, so a judge cannot build it.",
			"Leave out conio.h, windows.h, stdafx.h and pch.h, and write scanf, long long and int main.",
		},
		Chinese: Advice{
			"源程序用到了只有 Windows 上的编译器才有的东西，评测系统无法编译。",
			"去掉 conio.h、windows.h、stdafx.h 和 pch.h，改用 scanf、long long 和 int main。",
		},
	}
	UndefinedBehaviour = &Mistake{
		Name: "undefined-behaviour",
		English: Advice{
			"The program does something that C and C++ leave undefined, so it may print anything, or crash.",
			"At the line shown, look for an index outside its array, a missing return, or a missing & in scanf.",
		},
		Chinese: Advice{
			"程序做了 C 和 C++ 中未定义的事，所以可能输出任何内容，也可能崩溃。",
			"检查所示的那一行：是否有数组下标越界、函数缺少 return，或者 scanf 漏写了 &。",
		},
	}
)
