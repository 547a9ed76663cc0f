package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/weft/weft/cmd/weft/internal/adhoc"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/trace"
	"github.com/weft/weft/dsl"
)

func (a *app) explainCommand() *cobra.Command {
	var flags scriptFlags
	var column string
	var runFlags []string
	cmd := &cobra.Command{
		Use:   "explain SCRIPT INPUT",
		Short: "Show what each step of a script does, or what made a column",
		Long: "Print the plan of a script for the columns of INPUT, without running it: for each step the columns that it\n" +
			"reads and makes, those that are pruned because nothing uses them, and what it must hold in memory or on disk.\n\n" +
			"`weft explain STREAM[@N] --column NAME` prints the statements that made a column of a stored extract, back to\n" +
			"the received files.",
		Example: "  weft explain enrich.weft facebook.csv --stream google_ads=google.csv\n  weft explain ads --column CPC",
		Args: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("column") {
				return arguments(2, 2)(cmd, args)
			}
			if len(args) != 1 {
				return errs.Usagef("--column is for a stored extract; the call is `weft explain STREAM[@N] --column NAME`")
			}
			if i := slices.IndexFunc(runFlags, cmd.Flags().Changed); i >= 0 {
				return errs.Usagef("--column explains an extract as it was made; remove --%s", runFlags[i])
			}
			return nil
		},
		ValidArgsFunction: a.completeScriptAndInput,
		RunE: a.anywhere(func(args []string) error {
			if len(args) == 1 {
				return a.explainColumn(args[0], column)
			}
			return a.withJob(&flags, args, a.explainPlan)
		}),
	}
	flags.add(cmd)
	cmd.Flags().VisitAll(func(f *pflag.Flag) { runFlags = append(runFlags, f.Name) })
	cmd.Flags().StringVar(&column, "column", "", "trace the column of this `NAME` in a stored extract")
	return cmd
}

func (a *app) explainPlan(job *adhoc.Job) error {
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
}

func (a *app) explainColumn(address, column string) error {
	if err := a.openProject(); err != nil {
		return err
	}
	x, err := a.project.Extract(address)
	if err != nil {
		return err
	}
	parts, err := trace.Column(a.ctx, a.project, x, column)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(parts)
	}
	for _, part := range parts {
		a.stdout.Printf("%s in %s", part.Column, part.Extract)
		for _, s := range part.Statements {
			a.printQuotation("", s.Quotation)
			for _, via := range s.Via {
				a.printQuotation("  with ", via)
			}
			for _, line := range trace.Describe(s) {
				a.stdout.Printf("    %s", line)
			}
		}
		for _, source := range part.Sources {
			a.stdout.Printf("  from %s in %s%s", source.Column, cmp.Or(source.Extract, source.File), source.Remark())
		}
		if part.Note != "" {
			a.stdout.Printf("  %s", part.Note)
		}
	}
	return nil
}

func (a *app) printQuotation(label string, q dsl.Quotation) {
	lead := fmt.Sprintf("%s%s:%d: ", label, q.Script, q.Line)
	for line := range strings.Lines(q.Text) {
		a.stdout.Printf("  %s%s", lead, strings.TrimRight(line, "\r\n"))
		lead = strings.Repeat(" ", len(lead))
	}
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
		line("makes", made.String())
	}
	if step.FromData {
		line("makes", "columns that come from the data")
	}
	line("pruned", step.Pruned...)
	line("holds", step.Holds...)
	if step.Streams {
		line("streams", "a far larger right side instead, since an aggregate follows")
	}
	if step.NeedsOrder {
		line("needs", "the order of its input")
	}
}
