package join

import (
	"cmp"

	"github.com/weft/weft/instructions/internal/join/interval"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/matching"
)

// execution is one run of a plan.
type execution struct {
	*plan
	run *engine.Run
	// header is the plan's, and then the right row's order if right columns are still to be split.
	header engine.Header
	// held are the positions in brought of the columns that are wanted. The others stay empty.
	held []int
	// usedLeft and usedRight are the columns of each side that the result needs.
	usedLeft, usedRight []int
	// anyOrder says that the result may come out of order, and stream is set if it does.
	anyOrder bool
	stream   *rightStream
	// inParts says that the result is made one part of the keys at a time.
	inParts bool
	// waiting has the right sides of the plan's joins that wait for left rows.
	waiting *[]*spill.Buffer

	tally   *tally
	matcher *matching.Matcher
	bounds  *interval.Reader
}

func (x *execution) join(left, right engine.Rows, visit engine.Visit) error {
	// A left side that is read more than once is held. Otherwise it streams.
	held, free := spill.Repeatable(left)
	defer free()
	narrowed, err := x.narrow(held, right, visit)
	if err != nil {
		return err
	}
	if narrowed.readLeft {
		left = held
	}
	if x.RightPresorted {
		narrowed.rows = x.checkSorted(narrowed.rows)
	}
	if x.stream != nil {
		held, narrowed.rows = positioned(held, rightRowBits), positioned(narrowed.rows, 0)
		left = held
	}
	buffer, err := x.holdRight(narrowed)
	if x.stream != nil {
		x.stream.left.buffer.Free()
	}
	if err != nil {
		return err
	}
	x.tally.total.RightUnread = max(narrowed.allRows-x.tally.sum().Right.Rows, 0)
	x.tally.total.Right.Rows += x.tally.total.RightUnread
	defer buffer.Free()
	err = x.joinInStage(left, held, buffer, visit)
	if err == nil && x.stream != nil {
		err = x.stream.failure.Value()
	}
	if err == nil {
		err = cmp.Or(x.bounds.Check(), x.checkFinalSize())
	}
	if err == nil {
		x.report.Joins = append(x.report.Joins, x.tally.report(x.plan, narrowed))
	}
	return err
}

func (x *execution) joinInMemory(left, held engine.Rows, buffer *spill.Buffer, visit engine.Visit) error {
	right, err := x.index(buffer)
	if err != nil {
		return err
	}
	if right.intervals == nil { // those would stay in memory, and no longer count
		*x.waiting = append(*x.waiting, buffer)
		defer func() { *x.waiting = (*x.waiting)[:len(*x.waiting)-1] }()
	}
	if x.mayExceedMaxRows(right) {
		left = held
		if err := x.checkSize(left, right, new(resultSize)); err != nil {
			return err
		}
	}
	if x.stream == nil && x.mostRows(right) > manyRows && left.Bytes > 0 && left.Bytes < buffer.Bytes() {
		small, err := x.inSmallPages(left, right)
		defer small.Free()
		if err != nil {
			return err
		}
		left = small.Stream()
	}
	return x.probeAll(left, right, visit)
}
