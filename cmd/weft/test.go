package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fixture"
	"github.com/weft/weft/cmd/weft/internal/terminal"
)

func (a *app) testCommand() *cobra.Command {
	var update bool
	var from string
	cmd := &cobra.Command{
		Use:   "test [DIR]...",
		Short: "Run golden fixtures",
		Long: "Run the fixtures in these folders and below. A fixture is a folder with script.weft, input.csv,\n" +
			"streams/NAME.csv for each stream that it reads, and want.csv or want.err.",
		Example: "  weft test\n  weft test --from facebook_ads@3 tests/january",
		RunE: func(_ *cobra.Command, args []string) error {
			if from != "" {
				if err := a.capture(from, args); err != nil {
					return err
				}
			}
			return a.test(a.pathsOrHere(args), update)
		},
	}
	cmd.Flags().BoolVar(&update, "update", false, "write want.csv or want.err where it is missing or does not hold")
	cmd.Flags().StringVar(&from, "from", "", "first make a fixture in the new folder DIR, from the fetch `STREAM@N`")
	_ = cmd.RegisterFlagCompletionFunc("from", a.completeExtracts)
	return cmd
}

func (a *app) capture(address string, dirs []string) error {
	if len(dirs) != 1 {
		return errs.Usagef("--from makes one fixture; name its folder, as in `weft test --from %s tests/NAME`", address)
	}
	if err := a.openProject(); err != nil {
		return err
	}
	run := a.newRun()
	defer run.Close()
	return fixture.Capture(run, a.project, address, dirs[0])
}

func (a *app) test(roots []string, update bool) error {
	dirs, err := fixture.Find(roots...)
	if err != nil {
		return notThere(err)
	}
	if len(dirs) == 0 {
		return errs.Usagef("there is no fixture in %s; make a folder with script.weft, input.csv and want.csv",
			strings.Join(roots, ", "))
	}
	var outcomes []fixture.Outcome
	tally := map[fixture.Status]int{}
	for _, dir := range dirs {
		outcome := fixture.Test(a.ctx, dir, a.limits(), update)
		if a.ctx.Err() != nil {
			return context.Cause(a.ctx)
		}
		outcomes = append(outcomes, outcome)
		tally[outcome.Status]++
		if !a.json && (!a.quiet || outcome.Status == fixture.Failed) {
			a.printStatus(outcome.Status, outcome.Dir, outcome.Details)
		}
	}
	if a.json {
		err = a.printJSON(outcomes)
	}
	if tally[fixture.Failed] > 0 {
		return errors.New(tallyText(tally))
	}
	a.reports().Printf("%s", tallyText(tally))
	return err
}

// printStatus prints one line of a list of results, with its details below.
func (a *app) printStatus(status fixture.Status, subject string, details []string) {
	const indent = "        "
	style := terminal.Yellow
	switch status {
	case fixture.Passed:
		style = terminal.Green
	case fixture.Failed:
		style = terminal.Red
	}
	a.stdout.Labelf(style, string(status), "%s%s", indent[len(status):], subject)
	for _, detail := range details {
		a.stdout.Printf("%s%s", indent, strings.ReplaceAll(detail, "\n", "\n"+indent))
	}
}

func tallyText(tally map[fixture.Status]int) string {
	var parts []string
	add := func(status fixture.Status, word string) {
		if tally[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", tally[status], word))
		}
	}
	add(fixture.Failed, "failed")
	add(fixture.Passed, "passed")
	add(fixture.Updated, "updated")
	add(fixture.Skipped, "skipped")
	return strings.Join(parts, ", ")
}
