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
			a.reports().Printf("next:\n  cd %s\n  weft fetch --all\n  weft export spend\n  weft show facebook_ads", args[0])
			return nil
		},
	}
	cmd.Flags().BoolVar(&alsoFetch, "fetch", false, "also fetch its streams, and show a history and a join")
	return cmd
}

func (a *app) fetchExample(ctx context.Context) error {
	p, err := a.project()
	if err != nil {
		return err
	}
	if err := a.fetchAll(ctx, p, "*", fetch.Request{}); err != nil || a.json {
		return err
	}
	run := a.newRun(ctx)
	defer run.Close()
	for _, shown := range [][2]string{
		{"spend", "three pulls that restate each other, as one table"},
		{"facebook_ads", "a report, joined with google_ads"},
	} {
		history, err := p.History(shown[0])
		if err != nil {
			return err
		}
		rows, err := history.Page(run, 0, defaultShownRows, false)
		if err != nil {
			return err
		}
		a.stdout.Printf("\n%s: %s", shown[0], shown[1])
		a.stdout.Table(history.Header.Names(), rows)
	}
	return nil
}
