package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/console"
	"github.com/candyring/candyring/internal/files/safefile"
	"github.com/candyring/candyring/internal/judgefile"
	"github.com/candyring/candyring/internal/traceview"
)

func traceCommand(con *console.Console) (*cobra.Command, action) {
	cmd := &cobra.Command{
		Use:   "trace COUNT...",
		Short: "Show a game round by round",
		Long: `Play one circle and show each round: the counts, who was topped up, and the gifts so far.
Give the counts alone, without N. As svg, the game is a heat map of children by rounds.`,
		Example: `  candy trace 2 2 4
  candy trace 10 20 16 32 8 --format svg -o game.svg`,
		Args: cobra.MinimumNArgs(1),
	}
	limits := limitsFlag(cmd)
	format := formatFlag(cmd, "text", "svg", "json")
	output := outputFlag(cmd)
	all := cmd.Flags().Bool("all", false, "show every round of a long game")

	return cmd, func(ctx context.Context, args []string) (exitCode, error) {
		counts, misspelled := judgefile.Numbers(strings.Join(args, " "))
		if misspelled != nil {
			return 0, usageError(misspelled.Text)
		}
		circle, fault := candy.Admit(nil, counts, judgefile.Formats[0].DialectNamed(limits()).Limits)
		if fault != nil {
			message := fault.Message(judgefile.ExtendedName)
			if len(counts) > 1 && counts[0] == int64(len(counts)-1) {
				message += "; give the counts alone, without N"
			}
			con.Print("candy: " + message)
			return exitFinding, nil
		}
		return withOutput(ctx, *output, func(out *safefile.Output) (exitCode, error) {
			switch *format {
			case "svg":
				return exitOK, traceview.SVG(ctx, out, circle)
			case "json":
				return exitOK, traceview.JSON(ctx, out, circle)
			}
			return exitOK, traceview.Table(ctx, out, circle, *all)
		})
	}
}
