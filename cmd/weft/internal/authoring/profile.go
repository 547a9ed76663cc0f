package authoring

import (
	"time"

	"github.com/weft/weft/internal/engine"
)

// Distinct values are counted exactly up to maxExact in a column, and up to allExact in all columns together.
const maxExact, allExact, minExact = 50_000, 1_000_000, 16

// Profile describes a table.
type Profile struct {
	Rows    int64           `json:"rows"`
	Columns []ColumnProfile `json:"columns"`
}

// ColumnProfile describes a column.
type ColumnProfile struct {
	Name string `json:"name"`
	// Kind is what most filled cells look like: date, integer, number, identifier, boolean, text, or else empty.
	Kind string `json:"kind"`
	// Empty counts dashes and spaces alone too.
	Empty int64 `json:"empty"`
	// Distinct is the number of different filled cells, or an estimate of it.
	Distinct  int64  `json:"distinct"`
	Estimated bool   `json:"estimated,omitempty"`
	Min       string `json:"min"`
	Max       string `json:"max"`
	// Mismatches is how many filled cells are not of the kind, and Mismatch is one of them.
	Mismatches int64  `json:"misfits,omitempty"`
	Mismatch   string `json:"misfit,omitempty"`
	// Ambiguity says why some cells cannot be read without a setting.
	Ambiguity string `json:"doubt,omitempty"`
}

// ProfileOf reads all rows, in memory that does not depend on their number.
func ProfileOf(run *engine.Run, in engine.Rows, zone *time.Location) (*Profile, error) {
	keep := max(min(allExact/max(len(in.Header), 1), maxExact), minExact)
	stats := make([]columnStats, len(in.Header))
	for i := range stats {
		stats[i].distinct, stats[i].zone = newDistinctCounter(keep), zone
	}
	profile := &Profile{Columns: make([]ColumnProfile, len(in.Header))}
	err := in.Each(run, func(b *engine.Batch) error {
		for i := range stats {
			// Each core starts at another column, so that they seldom wait for each other.
			c := (i + b.Worker()*len(stats)/run.Workers) % len(stats)
			stats[c].add(b, c)
		}
		return nil
	})
	for i := range stats {
		profile.Rows, profile.Columns[i] = stats[i].rows, stats[i].profile(in.Header[i].Name)
	}
	return profile, err
}
