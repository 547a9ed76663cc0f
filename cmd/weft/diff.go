package main

import (
	"cmp"
	"os"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/adhoc"
	"github.com/weft/weft/cmd/weft/internal/diff"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/status"
	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/phrase"
)

func (a *app) diffCommand() *cobra.Command {
	var options diff.Options
	var read format.Settings
	var stale staleFlags
	cmd := &cobra.Command{
		Use:   "diff A B | --stale [STREAM]...",
		Short: "Compare two files or extracts, or show what a rerun would change",
		Long: "Compare two tables: their columns, their rows in any order, and the totals of their number columns.\n" +
			"Each is a file, an extract, or a stream's name for all that the stream holds.\n" +
			"With --stale, show what `weft rerun --stale` would change. That stores and sends nothing.",
		Example: "  weft diff ads@7.1 ads@7.2 --keys Date,Campaign\n  weft diff --stale",
		Args:    stale.orArguments(2),
		RunE: a.anywhere(func(args []string) error {
			if stale.set {
				return a.diffStale(args, stale, options)
			}
			return a.diff(args, read, options)
		}),
	}
	stale.add(cmd, "compare the store with what a rerun of all that is stale would give")
	cmd.Flags().StringSliceVar(&options.Keys, "keys", nil, "the `COLUMNS` that identify a row, so that it can count as changed")
	cmd.Flags().IntVar(&options.Samples, "samples", 3, "show `N` rows of each kind")
	addReadFlags(cmd.Flags(), &read)
	return cmd
}

func (a *app) diff(args []string, read format.Settings, options diff.Options) error {
	var tables [2]engine.Rows
	for i, argument := range args {
		if _, noFile := os.Stat(argument); noFile != nil && a.project != nil && slices.Contains(a.project.Library.Names(), argument) {
			history, err := a.project.History(argument)
			if err != nil {
				return err
			}
			tables[i] = history.Rows(false)
			continue
		}
		in, err := adhoc.OpenInput(a.ctx, a.project, argument, read)
		if err != nil {
			return err
		}
		defer in.Close()
		defer func() { printSkipped(a.reports(), in.Name, in.Skipped()) }()
		tables[i] = in.Rows
	}
	run := a.newRun()
	defer run.Close()
	report, err := diff.Compare(run, tables[0], tables[1], options)
	switch {
	case errs.Has[*diff.KeyError](err):
		return errs.Usage(err)
	case err != nil:
		return err
	case a.json:
		return a.printJSON(report)
	}
	printDiff(a.stdout, report)
	return nil
}

func (a *app) diffStale(args []string, flags staleFlags, options diff.Options) error {
	if err := a.openProject(); err != nil {
		return err
	}
	selection, err := flags.selection(a.project, args)
	if err != nil {
		return err
	}
	progress := a.reports().Progress()
	changes, err := diff.Stale(a.ctx, a.project, selection, fetch.Options{Watch: progress.Watch}, options)
	progress.Stop()
	if a.json {
		return cmp.Or(a.printJSON(list(changes)), err)
	}
	if len(changes) == 0 && err == nil {
		a.reports().Printf("nothing is stale")
	}
	for i, change := range changes {
		title := status.Item{Stream: change.Stream, Extracts: change.Extracts}.Subject()
		if change.History {
			title = "the history of " + change.Stream + ", by remaking " + title
		}
		if i > 0 {
			a.stdout.Printf("")
		}
		a.stdout.Styledf(terminal.Bold, "%s:", title)
		printDiff(a.stdout, change.Report)
	}
	return err
}

func printDiff(out *terminal.Output, r *diff.Report) {
	if r.Same() {
		out.Printf("the same %s", phrase.Count(r.RowsAfter, "row"))
		return
	}
	if len(r.RemovedColumns) > 0 {
		out.Printf("columns removed: %s", phrase.QuoteAll(r.RemovedColumns, "and"))
	}
	if len(r.AddedColumns) > 0 {
		out.Printf("columns added: %s", phrase.QuoteAll(r.AddedColumns, "and"))
	}
	out.Printf("%s before, %s after: %s added, %s removed, %s changed", phrase.Count(r.RowsBefore, "row"),
		humanize.Comma(r.RowsAfter), humanize.Comma(r.Added), humanize.Comma(r.Removed), humanize.Comma(r.Changed))
	var totals, samples [][]string
	for _, t := range r.Totals {
		totals = append(totals, []string{t.Column, t.Before, t.After, cmp.Or(diff.Signed(t.Change), t.Change)})
	}
	for _, s := range r.Samples {
		switch {
		case s.Before == nil:
			samples = append(samples, append([]string{"added"}, s.After...))
		case s.After == nil:
			samples = append(samples, append([]string{"removed"}, s.Before...))
		default:
			samples = append(samples, append([]string{"before"}, s.Before...), append([]string{"after"}, s.After...))
		}
	}
	if len(totals) > 0 {
		out.Table([]string{"Total", "Before", "After", "Change"}, totals)
	}
	if len(samples) > 0 {
		out.Table(append([]string{"Sample"}, r.Columns...), samples)
	}
}
