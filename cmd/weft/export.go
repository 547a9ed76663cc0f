package main

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/fetch"
)

func (a *app) exportCommand() *cobra.Command {
	var output outputFlags
	var origin bool
	cmd := &cobra.Command{
		Use:               "export STREAM[@N]",
		Short:             "Write a stream's history, or an extract's data",
		Long:              "Write a stream's history or, if it has none, its latest completed extract.\nSTREAM@N is one extract, and STREAM@N.R its revision R.",
		Example:           "  weft export facebook_ads -o facebook.parquet",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeExtract,
		RunE:              a.inProject(func(args []string) error { return a.export(args[0], origin, &output) }),
	}
	output.add(cmd)
	cmd.Flags().StringVar(&output.format, "format", "", "the same `FORMAT` as --to")
	cmd.Flags().BoolVar(&origin, "origin", false, "add a column Extract with each row's extract")
	return cmd
}

func (a *app) export(address string, origin bool, output *outputFlags) error {
	if err := output.check(a.project); err != nil {
		return err
	}
	h, err := a.project.History(address)
	if err != nil {
		return err
	}
	run := a.newRun()
	defer run.Close()
	data, err := fetch.ExportData(run, a.project, h, origin, output.target)
	if err != nil {
		return err
	}
	progress := a.progress(output)
	data.Rows = progress.Watch(h.Newest.Name, data.Rows)
	err = output.write(run, data)
	progress.Stop()
	if err == nil {
		output.report(a.reports())
	}
	return err
}
