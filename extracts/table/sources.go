package table

import (
	"encoding/binary"
	"slices"
	"sync"
)

// sourceTable numbers the origins of a pile's rows. A held row may join cells of several files, so each distinct
// combination of the row's file and its cells' habits becomes one Source. Most piles have one.
type sourceTable struct {
	mu       sync.Mutex
	sources  []*Source
	numbers  map[string]uint32
	habitIDs map[*Habit]uint32
}

// marks returns the origin of each row of b in terms of the table.
func (t *sourceTable) marks(b *Batch) []mark {
	habits := MakeDirty[*Habit](b.Arena, len(b.Columns))
	var varying []int
	for c, column := range b.Columns {
		var sole bool
		if habits[c], sole = column.SoleHabit(); !sole {
			varying = append(varying, c)
		}
	}
	marks := MakeDirty[mark](b.Arena, b.Len)
	from := &b.anchor.block.origin
	var number, lastSource uint32
	for row := range marks {
		m := from.mark(b.anchor.row(row))
		changed := row == 0 || m.source != lastSource
		for _, c := range varying {
			if habit := b.Columns[c].Habit(row); habit != habits[c] {
				habits[c], changed = habit, true
			}
		}
		if changed {
			name := ""
			if len(from.sources) > 0 {
				name = from.sources[m.source].Name
			}
			number, lastSource = t.number(name, habits), m.source
		}
		marks[row] = mark{number, m.line}
	}
	return marks
}

func (t *sourceTable) number(name string, habits []*Habit) uint32 {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.numbers == nil {
		t.numbers, t.habitIDs = map[string]uint32{}, map[*Habit]uint32{}
	}
	key := make([]byte, 0, 256)
	for _, habit := range habits {
		id, ok := t.habitIDs[habit]
		if !ok {
			id = uint32(len(t.habitIDs))
			t.habitIDs[habit] = id
		}
		key = binary.LittleEndian.AppendUint32(key, id)
	}
	key = append(key, name...)
	number, ok := t.numbers[string(key)]
	if !ok {
		number = uint32(len(t.sources))
		t.numbers[string(key)] = number
		t.sources = append(t.sources, &Source{name, slices.Clone(habits)})
	}
	return number
}

// snapshot returns the sources so far, while others may be added.
func (t *sourceTable) snapshot() []*Source {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sources
}
