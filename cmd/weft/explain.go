package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
)

func (a *app) explainCommand() *cobra.Command {
	var flags scriptFlags
	cmd := &cobra.Command{
		Use:   "explain SCRIPT INPUT",
		Short: "Show what each step of a script reads, makes and holds",
		Long: "Print the plan of a script for the columns of INPUT, without running it: for each step the columns that it\n" +
			"reads and makes, those that are pruned because nothing uses them, and what it must hold in memory or on disk.",
		Example:           "  weft explain enrich.weft facebook.csv --stream google_ads=google.csv",
		Args:              arguments(2, 2),
		ValidArgsFunction: a.completeScriptAndInput,
		RunE: a.anywhere(func(ctx context.Context, p *project.Project, args []string) error {
			job, err := flags.openJob(ctx, p, args[0], args[1])
			if err != nil {
				return err
			}
			defer job.Close()
			plan, err := dsl.Bind([]*dsl.Script{job.Script}, job.Input.Rows.Header, job.Env)
			if err != nil {
				return err
			}
			steps := plan.Explain()
			steps[0].Step = job.Input.Name
			if a.json {
				return a.printJSON(steps)
			}
			for _, step := range steps {
				a.printExplanation(step)
			}
			return nil
		}),
	}
	flags.add(cmd)
	return cmd
}

func (a *app) printExplanation(step dsl.Explanation) {
	line := func(label string, items ...string) {
		if len(items) > 0 {
			a.stdout.Printf("  %-7s %s", label, strings.Join(items, ", "))
		}
	}
	a.stdout.Printf("%s", step.Step)
	if step.Waits {
		line("waits", "for columns that only a run can tell")
	}
	line("reads", step.Reads...)
	for _, made := range step.Makes {
		if len(made.From) > 0 {
			made.Column += " from " + strings.Join(made.From, ", ")
		}
		line("makes", made.Column)
	}
	if step.FromData {
		line("makes", "columns that come from the data")
	}
	line("pruned", step.Pruned...)
	line("holds", step.Holds...)
	if step.NeedsOrder {
		line("needs", "the order of its input")
	}
}
