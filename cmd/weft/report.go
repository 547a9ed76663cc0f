package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/phrase"
)

func printSkipped(out *terminal.Output, name string, skipped []format.Skipped) {
	for _, some := range skipped {
		out.Printf("%s: skipped %s", name, some)
	}
}

func printAllSkipped(out *terminal.Output, byName map[string][]format.Skipped) {
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		printSkipped(out, name, byName[name])
	}
}

func printRespelled(out *terminal.Output, indent string, columns []string) {
	if len(columns) > 0 {
		out.Printf("%srespelled in plain notation: %s", indent, phrase.QuoteAll(columns, "and"))
	}
}

func printSteps(out *terminal.Output, steps []*spec.Report) {
	for _, step := range steps {
		out.Styledf(terminal.Bold, "%s", step.Title())
		for _, line := range step.Lines() {
			out.Printf("  %s", line)
		}
	}
}

// reportSteps prints the steps that have more to say than their row counts, or under --quiet only their warnings.
func (a *app) reportSteps(subject string, steps []*spec.Report) {
	if a.quiet {
		a.warn(subject, spec.Warnings(steps))
	}
	printSteps(a.reports(), slices.DeleteFunc(slices.Clone(steps), func(step *spec.Report) bool { return len(step.Lines()) == 0 }))
}

// reportOutcomes makes the options show progress, calls do, and reports its outcomes, also if it fails.
func (a *app) reportOutcomes(options *fetch.Options, do func() ([]*fetch.Outcome, error)) ([]*fetch.Outcome, error) {
	progress := a.reports().Progress()
	options.Watch = progress.Watch
	outcomes, err := do()
	progress.Stop()
	if a.json {
		return outcomes, cmp.Or(err, a.printJSON(list(outcomes)))
	}
	for _, outcome := range outcomes {
		err = cmp.Or(err, a.printOutcome(outcome))
	}
	return outcomes, err
}

// warn prints what may make a result wrong, which --quiet does not hide.
func (a *app) warn(subject string, warnings []string) {
	for _, warning := range warnings {
		a.stderr.Labelf(terminal.Yellow, "warning: ", "%s: %s", subject, warning)
	}
}

func (a *app) printOutcome(o *fetch.Outcome) error {
	out, name := a.reports(), extracts.Name(o.Stream, o.Number)
	if o.Revision > 1 {
		name += fmt.Sprintf(" revision %d", o.Revision)
	}
	switch {
	case o.Problem != "":
		a.warn(o.Stream, []string{o.Problem})
	case len(o.WaitsFor) > 0:
		out.Labelf(terminal.Yellow, o.Stream, " waits for %s", strings.Join(o.WaitsFor, ", "))
	case o.Unchanged && o.Status == extracts.Failed:
		out.Labelf(terminal.Red, name, " failed again, and is kept already")
	case o.Unchanged:
		out.Labelf(terminal.Green, name, " is already committed")
	case o.Status == extracts.Failed:
		out.Labelf(terminal.Red, name, " failed, and is kept with its error")
	default:
		steps, err := project.Steps(&o.Manifest)
		if err != nil {
			return err
		}
		printSkipped(out, o.Received.Name, o.Skipped)
		a.reportSteps(name, steps)
		out.Labelf(terminal.Green, name, ": %s", summary(&o.Manifest))
	}
	for _, sent := range o.Exports {
		out.Printf("  exported to %s", sent)
		printRespelled(out, "  ", sent.Respelled)
	}
	return nil
}

func summary(m *extracts.Manifest) string {
	text := phrase.Count(m.Rows, "row") + ", " + phrase.Count(len(m.Columns), "column")
	if m.Days != nil && m.Days.Computed < m.Days.All {
		text += fmt.Sprintf(", worked out for %d of %s", m.Days.Computed, phrase.Count(m.Days.All, "day"))
	}
	if len(m.Tags) > 0 {
		text += ", tagged " + m.Tags.String()
	}
	return text
}

func showDate(date time.Time, zone *time.Location) string { return date.In(zone).Format(time.RFC3339) }
