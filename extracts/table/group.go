package table

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"sync/atomic"
	"unsafe"
)

// Grouping is a step that keeps something for each key: a total, or just that it has seen the key. It is written as
// if every key fitted in memory.
//
// When the budget runs out, the step goes on with the keys that it has, and rows with other keys are piled up. The
// pile is then split by the hash of the key, and the step runs afresh on each part, which may overflow in its turn.
// Each result carries the position of the row that it stands for, and those that come out of order are sorted by it.
type Grouping struct {
	// Keys are the columns to group by. Without any, all rows are one group, which exists even if there are none.
	Keys []int
	// Header describes the results.
	Header Header
	// GroupBytes is about how much the step keeps per group. See also [Groups.Charge].
	GroupBytes int
	// Check, if set, returns the error that Run would find in the rows. It is called before they are put off, so that
	// the same error is reported under any budget.
	Check func(*Batch) error
	// Run reads the rows with [Groups.Each], [Groups.Map] or [Groups.Twice], and emits the results.
	Run func(*Groups) error
}

// Group returns the results of a grouping. Keys are equal if their cells are the same text.
func (s Stream) Group(grouping Grouping) Stream {
	return s.Pipe(grouping.Header, func(run *Run, visit Visit) error {
		job := &groupJob{Grouping: grouping, run: run, header: s.Header, visit: visit}
		job.late = run.NewSorter(grouping.Header)
		defer job.late.Free()
		job.lateFrom.Store(math.MaxUint64)
		err := job.pass(func(take takeRows) error { return eachWithPositions(run, s, take) })
		if err != nil {
			return err
		}
		return job.late.Each(func(b *Batch, _ []*Record) error { return visit(b) })
	})
}

// BlankExcept empties all columns but these, so that a step which holds rows does not hold cells that it never reads.
func (s Stream) BlankExcept(columns []int) Stream {
	return s.Map(s.Header, func(b *Batch) error {
		blanked := b.EmptyColumns(len(b.Columns))
		for _, c := range columns {
			blanked[c] = b.Columns[c]
		}
		b.Columns = blanked
		return nil
	})
}

// groupJob is what the passes of one grouping share.
type groupJob struct {
	Grouping
	run    *Run
	header Header // of the input
	visit  Visit

	lateFrom atomic.Uint64 // the position of the first batch that may have had rows put off
	late     *Sorter       // the results from there on
}

// takeRows receives rows with their positions in the input.
type takeRows func(b *Batch, positions []uint64) error

// eachWithPositions numbers rows without waiting for those before them: by ticket, and then within the ticket.
func eachWithPositions(run *Run, s Stream, take takeRows) error {
	next := make([]uint64, run.Workers)
	return s.Each(run, func(b *Batch) error {
		positions, first := MakeDirty[uint64](b.Arena, b.Len), max(next[b.Worker()], b.Ticket()<<32)
		for i := range positions {
			positions[i] = first + uint64(i)
		}
		next[b.Worker()] = first + uint64(b.Len)
		return take(b, positions)
	})
}

// The words of a held row.
const (
	positionWord = 0
	hashWord     = 1 // of a row that was put off
	groupWord    = 1 // of a row that is read twice
)

// pass runs the step on some rows, and then on those that it had to put off.
func (j *groupJob) pass(rows func(takeRows) error) error {
	putOff := j.run.NewPile(j.header)
	putOff.Overhead = j.bytesPerGroup()
	defer putOff.Free()
	if err := j.runStep(rows, putOff); err != nil || putOff.Len() == 0 {
		return err
	}
	if err := putOff.Seal(); err != nil {
		return err
	}
	if putOff.Bytes() <= j.run.PartBytes() {
		return j.passOver(putOff)
	}
	n := putOff.Parts()
	parts, err := putOff.Split(n, func(r *Record) int { return int(uint32(*r.Word(hashWord)) % uint32(n)) })
	defer freeAll(parts)
	for i := 0; i < n && err == nil; i++ {
		err = j.passOver(parts[i])
	}
	return err
}

func (j *groupJob) passOver(p *Pile) error {
	if p.Len() == 0 {
		return nil
	}
	return j.pass(func(take takeRows) error {
		defer p.Free()
		return p.Each(func(b *Batch, records []*Record) error {
			return take(b, recordWords[uint64](b.Arena, records, positionWord))
		})
	})
}

func recordWords[T int32 | uint64](a *Arena, records []*Record, word int) []T {
	words := MakeDirty[T](a, len(records))
	for i, r := range records {
		words[i] = T(*r.Word(word))
	}
	return words
}

func (j *groupJob) runStep(rows func(takeRows) error, putOff *Pile) error {
	g := &Groups{job: j, rows: rows, putOff: putOff, seed: maphash.MakeSeed()}
	defer func() { j.run.Release(g.reserved) }()
	if len(j.Keys) == 0 {
		g.table.keys.Append("")
		g.firsts.Extend(1)
	}
	return j.Run(g)
}

func (j *groupJob) bytesPerGroup() int { return j.GroupBytes + int(unsafe.Sizeof(firstRow{})) }

// emit passes on results, which stand for the input rows at these rising positions.
func (j *groupJob) emit(b *Batch, positions []uint64) error {
	if b.Len == 0 {
		return nil
	}
	if positions[0] < j.lateFrom.Load() {
		return j.visit(b)
	}
	keys, bytes := MakeDirty[string](b.Arena, b.Len), b.Arena.Bytes(8*b.Len)
	for i, position := range positions {
		binary.BigEndian.PutUint64(bytes[8*i:], position)
		keys[i] = View(bytes[8*i : 8*i+8])
	}
	return j.late.Add(b, keys)
}
