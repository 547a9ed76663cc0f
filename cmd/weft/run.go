package main

import (
	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/adhoc"
	"github.com/weft/weft/cmd/weft/internal/destination"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/handle"
	"github.com/weft/weft/tags"
)

func (a *app) runCommand() *cobra.Command {
	var flags scriptFlags
	var output outputFlags
	cmd := &cobra.Command{
		Use:   "run SCRIPT INPUT",
		Short: "Run a script from file to file, storing nothing",
		Long: "Run a script on INPUT: a file, - for standard input, or in a project STREAM@N or STREAM@latest.\n" +
			"Rows go to standard output or to -o, and the report, also with --json, to standard error.",
		Example:           "  weft run enrich.weft facebook.csv --stream google_ads=google.csv -o enriched.parquet",
		Args:              arguments(2, 2),
		ValidArgsFunction: a.completeScriptAndInput,
		RunE: a.anywhere(func(args []string) error {
			if err := output.check(a.project); err != nil {
				return err
			}
			return a.withJob(&flags, args, func(job *adhoc.Job) error { return a.run(job, &output) })
		}),
	}
	flags.add(cmd)
	output.add(cmd)
	return cmd
}

// runReport is what `weft run --json` writes.
type runReport struct {
	Skipped   map[string][]format.Skipped `json:"skipped,omitempty"`
	Steps     []*spec.Report              `json:"steps"`
	Tags      tags.Set                    `json:"tags,omitempty"`
	Respelled []string                    `json:"respelled,omitempty"`
}

func (a *app) run(job *adhoc.Job, output *outputFlags) error {
	run := a.newRun()
	defer run.Close()
	progress := a.progress(output)
	result, err := job.Script.Run((*table.Run)(run), handle.Of(progress.Watch(job.Input.Name, job.Input.Rows)), job.Env,
		func(rows table.Stream) error {
			return output.write(run, destination.Data{Rows: handle.Rows(rows), CloseInputs: job.Close})
		})
	progress.Stop()
	if err != nil {
		return err
	}
	report := runReport{job.Skipped(), list(result.Steps), tags.NewSet(result.AddedTags...), output.receipt.Respelled}
	if a.json {
		return writeJSON(a.stderr, report)
	}
	printAllSkipped(a.reports(), report.Skipped)
	a.reportSteps(job.Input.Name, report.Steps)
	output.report(a.reports())
	return nil
}
