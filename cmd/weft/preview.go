package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/adhoc"
	"github.com/weft/weft/cmd/weft/internal/authoring"
	"github.com/weft/weft/instructions/spec"
)

func (a *app) previewCommand() *cobra.Command {
	var flags scriptFlags
	var rows uint16
	cmd := &cobra.Command{
		Use:   "preview SCRIPT INPUT",
		Short: "Show the first rows after each step of a script",
		Long: "Run a script over all of INPUT, storing nothing, and show for each step its first rows, its row counts,\n" +
			"the extracts that it chose and why, and what its joins matched.",
		Example:           "  weft preview enrich.weft facebook.csv --stream google_ads=google.csv",
		Args:              arguments(2, 2),
		ValidArgsFunction: a.completeScriptAndInput,
		RunE: a.anywhere(func(args []string) error {
			return a.withJob(&flags, args, func(job *adhoc.Job) error { return a.preview(job, int(rows)) })
		}),
	}
	flags.add(cmd)
	cmd.Flags().Uint16VarP(&rows, "rows", "n", 5, "show this `NUMBER` of rows for each step")
	return cmd
}

func (a *app) preview(job *adhoc.Job, rows int) error {
	run := a.newRun()
	defer run.Close()
	progress := a.reports().Progress()
	steps, err := authoring.Preview(run, job.Script, progress.Watch(job.Input.Name, job.Input.Rows), job.Env, rows)
	progress.Stop()
	if a.json {
		return cmp.Or(err, a.printJSON(steps))
	}
	if err == nil {
		printAllSkipped(a.stdout, job.Skipped())
	}
	for i, step := range steps {
		if i > 0 {
			a.stdout.Printf("")
		}
		printSteps(a.stdout, []*spec.Report{step.Report})
		a.stdout.Table(step.Columns.Names(), step.Rows)
	}
	return err
}
