package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/status"
	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/internal/phrase"
)

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status [STREAM]...",
		Short: "List what needs attention, and why",
		Long: "List what has failed, waits, is overdue, is not exported or is stale.\n" +
			"The exit status is 1 if there is any.",
		ValidArgsFunction: a.completeStream,
		RunE: a.inProject(func(args []string) error {
			streams, err := a.project.Select(args)
			if err != nil {
				return err
			}
			items, err := status.Check(a.project, status.Options{Streams: streams})
			if err != nil {
				return err
			}
			return a.printAttention(items)
		}),
	}
}

func (a *app) printAttention(items []status.Item) error {
	var streams, remedies []string
	for _, item := range items {
		if streams = append(streams, item.Stream); item.Remedy != "" && !slices.Contains(remedies, "\n  "+item.Remedy) {
			remedies = append(remedies, "\n  "+item.Remedy)
		}
		color := terminal.Yellow
		if item.Kind == status.Failed || item.Kind == status.Broken {
			color = terminal.Red
		}
		if !a.json {
			a.stdout.Labelf(color, fmt.Sprintf("%-12s ", item.Kind), "%s: %s", item.Subject(),
				strings.ReplaceAll(strings.TrimSpace(item.Why), "\n", "\n"+strings.Repeat(" ", 15)))
		}
	}
	if a.json {
		if err := a.printJSON(list(items)); err != nil {
			return err
		}
	}
	if len(items) == 0 {
		a.reports().Printf("all is up to date")
		return nil
	}
	return fmt.Errorf("attention is needed in %s%s", phrase.Count(len(slices.Compact(streams)), "stream"), strings.Join(remedies, ""))
}
