package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/adhoc"
	"github.com/weft/weft/cmd/weft/internal/authoring"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/phrase"
)

func (a *app) profileCommand() *cobra.Command {
	var read format.Settings
	cmd := &cobra.Command{
		Use:               "profile INPUT",
		Short:             "Describe each column of a file or extract",
		Long:              "Show what each column looks like, its empty cells, its distinct values and its range.",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeInput,
		RunE:              a.anywhere(func(args []string) error { return a.profile(args[0], read) }),
	}
	addReadFlags(cmd.Flags(), &read)
	return cmd
}

func (a *app) profile(argument string, read format.Settings) error {
	zone, err := adhoc.Zone(a.project, "")
	if err != nil {
		return err
	}
	in, err := adhoc.OpenInput(a.ctx, a.project, argument, read)
	if err != nil {
		return err
	}
	defer in.Close()
	run := a.newRun()
	defer run.Close()
	progress := a.reports().Progress()
	profile, err := authoring.ProfileOf(run, progress.Watch(in.Name, in.Rows), zone)
	progress.Stop()
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(profile)
	}
	a.stdout.Printf("%s: %s, %s", in.Name, phrase.Count(profile.Rows, "row"), phrase.Count(len(profile.Columns), "column"))
	printSkipped(a.stdout, in.Name, in.Skipped())
	a.printProfile(profile.Columns)
	return nil
}

func (a *app) printProfile(columns []authoring.ColumnProfile) {
	var rows [][]string
	var notes []string
	for _, c := range columns {
		distinct := humanize.Comma(c.Distinct)
		if c.Estimated {
			distinct = "~" + distinct
		}
		rows = append(rows, []string{c.Name, c.Kind, humanize.Comma(c.Empty), distinct, c.Min, c.Max})
		if c.Mismatches > 0 {
			notes = append(notes, fmt.Sprintf("%s has %s of another kind, such as %s",
				phrase.Quote(c.Name), phrase.Count(c.Mismatches, "cell"), phrase.Quote(c.Mismatch)))
		}
		if c.Ambiguity != "" {
			notes = append(notes, phrase.Quote(c.Name)+": "+c.Ambiguity)
		}
	}
	a.stdout.Table([]string{"Column", "Looks like", "Empty", "Distinct", "Min", "Max"}, rows)
	for _, note := range notes {
		a.stdout.Printf("%s", note)
	}
}
