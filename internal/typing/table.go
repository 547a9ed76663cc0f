package typing

import (
	"slices"
	"sync"

	"github.com/weft/weft/internal/engine"
)

// Table profiles every column of a table, on any number of cores at once.
type Table struct {
	mu sync.Mutex
	// Columns may be read once no batch is being added.
	Columns []Profile
}

// NewTable returns the profiles of a header's columns, each of its fixed type, or else of the one that typeOf declares.
func NewTable(header engine.Header, typeOf func(engine.Field) engine.Type) *Table {
	t := &Table{Columns: make([]Profile, len(header))}
	for c, field := range header {
		if t.Columns[c] = NewProfile(typeOf(field)); field.Fixed != "" {
			t.Columns[c] = fixedProfile(field.Fixed)
		}
	}
	return t
}

// Add adds a batch. It never fails, and has the signature that [engine.Rows.Map] takes.
func (t *Table) Add(b *engine.Batch) error {
	t.mu.Lock()
	own := slices.Clone(t.Columns)
	t.mu.Unlock()
	for c := range own {
		own[c].Add(b, c)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for c := range own {
		t.Columns[c].Merge(own[c])
	}
	return nil
}

// Types returns the type of each column.
func (t *Table) Types() []Type {
	types := make([]Type, len(t.Columns))
	for c := range types {
		types[c] = t.Columns[c].Type()
	}
	return types
}
