package summary

import (
	"math"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/mem"
)

// rowResults takes some cells for each row of a table, in any order, and gives them back in the order of the rows.
//
// If the budget allows, each row has a slot of a fixed size, and its cells go straight there. The rows that have no
// slot, or do not fit in theirs, are sorted by their numbers.
type rowResults struct {
	run     *engine.Run
	width   int
	sources engine.SourceTable

	slots  []byte
	others *orderby.Sorter
	sorted *orderby.Sorted

	turn                engine.Turn // guards what follows
	rowsRead, otherRead int
}

// A slot has the size of the row's encoded cells plus one, or 0 if it is not used; then their source; then the cells.
const (
	slotSizeAt = iota
	slotSourceAt
	slotCellsAt

	slotBytesPerCell = 16
	sourceWord       = 0
)

func newRowResults(run *engine.Run, rows, width int) *rowResults {
	r := &rowResults{run: run, width: width, others: orderby.NewSorter(run, make(engine.Header, width))}
	if size := rows * r.slotSize(); run.Reserve(int64(size)) {
		r.slots = mem.MakeLarge[byte](size)
	}
	return r
}

func (r *rowResults) free() {
	r.others.Free()
	r.run.Release(int64(len(r.slots)))
	mem.Discard(r.slots)
}

func (r *rowResults) slotSize() int { return min(r.width*slotBytesPerCell, math.MaxUint8) }

// slot returns nil if the budget had no room for slots.
func (r *rowResults) slot(number int) []byte {
	if r.slots == nil {
		return nil
	}
	return r.slots[number*r.slotSize():][:r.slotSize()]
}

// add takes the cells of the rows with these numbers, on any core.
func (r *rowResults) add(b *engine.Batch, numbers []int) error {
	if r.slots != nil {
		starts := engine.MakeDirty[*byte](b.Arena, b.Len)
		for row, number := range numbers {
			starts[row] = &r.slot(number)[0]
		}
		mem.Prefetch(starts, r.slotSize())
	}
	segments, marks := b.Segments(), r.sources.Marks(b)
	left := engine.MakeDirty[int32](b.Arena, b.Len)[:0]
	for row, number := range numbers {
		slot, size := r.slot(number), segments.RowSize(row)+len(segments)
		if slotCellsAt+size > len(slot) || marks[row].Source > math.MaxUint8 {
			left = append(left, int32(row))
			continue
		}
		slot[slotSizeAt], slot[slotSourceAt] = byte(size), byte(marks[row].Source)
		segments.Put(slot[slotCellsAt:], row)
	}
	positions, sources := engine.MakeDirty[uint64](b.Arena, len(left)), engine.MakeDirty[uint64](b.Arena, len(left))
	for i, row := range left {
		positions[i], sources[i] = uint64(numbers[row]), uint64(marks[row].Source)
	}
	return r.others.Add(b.Take(left), orderby.PositionKeys(b.Arena, positions), sources)
}

// seal comes between the last add and the first next.
func (r *rowResults) seal() (err error) {
	r.sorted, err = r.others.Sorted()
	return err
}

// next returns the cells for the next batch of the table.
func (r *rowResults) next(b *engine.Batch) ([]engine.Column, error) {
	lines, marks := engine.MakeDirty[string](b.Arena, b.Len), engine.MakeDirty[engine.Mark](b.Arena, b.Len)
	left := engine.MakeDirty[int32](b.Arena, b.Len)[:0]
	var firstOther int
	err := r.turn.Do(b, func() error {
		for row := range lines {
			if slot := r.slot(r.rowsRead + row); slot == nil || slot[slotSizeAt] == 0 {
				left = append(left, int32(row))
			} else {
				lines[row] = mem.View(slot[slotCellsAt:][:slot[slotSizeAt]-1])
				marks[row] = engine.Mark{Source: uint32(slot[slotSourceAt])}
			}
		}
		firstOther, r.otherRead, r.rowsRead = r.otherRead, r.otherRead+len(left), r.rowsRead+b.Len
		return nil
	})
	if err != nil {
		return nil, err
	}
	records, err := r.sorted.Range(b.Arena, firstOther, firstOther+len(left))
	for i, record := range records {
		lines[left[i]], marks[left[i]] = record.Line(), engine.Mark{Source: uint32(*record.Word(sourceWord))}
	}
	return engine.HeldBatch(b.Arena, lines, r.width, r.sources.Sources(), engine.Marks(marks)).Columns, err
}
