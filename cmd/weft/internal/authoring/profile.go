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
	// Misfits is how many filled cells are not of the kind, and Misfit is one of them.
	Misfits int64  `json:"misfits,omitempty"`
	Misfit  string `json:"misfit,omitempty"`
	// Doubt says why some cells cannot be read without a setting.
	Doubt string `json:"doubt,omitempty"`
}

// ProfileOf reads all rows, in memory that does not depend on their number.
func ProfileOf(run *engine.Run, in engine.Rows, zone *time.Location) (*Profile, error) {
	keep := max(min(allExact/max(len(in.Header), 1), maxExact), minExact)
	tallies := make([]tally, len(in.Header))
	for i := range tallies {
		tallies[i].distinct, tallies[i].zone = newDistinctCounter(keep), zone
	}
	profile := &Profile{Columns: make([]ColumnProfile, len(in.Header))}
	err := in.Each(run, func(b *engine.Batch) error {
		for i := range tallies {
			// Each core starts at another column, so that they seldom wait for each other.
			c := (i + b.Worker()*len(tallies)/run.Workers) % len(tallies)
			tallies[c].add(b, c)
		}
		return nil
	})
	for i := range tallies {
		profile.Rows, profile.Columns[i] = tallies[i].rows, tallies[i].profile(in.Header[i].Name)
	}
	return profile, err
}
