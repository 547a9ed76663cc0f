package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/weft/weft/internal/project"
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
			if err := output.check(p); err != nil {
				return err
			}
			x, err := p.Extract(args[0])
			if err != nil {
				return err
			}
			if err := x.CheckCompleted(); err != nil {
				return err
			}
			run, progress := a.newRun(ctx), a.progress(&output)
			defer run.Close()
			defer progress.Stop()
			return output.write(run, progress.Watch(x.Name, x.Table()))
		}),
	}
	output.add(cmd)
	cmd.Flags().StringVar(&output.format, "format", "", "the same `FORMAT` as --to")
	return cmd
}
