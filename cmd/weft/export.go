package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
)

func (a *app) exportCommand() *cobra.Command {
	var output outputFlags
	cmd := &cobra.Command{
		Use:               "export STREAM[@N]",
		Short:             "Write an extract's data",
		Long:              "Write the data of an extract, by default the latest completed one. STREAM@N.R is revision R.",
		Example:           "  weft export facebook_ads -o facebook.parquet",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeExtract,
		RunE: a.inProject(func(ctx context.Context, p *project.Project, args []string) error {
			return a.export(ctx, p, args[0], &output)
		}),
	}
	output.add(cmd)
	cmd.Flags().StringVar(&output.format, "format", "", "the same `FORMAT` as --to")
	return cmd
}

func (a *app) export(ctx context.Context, p *project.Project, address string, output *outputFlags) error {
	if err := output.check(p); err != nil {
		return err
	}
	x, err := p.Extract(address)
	if err != nil {
		return err
	}
	if err := x.CheckCompleted(); err != nil {
		return err
	}
	data, err := fetch.ExportData(ctx, p, x, output.target)
	if err != nil {
		return err
	}
	run := a.newRun(ctx)
	defer run.Close()
	progress := a.progress(output)
	data.Rows = progress.Watch(x.Name, data.Rows)
	err = output.write(run, data)
	progress.Stop()
	if err == nil {
		output.report(a.reports())
	}
	return err
}
