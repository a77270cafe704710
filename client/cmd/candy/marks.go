package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding"

	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/escape"
	"github.com/candyring/candyring/internal/files"
	"github.com/candyring/candyring/internal/grader"
	"github.com/candyring/candyring/internal/grader/roster"
)

// markFlags say how results become marks, and where those go.
type markFlags struct {
	marking grader.Marking
	path    string
	options roster.Options

	// These are nil without a roster.
	roster *roster.Roster
	plan   *roster.Plan
}

func newMarkFlags(cmd *cobra.Command) *markFlags {
	f := new(markFlags)
	o := &f.options
	flags := cmd.Flags()
	flags.StringVar(&f.path, "roster", "",
		"fill the marks into a copy of this `file`, in CSV or xlsx; needs --report")
	flags.StringVar(&o.Column, "column", "", "the `header` of the roster's column for the marks")
	flags.StringVar(&o.Sheet, "sheet", "", "use only the workbook's sheet with this `name`")
	flags.StringVar(&o.IDColumn, "id-column", "", "the `header` of the roster's column of ids")
	flags.StringArrayVar(&o.NameColumns, "name-column", nil,
		"the `header` of the roster's column of names; give it twice if a name spans two")
	flags.BoolVar(&o.Overwrite, "overwrite", false, "replace the marks that the roster has already")
	flags.Float64Var(&f.marking.Full, "points", 0, "a full mark (default: the roster's maximum, or else 100)")
	flags.BoolVar(&f.marking.AllOrNothing, "all-or-nothing", false, "give points only for passing every test")
	return f
}

const maxPoints = 1_000_000

func (f *markFlags) check(flags *pflag.FlagSet, hasReport, failFast bool) error {
	for _, name := range []string{"column", "sheet", "id-column", "name-column", "overwrite"} {
		value := strings.Trim(flags.Lookup(name).Value.String(), `[]" `)
		if flags.Changed(name) && f.path == "" {
			return usageError("--" + name + " goes with --roster")
		}
		if flags.Changed(name) && value == "" {
			return usageError("--" + name + " needs a name")
		}
	}
	hasPoints := flags.Changed("points")
	switch {
	case hasPoints && !(0 < f.marking.Full && f.marking.Full <= maxPoints):
		return usageError("--points must be above 0 and at most 1,000,000")
	case flags.Changed("roster") && (f.path == "" || !hasReport):
		return usageError("--roster needs a file, and --report DIR for the filled copy")
	case failFast && (hasPoints || f.path != "") && !f.marking.AllOrNothing:
		return usageError(
			"--fail-fast gives no true share of the tests; with --roster or --points, add --all-or-nothing",
		)
	}
	return nil
}

func (f *markFlags) readRoster(legacy encoding.Encoding) (err error) {
	if f.path != "" {
		f.options.Legacy = legacy
		f.roster, err = roster.Read(f.path, f.options)
	}
	return err
}

// makePlan takes the owners of each contestant's mark, and settles where the marks go and what a full one is.
func (f *markFlags) makePlan(con *console.Console, owners [][]*roster.Student) (err error) {
	if f.plan, err = f.roster.Plan(owners); err != nil {
		return err
	}
	switch p := f.plan; {
	case p.Unclear != "" && f.marking.Full == 0:
		return usageError(fmt.Sprintf("%s: the maximum %s can be read in more than one way; give --points",
			escape.Text(f.path), escape.Quote(p.Unclear)))
	case p.IsStrict && f.marking.Full > p.Maximum:
		return usageError(fmt.Sprintf(
			"--points is more than the roster's maximum of %g, and Moodle skips such marks", p.Maximum))
	}
	f.marking.Full = cmp.Or(f.marking.Full, min(f.plan.Maximum, maxPoints), grader.DefaultPoints)
	for _, columns := range f.plan.Columns() {
		con.Print(fmt.Sprintf("%s, out of %g", columns, f.marking.Full))
	}
	return nil
}

// apply adds the marking to a gradebook of those contestants, and what the roster shows.
func (f *markFlags) apply(con *console.Console, book *grader.Gradebook) {
	book.Marking = f.marking
	if f.plan == nil {
		return
	}
	kept := f.plan.Kept(book.Marks())
	var strangers, marked []string
	for i, c := range book.Contestants {
		if !f.plan.Has(i) {
			c.AddReason(grader.NotOnRoster, true)
			strangers = append(strangers, c.Name)
		}
		if slices.Contains(kept, i) {
			c.AddReason(grader.AlreadyMarked, true)
			marked = append(marked, c.Name)
		}
	}
	for _, s := range f.plan.Absent() {
		id := cmp.Or(s.Number, s.ID)
		absent := &grader.Contestant{Name: cmp.Or(s.Name, id), ID: id}
		absent.AddReason(grader.NothingHandedIn, true)
		book.Absent = append(book.Absent, absent)
	}
	const listed = 10
	if len(strangers) > 0 {
		con.Print("note: the roster gets no mark for " + files.FirstFew(strangers, listed) +
			", whose names show no row, or several")
	}
	if len(marked) > 0 {
		con.Print("note: the roster keeps what was written for " + files.FirstFew(marked, listed) +
			"; --overwrite replaces it, unless that is EX or a merged cell")
	}
}
