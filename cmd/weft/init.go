package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/example"
	"github.com/weft/weft/cmd/weft/internal/fetch"
)

func (a *app) initCommand() *cobra.Command {
	var alsoFetch, agency bool
	cmd := &cobra.Command{
		Use:     "init DIR",
		Short:   "Make an example project, with data and golden tests",
		Example: "  weft init demo --fetch\n  weft init agency --agency --fetch",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			chosen := example.Small
			if agency {
				chosen = example.Agency
			}
			if err := chosen.Write(args[0]); err != nil {
				return err
			}
			a.reports().Printf("made an example project in %s", args[0])
			if alsoFetch {
				a.dir = args[0]
				return a.fetchExample(chosen.Shown)
			}
			a.reports().Printf("next:\n  cd %s\n  weft fetch --all\n  %s", args[0], strings.Join(chosen.Next, "\n  "))
			return nil
		},
	}
	cmd.Flags().BoolVar(&alsoFetch, "fetch", false, "also fetch its streams, and show the results")
	cmd.Flags().BoolVar(&agency, "agency", false, "make an agency's project: three clients, two ad platforms, ROAS and pacing")
	return cmd
}

func (a *app) fetchExample(results []example.Result) error {
	if err := a.openProject(); err != nil {
		return err
	}
	if err := a.fetchAll("*", fetch.Request{}); err != nil || a.json {
		return err
	}
	run := a.newRun()
	defer run.Close()
	for _, shown := range results {
		history, err := a.project.History(shown.Stream)
		if err != nil {
			return err
		}
		rows, err := history.Page(run, 0, defaultShownRows, false)
		if err != nil {
			return err
		}
		a.stdout.Printf("\n%s: %s", shown.Stream, shown.Caption)
		a.stdout.Table(history.Header.Names(), rows)
	}
	return nil
}
