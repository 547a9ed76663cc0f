package main

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/extracts/format"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/spec"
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
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.run(cmd.Context(), &flags, &output, args[0], args[1])
		},
	}
	flags.add(cmd)
	output.add(cmd)
	return cmd
}

// runReport is what `weft run --json` writes.
type runReport struct {
	Skipped map[string][]format.Skipped `json:"skipped,omitempty"`
	Steps   []*spec.Report              `json:"steps"`
	Tags    tags.Set                    `json:"tags,omitempty"`
}

func (a *app) run(ctx context.Context, flags *scriptFlags, output *outputFlags, script, input string) error {
	j, err := a.openJob(ctx, flags, script, input)
	if err != nil {
		return err
	}
	defer j.close()
	if err := output.check(j.project); err != nil {
		return err
	}
	run := a.newRun(ctx)
	defer run.Close()
	progress := a.progress(output)
	result, err := j.script.Run(run, progress.Watch(j.in.name, j.in.rows), j.env,
		func(rows table.Stream) error { return output.write(run, rows) })
	if progress.Stop(); err != nil {
		return err
	}
	report := runReport{j.skipped(), append([]*spec.Report{}, result.Steps...), tags.NewSet(result.AddedTags...)}
	if a.json {
		return writeJSON(a.stderr, report)
	}
	for _, name := range slices.Sorted(maps.Keys(report.Skipped)) {
		printSkipped(a.reports(), name, report.Skipped[name])
	}
	printSteps(a.reports(), noteworthy(report.Steps))
	return nil
}
