package build

import (
	"context"
	"maps"
	"slices"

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
