package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
)

// Report is what one step of a run did.
type Report struct {
	Script      string `json:"script"`
	Line        int    `json:"line"`
	Instruction string `json:"instruction"`
	// Call is set for a step in a definition, and names the script's own statement that led to it.
	Call string `json:"call,omitempty"`
	// Subtable is where the result went, if not to the extract.
	Subtable string          `json:"subtable,omitempty"`
	RowsIn   int64           `json:"rows_in"`
	RowsOut  int64           `json:"rows_out"`
	Extracts []extracts.Used `json:"extracts,omitempty"`
	Notes    []string        `json:"notes,omitempty"`
	Joins    []JoinReport    `json:"joins,omitempty"`
	Checks   []CheckReport   `json:"checks,omitempty"`
	// NoRows says that the instruction does not work on rows, so that the counts mean nothing.
	NoRows bool `json:"no_rows,omitempty"`
	// Unfinished says that the run stopped before the step had given all its rows.
	Unfinished bool `json:"unfinished,omitempty"`
}

// Abandon marks the step as unfinished, and drops the checks that have only passed so far.
func (r *Report) Abandon() {
	r.Unfinished = true
	r.Checks = slices.DeleteFunc(r.Checks, func(c CheckReport) bool { return c.Failed == 0 })
}

// Place returns the step's script, line and instruction.
func (r *Report) Place() string {
	title := fmt.Sprintf("%s:%d: %s", r.Script, r.Line, r.Instruction)
	if r.Subtable != "" {
		title += fmt.Sprintf(" into %q", r.Subtable)
	}
	if r.Call != "" {
		title += " (in " + r.Call + ")"
	}
	return title
}

// Title returns the step's place and row counts.
func (r *Report) Title() string {
	title := r.Place()
	if r.NoRows {
		return title
	}
	if r.Unfinished {
		return title + ": not finished"
	}
	return fmt.Sprintf("%s: %s in, %s out", title, phrase.Count(r.RowsIn, "row"), humanize.Comma(r.RowsOut))
}

// Lines returns what the step has to say beyond its title. Most steps have nothing.
func (r *Report) Lines() []string {
	var lines []string
	for _, used := range r.Extracts {
		line := "read " + used.Name
		if used.Why != "" {
			line += ": " + used.Why
		}
		lines = append(lines, line)
	}
	for i := range r.Joins {
		lines = append(lines, r.Joins[i].Lines()...)
	}
	for i := range r.Checks {
		lines = append(lines, r.Checks[i].Lines()...)
	}
	return append(lines, r.Notes...)
}

// Warnings returns a line for each check of the steps that has failed with the action "warn".
func Warnings(steps []*Report) []string {
	var warnings []string
	for _, step := range steps {
		for _, check := range step.Checks {
			if check.Action == WarnAction && check.Failed > 0 {
				warnings = append(warnings, fmt.Sprintf("%s:%d: failed in %s of %s rows: %s",
					step.Script, step.Line, humanize.Comma(check.Failed), humanize.Comma(check.Rows), check.Failure()))
			}
		}
	}
	return warnings
}

// String returns the title with the lines indented below it.
func (r *Report) String() string {
	return strings.Join(append([]string{r.Title()}, r.Lines()...), "\n  ")
}
