package spec

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/internal/phrase"
)

// JoinReport says what one join matched.
type JoinReport struct {
	How string `json:"how"`
	// With names the right side.
	With    string   `json:"with"`
	Keys    []string `json:"keys"`
	Left    JoinSide `json:"left"`
	Right   JoinSide `json:"right"`
	RowsOut int64    `json:"rows_out"`
	// LeftRepeated counts the left rows that became more than one row.
	LeftRepeated int64 `json:"left_repeated"`
	// Prorated names the columns that were split over repeated rows.
	Prorated []string `json:"prorated,omitempty"`

	// RightDeselected and RightRepeatsRemoved count the right rows that right_select and distinct_join removed.
	// They are neither matched nor unmatched.
	RightDeselected     int64 `json:"right_deselected,omitempty"`
	RightRepeatsRemoved int64 `json:"right_repeats_removed,omitempty"`
	// RightUnread counts the unmatched right rows in blocks that the strategy skipped.
	RightUnread int64 `json:"right_unread,omitempty"`

	Strategy string   `json:"strategy"`
	Why      string   `json:"why"`
	Spilled  bool     `json:"spilled,omitempty"`
	Notes    []string `json:"notes,omitempty"`
}

// JoinSide counts the rows of one side of a join. Rows with an empty key are among the others.
type JoinSide struct {
	Rows      int64 `json:"rows"`
	Matched   int64 `json:"matched"`
	Unmatched int64 `json:"unmatched"`
	EmptyKeys int64 `json:"empty_keys"`
	// Samples are the first few unmatched keys, each with one entry per key column.
	Samples [][]string `json:"unmatched_samples,omitempty"`
}

// UnmatchedKeys asks one join of a run for the key of each row that has no partner. That makes the join slower.
type UnmatchedKeys struct {
	// Step is the position of the step's report, and Join that of the join within it.
	Step, Join int
	// Left and Right get a key as it was compared, as a line of CSV that is valid only during the call. They are called
	// from several cores at once. A key with an empty cell is left out, unless such keys match.
	Left, Right func(key string)
}

// Lines returns the report as text.
func (r JoinReport) Lines() []string {
	title := fmt.Sprintf("%s join with %s", r.How, r.With)
	if len(r.Keys) > 0 {
		title += " on " + phrase.QuoteAll(r.Keys, "and")
	}
	left := r.Left.summary() + counted(r.LeftRepeated, "repeated") + r.Left.samples()
	right := r.Right.summary() + counted(r.RightDeselected, "left out by right_select") +
		counted(r.RightRepeatsRemoved, "removed by distinct_join") + counted(r.RightUnread, "not read") + r.Right.samples()
	lines := []string{fmt.Sprintf("%s: %s", title, phrase.Count(r.RowsOut, "row")), "  left:  " + left, "  right: " + right}
	switch {
	case len(r.Prorated) > 0:
		lines = append(lines, "  split pro rata: "+phrase.QuoteAll(r.Prorated, "and"))
	case r.LeftRepeated > 0:
		lines = append(lines, "  repeated rows inflate the left's totals; prorata splits them, distinct_join avoids them")
	}
	strategy := fmt.Sprintf("  strategy: %s (%s)", r.Strategy, r.Why)
	if r.Spilled {
		strategy += ", spilled to disk"
	}
	lines = append(lines, strategy)
	for _, note := range r.Notes {
		lines = append(lines, "  "+note)
	}
	return lines
}

func (s JoinSide) summary() string {
	return fmt.Sprintf("%s, %s matched, %s unmatched%s", phrase.Count(s.Rows, "row"), humanize.Comma(s.Matched),
		humanize.Comma(s.Unmatched), counted(s.EmptyKeys, "with an empty key"))
}

func (s JoinSide) samples() string {
	if len(s.Samples) == 0 {
		return ""
	}
	keys := make([]string, len(s.Samples))
	for i, parts := range s.Samples {
		keys[i] = phrase.QuoteKey(parts)
	}
	return "; unmatched keys include " + strings.Join(keys, ", ")
}

func counted(n int64, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(", %s %s", humanize.Comma(n), what)
}
