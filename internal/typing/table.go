package typing

import (
	"sync"

	"github.com/weft/weft/internal/engine"
)

// Table profiles every column of a table, on any number of cores at once.
type Table struct {
	locks []sync.Mutex // one for each column
	// Columns may be read once no batch is being added.
	Columns []Profile
}

// NewTable returns the profiles of a header's columns, each of its fixed type, or else of the one that typeOf declares.
func NewTable(header engine.Header, typeOf func(engine.Field) engine.Type) *Table {
	t := &Table{locks: make([]sync.Mutex, len(header)), Columns: make([]Profile, len(header))}
	for c, field := range header {
		if t.Columns[c] = NewProfile(typeOf(field)); field.Fixed != "" {
			t.Columns[c] = fixedProfile(field.Fixed)
		}
	}
	return t
}

// Add adds a batch. It never fails, and has the signature that [engine.Rows.Map] takes.
func (t *Table) Add(b *engine.Batch) error {
	for c := range t.Columns {
		t.Update(c, func(p *Profile) { p.Add(b, c) })
	}
	return nil
}

// Update has add work on a copy of a column's profile, so that no other core waits for it, and merges the result.
func (t *Table) Update(column int, add func(*Profile)) {
	t.locks[column].Lock()
	own := t.Columns[column]
	t.locks[column].Unlock()
	add(&own)
	t.locks[column].Lock()
	defer t.locks[column].Unlock()
	t.Columns[column].Merge(own)
}

// Types returns the type of each column.
func (t *Table) Types() []Type {
	types := make([]Type, len(t.Columns))
	for c := range types {
		types[c] = t.Columns[c].Type()
	}
	return types
}
