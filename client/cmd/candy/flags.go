package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"

	"github.com/candyring/candyring/internal/config"
	"github.com/candyring/candyring/internal/grader/runner"
	"github.com/candyring/candyring/internal/grader/submission"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/mistake"
)

// limitsFlag adds --limits, and returns a function that gives its value, or "" if it was not given.
func limitsFlag(cmd *cobra.Command) func() string {
	var name string
	config.Choice(cmd, &name, "limits", "cases to admit", judgefile.LimitsNames...)
	return func() string {
		if !cmd.Flags().Changed("limits") {
			return ""
		}
		return name
	}
}

// dialectFlags adds --input-format and --limits, and returns a function that gives their value.
func dialectFlags(cmd *cobra.Command) func() judgefile.Dialect {
	var name string
	config.Choice(cmd, &name, "input-format", "layout of the cases", judgefile.FormatNames()...)
	limits := limitsFlag(cmd)
	return func() judgefile.Dialect { return judgefile.Lookup(name).DialectNamed(limits()) }
}

// A nameEncoding is the value of --name-encoding.
type nameEncoding struct {
	name     string
	encoding encoding.Encoding // nil unless the flag is given
}

func nameEncodingFlag(cmd *cobra.Command) *nameEncoding {
	value := new(nameEncoding)
	const usage = "encoding of an archive's names, or a roster, if not UTF-8, such as gbk"
	cmd.Flags().Var(value, "name-encoding", usage)
	return value
}

func (n *nameEncoding) String() string { return n.name }
func (*nameEncoding) Type() string     { return "name" }

func (n *nameEncoding) Set(name string) error {
	n.name = name
	// Neither list has the short names of these code pages of Windows.
	codePages := map[string]string{"cp932": "shift_jis", "cp949": "euc-kr", "cp950": "big5"}
	name = cmp.Or(codePages[strings.ToLower(name)], name)
	// The web's list has the usual names for Asian encodings, and IANA's has the code pages of DOS.
	n.encoding, _ = htmlindex.Get(name)
	if n.encoding == nil {
		n.encoding, _ = ianaindex.IANA.Encoding(name)
	}
	if n.encoding == nil {
		return errors.New("use a name such as gbk, big5, shift_jis, euc-kr, cp866 or cp437")
	}
	return nil
}

func languageFlag(cmd *cobra.Command, usage string) *string {
	language := new(string)
	config.Choice(cmd, language, "lang", usage, mistake.Languages...)
	flag := cmd.Flags().Lookup("lang")
	flag.Value = languageTag{flag.Value}
	return language
}

// A languageTag is a language that may have a region, as in zh-CN.
type languageTag struct{ pflag.Value }

func (l languageTag) Set(tag string) error { return l.Value.Set(mistake.WithoutRegion(tag)) }

func formatFlag(cmd *cobra.Command, formats ...string) *string {
	format := new(string)
	config.Choice(cmd, format, "format", "output format", formats...)
	return format
}

func outputFlag(cmd *cobra.Command) *string {
	return cmd.Flags().StringP("output", "o", "",
		"write to this `file`, which is replaced only when the run has finished")
}

func needsPaths(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return usageError("name the tests: a file, a folder or an archive")
	}
	return nil
}

const runHelp = `A source is in C, C++, Java or Python 3. It is built and run in a sandbox, which needs Linux
and bubblewrap. A CMD is split into words as a shell would, but no shell runs. It has no sandbox,
and can do whatever you can.`

// judgesMemory is the least that a judge with this problem allows.
const judgesMemory = 128 << 20

// limitFlags adds the limits on programs, and returns a function that checks and gives them.
func limitFlags(cmd *cobra.Command, memory config.Size) func() (runner.Limits, error) {
	cpu := cmd.Flags().Duration("time-limit", time.Second, "CPU time for one run")
	cmd.Flags().Var(&memory, "memory-limit", "memory for one run, in KB, MB or GB")
	return func() (runner.Limits, error) {
		if *cpu <= 0 || *cpu > 24*time.Hour {
			return runner.Limits{}, usageError("--time-limit must be above 0 and at most 24h")
		}
		return runner.Limits{Time: *cpu, Memory: int64(memory)}, nil
	}
}

// parseRunFlag reads one value of --run.
func parseRunFlag(command string) (submission.Program, error) {
	program, err := submission.FromCommand(command)
	if err != nil {
		return program, usageError(fmt.Sprintf("--run %q: %v", command, err))
	}
	return program, nil
}

// sourceFlags are --source and --no-sandbox.
type sourceFlags struct {
	paths     []string
	noSandbox bool
}

func newSourceFlags(cmd *cobra.Command, usage string) *sourceFlags {
	f := new(sourceFlags)
	cmd.Flags().StringArrayVar(&f.paths, "source", nil, usage)
	cmd.Flags().BoolVar(&f.noSandbox, "no-sandbox", false, "build and run contestants' programs with no sandbox")
	return f
}

// check is told whether there are other programs that have a sandbox.
func (f *sourceFlags) check(hasPrograms bool) error {
	switch {
	case f.noSandbox && len(f.paths) == 0 && !hasPrograms:
		return usageError("--no-sandbox goes with --source or --programs; --run never has a sandbox")
	case slices.Contains(f.paths, "") || slices.Contains(f.paths, "-"):
		return usageError("--source needs the path of a file, a folder or an archive")
	}
	return nil
}

// A flagGroup is a heading in a command's help, and the names of the flags under it.
type flagGroup struct{ heading, names string }

var serverFlags = flagGroup{
	"Solving on servers", "server tls tls-ca tls-cert tls-key tls-server-name token-file allow-plaintext-token",
}

// groupFlags makes the help list a command's flags in these groups, and any others after them.
func groupFlags(cmd *cobra.Command, groups ...flagGroup) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		const usage = "Usage:\n  %s\n\nExamples:\n%s\n%s"
		_, err := fmt.Fprintf(cmd.OutOrStderr(), usage, cmd.UseLine(), cmd.Example, describeFlags(cmd, groups))
		return err
	})
}

func describeFlags(cmd *cobra.Command, groups []flagGroup) string {
	var help strings.Builder
	listed := map[string]bool{}
	for _, group := range groups {
		flags := &pflag.FlagSet{}
		for name := range strings.FieldsSeq(group.names) {
			flags.AddFlag(cmd.Flags().Lookup(name))
			listed[name] = true
		}
		help.WriteString("\n" + group.heading + ":\n" + flags.FlagUsages())
	}
	others := &pflag.FlagSet{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if !listed[flag.Name] {
			others.AddFlag(flag)
		}
	})
	help.WriteString("\nOther flags:\n" + others.FlagUsages())
	return help.String()
}
