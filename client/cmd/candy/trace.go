package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/candyring/candyring/client/internal/console"
	"github.com/candyring/candyring/client/internal/trace"
	"github.com/candyring/candyring/internal/candy"
	"github.com/candyring/candyring/internal/judgefile"
)

func traceCommand(con *console.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace COUNT...",
		Short: "Show a game round by round",
		Long: `Play one circle and show each round: the counts, who was topped up, and the gifts so far.
Give the counts alone, without N. As svg, the game is a heat map of children by rounds.`,
		Example: `  candy trace 2 2 4
  candy trace 10 20 16 32 8 --format svg -o game.svg`,
		Args: cobra.MinimumNArgs(1),
	}
	limits, format, output := limitsFlag(cmd), formatFlag(cmd, "text", "svg"), outputFlag(cmd)
	all := cmd.Flags().Bool("all", false, "show every round of a long game")

	cmd.RunE = action(func(ctx context.Context, args []string) error {
		counts, misspelled := judgefile.Numbers(strings.Join(args, " "))
		if misspelled != nil {
			return usageError(misspelled.Text)
		}
		circle, fault := candy.Admit(nil, counts, limits())
		if fault != nil {
			message := fault.Message(judgefile.ExtendedName)
			if len(counts) > 1 && counts[0] == int64(len(counts)-1) {
				message += "; give the counts alone, without N"
			}
			con.Say("candy: " + message)
			con.Raise(console.Finding)
			return nil
		}
		return withOutput(ctx, con, *output, nil, func(out io.Writer, _ bool) error {
			if *format == "svg" {
				return trace.SVG(out, circle)
			}
			return trace.Table(out, circle, *all)
		})
	})
	return cmd
}
