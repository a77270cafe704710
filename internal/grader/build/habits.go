package build

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/lazyregexp"
)

// windowsFolder holds stand-ins for the headers of compilers on Windows.
const windowsFolder = ".windows"

var windowsFlags = []string{"-idirafter", windowsFolder, "-Dscanf_s=scanf", "-D__int64=long long"}

const (
	conio = `#pragma once
static inline int getch(void) { return 13; }
static inline int _getch(void) { return 13; }
static inline int getche(void) { return 13; }
static inline void clrscr(void) {}
`
	windows = `#pragma once
#include <stdlib.h>
#include <string.h>
#define Sleep(milliseconds) ((void)0)
`
	precompiled = `#include <stdio.h>
#define _tmain main
#define _TCHAR char
`
)

var windowsHeaders = map[string]string{
	"conio.h": conio, "windows.h": windows, "Windows.h": windows, "pch.h": precompiled, "tchar.h": precompiled,
	"stdafx.h": precompiled, "StdAfx.h": precompiled, "Stdafx.h": precompiled, "SDKDDKVer.h": "",
}

var (
	windowsHabit = lazyregexp.New(`(?i)\b(?:(?:conio|windows|stdafx|pch)\.h|scanf_s|__int64|void\s+main)\b`)
	voidMain     = lazyregexp.New(`\bvoid(\s+)main(\s*\(\s*(?:void\s*)?\))`)
	anyVoidMain  = lazyregexp.New(`\bvoid(\s+)main\b`)
)

// windowsPrograms returns those that a job could not build, but that build as they would on Windows.
func (b *Builder) windowsPrograms(ctx context.Context, handedIn Files, plain *job) []Program {
	hasHabit := func(name string) bool {
		return !files.HasExtension(name, ".java", ".py") && windowsHabit().Match(plain.files[name])
	}
	if len(plain.failures) == 0 || !slices.ContainsFunc(plain.files.names(), hasHabit) {
		return nil
	}
	sources := maps.Clone(handedIn)
	maps.DeleteFunc(sources, func(name string, _ []byte) bool {
		return files.HasExtension(WithoutTxt(name), ".java", ".py")
	})
	programs := b.run(ctx, sources, true).programs
	return slices.DeleteFunc(programs, func(p Program) bool {
		return slices.ContainsFunc(plain.programs, func(built Program) bool { return built.Source == p.Source })
	})
}

// withIntMain keeps every line where it was.
func withIntMain(source []byte) []byte {
	if !voidMain().Match(source) {
		return anyVoidMain().ReplaceAll(source, []byte("int${1}main"))
	}
	renamed := voidMain().ReplaceAll(source, []byte("void${1}void_main$2"))
	return append(renamed, "\nint main(void) { void_main(); return 0; }\n"...)
}

var (
	opensFile = lazyregexp.New(`open\s*\(|fstream|\bFile|\bPaths?\b`)
	// A literal with an extension, or any literal that is a call's first argument, may name a file.
	fileLiteral = lazyregexp.New(`["']([^"'\n%]{1,100}\.[A-Za-z]{1,4})["']|` +
		`(?:open|File\w*)\s*\(\s*r?["']([^"'\n]{1,100})["']`)
)

// namedFiles returns the names that a program may open, as far as they lie within its own folder.
func (j *job) namedFiles(sources []string) (names []string) {
	const maxNames = 10
	for _, source := range sources {
		if !opensFile().Match(j.files[source]) {
			continue
		}
		for _, match := range fileLiteral().FindAllStringSubmatch(string(j.files[source]), 100) {
			name := strings.ReplaceAll(match[1]+match[2], `\\`, `\`)
			isUsable := filepath.IsLocal(name) && !IsNeeded(name) && !strings.Contains(name, "\x00")
			if isUsable && len(names) < maxNames && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// filesScript takes a list of names, one on each line, and a command. It puts the input in
// all those files, and runs the command. Then it prints each file that has changed.
const filesScript = `names=$1; shift
cat >.input
printf '%s\n' "$names" | while IFS= read -r name; do
	mkdir -p "./$(dirname "./$name")" && cp .input "./$name"
done
"$@" <.input
status=$?
[ $status -lt 128 ] || kill -KILL $$
printf '%s\n' "$names" | while IFS= read -r name; do
	cmp -s .input "./$name" || { echo; cat "./$name"; }
done
exit $status`

// withFiles wraps a program's arguments so that it works
// even if it uses those files for its input and output.
func withFiles(args, names []string) []string {
	return slices.Concat([]string{"/bin/sh", "-c", filesScript, "sh", strings.Join(names, "\n")}, args)
}
