package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/example"
	"github.com/weft/weft/cmd/weft/internal/fetch"
)

func (a *app) initCommand() *cobra.Command {
	var alsoFetch bool
	cmd := &cobra.Command{
		Use:     "init DIR",
		Short:   "Make an example project, with data and a golden test",
		Example: "  weft init demo --fetch",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := example.Write(args[0]); err != nil {
				return err
			}
			a.reports().Printf("made an example project in %s", args[0])
			if alsoFetch {
				a.dir = args[0]
				return a.fetchExample(cmd.Context())
			}
			a.reports().Printf("next:\n  cd %s\n  weft fetch google_ads\n  weft fetch facebook_ads\n"+
				"  weft show facebook_ads", args[0])
			return nil
		},
	}
	cmd.Flags().BoolVar(&alsoFetch, "fetch", false, "also fetch its streams, and show the joined rows")
	return cmd
}

func (a *app) fetchExample(ctx context.Context) error {
	p, err := a.project()
	if err != nil {
		return err
	}
	graph, err := p.Graph()
	if err != nil {
		return err
	}
	for _, stream := range graph.Order {
		if err := a.fetch(ctx, p, fetch.Request{Stream: stream}); err != nil {
			return err
		}
	}
	joined, err := p.Extract(graph.Order[len(graph.Order)-1])
	if err != nil || a.json {
		return err
	}
	rows, err := joined.Page(ctx, 0, defaultShownRows)
	if err == nil {
		printRows(a.stdout, &joined.Manifest, rows)
	}
	return err
}
