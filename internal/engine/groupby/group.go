// Package groupby runs steps that keep something for each key, such as aggregate and distinct, within the budget.
package groupby

import (
	"errors"
	"hash/maphash"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/engine/spill"
)

// Step keeps something for each key: a total, or just that it has seen the key. It is written as
// if every key fitted in memory.
//
// When the budget runs out, the step goes on with the keys that it has, and rows with other keys overflow into a
// buffer. That is then split by the hash of the key, and the step runs afresh on each part, which may overflow in its turn.
// Each result carries the position of the row that it stands for, and those that come out of order are sorted by it.
// For a step that uses [Groups.Summarize], that also puts right an input that comes with [engine.Batch.Positions].
type Step struct {
	// Keys are the columns to group by. Without any, all rows are one group, which exists even if there are none.
	Keys []int
	// Header describes the results.
	Header engine.Header
	// GroupBytes is about how much the step keeps per group. See also [Groups.Charge].
	GroupBytes int
	// Check, if set, returns the error that Run would find in the rows. It is called before they overflow, so that
	// the same error is reported under any budget.
	Check func(*engine.Batch) error
	// Rereads lets [Groups.Hold] keep nothing if the input is repeatable and all groups fit in memory. The rows then
	// come back without positions.
	Rereads bool
	// Run reads the rows with [Groups.Each], [Groups.Map] or [Groups.Twice], and emits the results.
	Run func(*Groups) error
}

// Apply returns the results of a step on some rows. Keys are equal if their cells are the same text.
func Apply(s engine.Rows, step Step) engine.Rows {
	return s.Pipe(step.Header, func(run *engine.Run, visit engine.Visit) error {
		job := &groupJob{Step: step, run: run, header: s.Header, visit: visit}
		if step.Rereads && s.Repeatable {
			job.again = s.Each
		}
		job.late = orderby.NewSorter(run, step.Header)
		defer job.late.Free()
		job.lateFrom.Store(math.MaxUint64)
		orderer := run.NewOrderer()
		input := s.Map(s.Header, func(b *engine.Batch) error {
			if b.Positions == nil {
				b.Positions = orderer.Orders(b)
			} else {
				job.lateFrom.Store(0)
			}
			return nil
		})
		err := job.pass(input)
		if errors.Is(err, errMustHold) {
			job.again = nil
			err = job.pass(input)
		}
		if err != nil {
			return err
		}
		return job.late.Each(func(b *engine.Batch, _ []*spill.Record) error { return visit(b) })
	})
}

// errMustHold ends a pass that has kept no rows, and has emitted none, when its groups turn out not to fit.
var errMustHold = errors.New("the groups do not fit in memory")

// groupJob is what the passes of one grouping share.
type groupJob struct {
	Step
	run    *engine.Run
	header engine.Header // of the input
	visit  engine.Visit
	again  engine.Each // reads the input, if that is done in place of holding it

	// Results from position lateFrom on may be out of order, because rows may have overflowed. They wait in late.
	// It is 0 if the input is out of order.
	lateFrom atomic.Uint64
	late     *orderby.Sorter
}

// The words of a held row.
const (
	positionWord = 0
	hashWord     = 1 // of a row that overflowed
	groupWord    = 1 // of a row that is read twice
)

// pass runs the step on some rows, which have positions, and then on those that overflowed.
func (j *groupJob) pass(rows engine.Rows) error {
	overflow := spill.NewBuffer(j.run, j.header)
	overflow.Overhead = j.bytesPerGroup()
	defer overflow.Free()
	if err := j.runStep(rows, overflow); err != nil || overflow.Len() == 0 {
		return err
	}
	overflow.Seal()
	if overflow.Bytes() <= j.run.PartBytes() {
		return j.passOver(overflow)
	}
	n := overflow.Parts()
	parts, err := overflow.Split(n, func(r *spill.Record) int { return int(uint32(*r.Word(hashWord)) % uint32(n)) })
	defer spill.FreeAll(parts)
	for i := 0; i < n && err == nil; i++ {
		err = j.passOver(parts[i])
	}
	return err
}

func (j *groupJob) passOver(buf *spill.Buffer) error {
	if buf.Len() == 0 {
		return nil
	}
	return j.pass(buf.Positioned(positionWord).Then(func() error { buf.Free(); return nil }))
}

func (j *groupJob) runStep(rows engine.Rows, overflow *spill.Buffer) error {
	g := &Groups{job: j, rows: rows, overflow: overflow, seed: maphash.MakeSeed()}
	defer func() { j.run.Release(g.reserved) }()
	if len(j.Keys) == 0 {
		g.index.keys.Append("")
		g.firsts.Extend(1)
	}
	return j.Run(g)
}

func (j *groupJob) bytesPerGroup() int { return j.GroupBytes + int(unsafe.Sizeof(firstRow{})) }

// emit passes on results, which have the positions of the input rows that they stand for.
func (j *groupJob) emit(b *engine.Batch) error {
	if b.Len == 0 {
		return nil
	}
	positions := b.Positions
	if b.Positions = nil; positions[0] < j.lateFrom.Load() {
		return j.visit(b)
	}
	return j.late.Add(b, orderby.PositionKeys(b.Arena, positions))
}
