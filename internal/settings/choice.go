package settings

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Choice adds a flag that takes one of some words, the first by default, and completes them.
func Choice[T ~string](cmd *cobra.Command, value *T, name, usage string, words ...T) {
	c := choice[T]{value: value}
	for _, word := range words {
		c.words = append(c.words, string(word))
	}
	*value = words[0]
	cmd.Flags().Var(c, name, usage+": "+strings.Join(c.words, ", "))
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.words, cobra.ShellCompDirectiveNoFileComp))
}

type choice[T ~string] struct {
	value *T
	words []string
}

func (c choice[T]) String() string { return string(*c.value) }
func (choice[T]) Type() string     { return "name" }

func (c choice[T]) Set(word string) error {
	if !slices.Contains(c.words, word) {
		return errors.New("use one of " + strings.Join(c.words, ", "))
	}
	*c.value = T(word)
	return nil
}
