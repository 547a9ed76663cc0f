// Package diff compares two tables of any size, within a run's memory budget.
//
// Each row becomes one text: its key, and then its cells in the columns that both tables have. All of these are sorted
// together, so equal rows are neighbours and cancel out, and the rows that are left of one key are neighbours too. The
// order of the rows therefore does not count, and a row that is there twice counts twice.
package diff

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/totals"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/format"
)

// Options say how to compare.
type Options struct {
	// Keys are the columns that identify a row. Without any, a row is only ever added or removed.
	Keys []string
	// Samples is how many rows of each kind to keep.
	Samples int
}

// Report is how two tables differ. Cells are compared as weft would write them.
type Report struct {
	// Columns are those that both have, in which rows are compared.
	Columns        []string `json:"columns"`
	AddedColumns   []string `json:"added_columns,omitempty"`
	RemovedColumns []string `json:"removed_columns,omitempty"`

	RowsBefore int64 `json:"rows_before"`
	RowsAfter  int64 `json:"rows_after"`
	Added      int64 `json:"added"`
	Removed    int64 `json:"removed"`
	Changed    int64 `json:"changed"`

	Totals  []Total  `json:"totals,omitempty"`
	Samples []Sample `json:"samples,omitempty"`
}

// Sample is a row in [Report.Columns]. One that was added has nothing before, and one that was removed nothing after.
type Sample struct {
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
}

// Same reports whether the tables have the same columns and rows, in whatever order.
func (r *Report) Same() bool {
	return len(r.AddedColumns)+len(r.RemovedColumns) == 0 && r.Added+r.Removed+r.Changed == 0
}

// KeyError says that a key is not a column of both tables.
type KeyError struct{ Err error }

func (e *KeyError) Error() string { return fmt.Sprintf("a key must be in both tables: %v", e.Err) }

// Compare reads each table once.
func Compare(run *engine.Run, before, after engine.Rows, o Options) (*Report, error) {
	r := &Report{Columns: []string{}}
	var shared [2][]int
	for i, field := range before.Header {
		if j := after.Header.Exact(field.Name); j >= 0 {
			r.Columns, shared[0], shared[1] = append(r.Columns, field.Name), append(shared[0], i), append(shared[1], j)
		} else {
			r.RemovedColumns = append(r.RemovedColumns, field.Name)
		}
	}
	r.AddedColumns = slices.DeleteFunc(after.Header.Names(), func(name string) bool { return before.Header.Exact(name) >= 0 })
	var keys []int
	for _, name := range o.Keys {
		key, err := engine.NewHeader(r.Columns...).Find(name)
		if err != nil {
			return nil, &KeyError{err}
		}
		keys = append(keys, key)
	}

	sorter := orderby.NewSorter(run, engine.NewHeader("side"))
	defer sorter.Free()
	var sums [2]*totals.Sums
	for side, rows := range []engine.Rows{before, after} {
		sums[side] = totals.New(rows.Header)
		err := format.Respell(rows).Rows().Each(run, func(b *engine.Batch) error {
			sums[side].Add(b)
			b.Pick(shared[side])
			texts := sortTexts(b, keys)
			b.Columns = []engine.Column{b.ConstantColumn(sides[side])}
			return sorter.Add(b, texts)
		})
		if err != nil {
			return nil, err
		}
	}
	r.RowsBefore, r.RowsAfter = sums[0].Rows(), sums[1].Rows()
	r.Totals = compareTotals([2]engine.Header{before.Header, after.Header}, sums, o.Keys)

	m, turn := matcher{report: r, keyed: len(keys) > 0, samples: o.Samples, sampled: map[[2]bool]int{}}, new(engine.Turn)
	err := sorter.Each(func(b *engine.Batch, records []*spill.Record) error {
		marks := b.Texts(0)
		return turn.Do(b, func() error {
			for i, record := range records {
				m.add(record.Key(), marks[i] == sides[1])
			}
			return nil
		})
	})
	m.endRow()
	m.endKey()
	return r, err
}

var sides = [2]string{"before", "after"}

const lengthBytes = 4

// sortTexts returns for each row the length of its key, its key and its cells.
func sortTexts(b *engine.Batch, keys []int) []string {
	encoded := func(columns []int) []string {
		if len(columns) == 0 {
			return engine.Make[string](b.Arena, b.Len)
		}
		return b.Encoded(columns...)
	}
	key, cells := encoded(keys), encoded(engine.Positions(len(b.Columns)))
	texts, builder := engine.Make[string](b.Arena, b.Len), b.Arena.Builder()
	for row := range texts {
		builder.Bytes = binary.BigEndian.AppendUint32(builder.Bytes, uint32(len(key[row])))
		builder.Bytes = append(append(builder.Bytes, key[row]...), cells[row]...)
		texts[row] = builder.Done()
	}
	return texts
}

func splitText(text string) (key, cells string) {
	end := lengthBytes + int(binary.BigEndian.Uint32([]byte(text[:lengthBytes])))
	return text[:end], text[end:]
}

// matcher goes through the sorted rows.
type matcher struct {
	report  *Report
	keyed   bool
	samples int
	sampled map[[2]bool]int

	text    []byte // of the run of equal rows
	balance int64  // how many more of them there are after than before

	key   string
	left  [2]int64  // the key's rows that have no equal, before and after
	first [2]string // the cells of the first of these
}

func (m *matcher) add(text string, isAfter bool) {
	if text != string(m.text) {
		m.endRow()
		m.text = append(m.text[:0], text...)
	}
	if isAfter {
		m.balance++
	} else {
		m.balance--
	}
}

func (m *matcher) endRow() {
	if m.balance == 0 {
		return
	}
	key, cells := splitText(string(m.text))
	if key != m.key || !m.keyed {
		m.endKey()
		m.key = key
	}
	side, count := 0, -m.balance
	if m.balance > 0 {
		side, count = 1, m.balance
	}
	if m.left[side] == 0 {
		m.first[side] = cells
	}
	m.left[side], m.balance = m.left[side]+count, 0
}

func (m *matcher) endKey() {
	r, changed := m.report, min(m.left[0], m.left[1])
	r.Changed, r.Removed, r.Added = r.Changed+changed, r.Removed+m.left[0]-changed, r.Added+m.left[1]-changed
	kind := [2]bool{m.left[0] > 0, m.left[1] > 0}
	if m.left = [2]int64{}; kind == [2]bool{} || m.sampled[kind] >= m.samples || len(r.Columns) == 0 {
		return
	}
	m.sampled[kind]++
	var sample Sample
	if kind[0] {
		sample.Before = engine.DecodeLine(m.first[0])
	}
	if kind[1] {
		sample.After = engine.DecodeLine(m.first[1])
	}
	r.Samples = append(r.Samples, sample)
}
