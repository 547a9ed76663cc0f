package engine

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/weft/weft/internal/scalar"
)

// SourceTable numbers the origins of rows that are held. A held row may join cells of several files, so each distinct
// combination of the row's file and its cells' notations becomes one Source. Most tables have one.
type SourceTable struct {
	mu          sync.Mutex
	sources     []*Source
	numbers     map[string]uint32
	notationIDs map[*scalar.Notation]uint32
}

// Marks returns the origin of each row of b in terms of the table.
func (t *SourceTable) Marks(b *Batch) []Mark {
	notations := MakeDirty[*scalar.Notation](b.Arena, len(b.Columns))
	var varying []int
	for c, column := range b.Columns {
		var sole bool
		if notations[c], sole = column.SoleNotation(); !sole {
			varying = append(varying, c)
		}
	}
	marks := MakeDirty[Mark](b.Arena, b.Len)
	from := &b.anchor.grid.origin
	if from.marks == nil && from.first > 0 && varying == nil {
		// Rows that come straight from a file differ only in their lines.
		number := t.number(from.sources[0].Name, notations)
		for row := range marks {
			marks[row] = Mark{number, lineMark(from.first + int64(b.anchor.row(row)))}
		}
		return marks
	}
	var number, lastSource uint32
	for row := range marks {
		m := from.mark(b.anchor.row(row))
		changed := row == 0 || m.Source != lastSource
		for _, c := range varying {
			if notation := b.Columns[c].Notation(row); notation != notations[c] {
				notations[c], changed = notation, true
			}
		}
		if changed {
			name := ""
			if len(from.sources) > 0 {
				name = from.sources[m.Source].Name
			}
			number, lastSource = t.number(name, notations), m.Source
		}
		marks[row] = Mark{number, m.Line}
	}
	return marks
}

func (t *SourceTable) number(name string, notations []*scalar.Notation) uint32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.numbers == nil {
		t.numbers, t.notationIDs = map[string]uint32{}, map[*scalar.Notation]uint32{}
	}
	key := make([]byte, 0, 256)
	for _, notation := range notations {
		id, ok := t.notationIDs[notation]
		if !ok {
			id = uint32(len(t.notationIDs))
			t.notationIDs[notation] = id
		}
		key = binary.LittleEndian.AppendUint32(key, id)
	}
	key = append(key, name...)
	number, ok := t.numbers[string(key)]
	if !ok {
		number = uint32(len(t.sources))
		t.numbers[string(key)] = number
		t.sources = append(t.sources, &Source{name, slices.Clone(notations)})
	}
	return number
}

// Sources returns the sources so far, while others may be added.
func (t *SourceTable) Sources() []*Source {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sources
}
