package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
)

const defaultShownRows = 10

func (a *app) showCommand() *cobra.Command {
	var rows int
	cmd := &cobra.Command{
		Use:               "show STREAM[@N]",
		Short:             "Show an extract's first rows, reports and lineage",
		Long:              "Show an extract, by default the newest even if it failed. STREAM@N.R is revision R.",
		Args:              arguments(1, 1),
		ValidArgsFunction: a.completeExtract,
		RunE:              a.inProject(func(args []string) error { return a.show(args[0], rows) }),
	}
	cmd.Flags().IntVar(&rows, "rows", defaultShownRows, "show this `NUMBER` of rows")
	return cmd
}

// shownExtract is what `weft show --json` writes.
type shownExtract struct {
	extracts.Manifest
	Folder string `json:"folder"`
	// WentInto has the extracts that read this revision, and Readers the revisions of them that did.
	WentInto []string `json:"went_into,omitempty"`
	Readers  []string `json:"went_into_revisions,omitempty"`
	// Unsearched says which damaged streams or extracts may hide further readers.
	Unsearched string     `json:"unsearched,omitempty"`
	FirstRows  [][]string `json:"first_rows,omitempty"`
}

func (a *app) show(address string, rows int) error {
	x, err := a.project.Attempt(address)
	if err != nil {
		return err
	}
	shown := shownExtract{Manifest: x.Manifest, Folder: x.Folder()}
	if x.Status == extracts.Completed {
		if shown.FirstRows, err = x.Page(a.ctx, 0, rows); err != nil {
			return err
		}
	}
	if a.project.Streams[x.KnownAs()] != nil {
		shown.findReaders(x)
	}
	if a.json {
		return a.printJSON(shown)
	}
	a.stdout.Styledf(terminal.Bold, "%s", x.Name)
	shown.printFacts(a.stdout, a.project.Zone)
	if x.Status != extracts.Completed {
		a.stdout.Printf("\n%s", x.Error)
		return nil
	}
	return shown.printBody(a.stdout)
}

func (s *shownExtract) findReaders(x *extracts.Extract) {
	readers, err := x.Readers()
	for _, r := range readers {
		s.WentInto, s.Readers = append(s.WentInto, r.String()), append(s.Readers, r.Address())
	}
	if s.WentInto = slices.Compact(s.WentInto); err != nil {
		s.Unsearched = err.Error()
	}
}

func (s *shownExtract) printFacts(out *terminal.Output, zone *time.Location) {
	fact := func(label string, values ...string) {
		if text := strings.Join(values, ", "); text != "" {
			out.Labelf(terminal.Dim, fmt.Sprintf("  %-12s", label), "%s", terminal.Escape(text))
		}
	}
	fact("status", string(s.Status))
	fact("date", showDate(s.Date, zone), s.Kind())
	fact("revision", fmt.Sprint(s.Revision), "made "+showDate(s.Made, zone))
	fact("tags", s.Tags...)
	if file := s.Received; file.Kept != "" {
		fact("file", file.Name, humanize.Bytes(uint64(file.Bytes)))
	}
	if s.Status == extracts.Completed {
		fact("data", phrase.Count(s.Rows, "row"), phrase.Count(len(s.Columns), "column"), humanize.Bytes(uint64(s.Data.Bytes)))
	}
	var scripts, params []string
	for _, script := range s.Recipe.Scripts {
		scripts = append(scripts, script.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Recipe.Params)) {
		params = append(params, name+"="+s.Recipe.Params[name])
	}
	fact("scripts", scripts...)
	fact("params", params...)
	fact("built from", s.inputs()...)
	fact("went into", s.Readers...)
	fact("unsearched", strings.Split(s.Unsearched, "\n")...)
	fact("folder", s.Folder)
}

func (s *shownExtract) inputs() []string {
	var all []string
	for _, input := range s.Inputs {
		for _, used := range input.Extracts {
			text := fmt.Sprintf("%s (revision %d)", used.Name, used.Revision)
			if input.Span != nil && input.Span.Count > 1 {
				text += " and " + phrase.Count(input.Span.Count-1, "earlier extract")
			}
			if !slices.Contains(all, text) {
				all = append(all, text)
			}
		}
	}
	return all
}

func (s *shownExtract) printBody(out *terminal.Output) error {
	steps, err := project.Steps(&s.Manifest)
	if err != nil {
		return err
	}
	if len(steps)+len(s.Skipped) > 0 {
		out.Printf("")
	}
	printSkipped(out, s.Received.Name, s.Skipped)
	printSteps(out, steps)
	out.Printf("")
	out.Table(s.Header().Names(), s.FirstRows)
	if rest := s.Rows - int64(len(s.FirstRows)); rest > 0 {
		out.Styledf(terminal.Dim, "and %s", phrase.Count(rest, "more row"))
	}
	return nil
}
