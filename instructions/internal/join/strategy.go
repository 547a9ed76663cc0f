package join

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/internal/engine"
)

type strategy string

const (
	auto      strategy = "auto"
	holdAll   strategy = "prefetch"
	partition strategy = "partition"
	rowByRow  strategy = "row_by_row"
)

const (
	// Learning the left's keys pays once the right side is this many times larger, and not small itself.
	narrowingRatio = 4
	minNarrowed    = 1 << 20
)

// narrowing is the part of the right side that has to be held, and the strategy that found it.
type narrowing struct {
	rows   engine.Rows
	filter *keyFilter // nil if every row is wanted

	strategy strategy
	why      string
	readLeft bool
	// allRows is the size of the right side if some of it is not read.
	allRows int64
}

// narrow applies the strategy. It reads the left side, unless the strategy is prefetch.
func (x *execution) narrow(left, right engine.Rows, visit engine.Visit) (n narrowing, err error) {
	n = narrowing{rows: right}
	ranges, err := x.keyRanges(right)
	if err != nil {
		return n, err
	}
	if n.strategy, n.why = x.choose(left, right, ranges); n.strategy == holdAll {
		return n, nil
	}
	n.readLeft = true
	wanted := &semiJoinFilter{x: x, strategy: n.strategy, ranges: ranges, filter: newKeyFilter(left.Bytes, x.run.Memory)}
	if x.anyOrder {
		wanted.stream = &rightStream{x: x, visit: visit, left: heldSide{buffer: x.newBuffer(&x.left, x.usedLeft)}}
		left = positioned(left, rightRowBits)
		defer func() {
			if x.stream == nil {
				wanted.stream.left.buffer.Free()
			}
		}()
	}
	if err := left.Each(x.run, wanted.add); err != nil {
		return n, err
	}
	if wanted.needsRight.Load() {
		n.strategy, n.why = holdAll, fmt.Sprintf("%s cannot apply: how the left's dates read may depend on the right's", n.strategy)
		return n, nil
	}
	n.filter = wanted.filter
	if len(ranges) > 0 {
		blocks := wanted.blocks()
		n.rows, n.allRows = right.Blocks.Only(blocks), right.Blocks.Rows
		n.why += fmt.Sprintf("; read %d of %d blocks", len(blocks), right.Blocks.Count)
	}
	if x.anyOrder {
		err = wanted.stream.start()
	}
	return n, err
}

func (x *execution) choose(left, right engine.Rows, ranges []columnRanges) (chosen strategy, why string) {
	obstacle := ""
	switch {
	case x.How.keepsUnmatchedRight():
		obstacle = "the result needs every right row"
	case x.Relation.rightIsUnique() && !x.How.byInterval():
		obstacle = "relation checks every right row"
	case x.unmatched != nil:
		obstacle = "every unmatched key is counted"
	case len(x.left.keys) == 0:
		obstacle = "there are no keys"
	}
	sorted := slices.ContainsFunc(ranges, func(r columnRanges) bool { return r.sorted })
	sizes := fmt.Sprintf("the left is about %s and the right %s",
		humanize.Bytes(uint64(left.Bytes)), humanize.Bytes(uint64(right.Bytes)))
	switch {
	case x.Strategy == holdAll:
		return holdAll, "as asked"
	case obstacle != "" && x.Strategy != auto:
		return holdAll, fmt.Sprintf("%s cannot apply: %s", x.Strategy, obstacle)
	case obstacle != "":
		return holdAll, obstacle
	case x.Strategy == rowByRow && !sorted:
		return partition, "row_by_row cannot apply: the right side is not stored sorted by a key"
	case x.Strategy != auto:
		return x.Strategy, "as asked"
	case left.Bytes == 0 || right.Bytes == 0:
		return holdAll, "the size of a side is not known"
	case right.Bytes < max(narrowingRatio*left.Bytes, minNarrowed):
		return holdAll, sizes
	case sorted:
		return rowByRow, sizes + ", stored sorted"
	}
	return partition, sizes
}

// checkSorted notes in the report if a right side that was said to be sorted is not. Nothing relies on the claim.
func (x *execution) checkSorted(right engine.Rows) engine.Rows {
	var previous, key, previousText []byte
	byValue, byText := true, true
	return right.MapInOrder(right.Header, func(b *engine.Batch) (err error) {
		columns := make([][]string, len(x.right.keys))
		for i, column := range x.right.keys {
			columns[i] = b.Texts(column)
		}
		var text []byte
		for row := 0; row < b.Len && (byValue || byText); row++ {
			key, text = key[:0], text[:0]
			for i, column := range x.right.keys {
				text = append(append(text, columns[i][row]...), 0)
				if byValue {
					key, err = b.Columns[column].AppendNatural(key, row, columns[i][row], x.zone)
					byValue = err == nil
				}
			}
			byValue = byValue && bytes.Compare(previous, key) <= 0
			byText = byText && bytes.Compare(previousText, text) <= 0
			previous, key, previousText = key, previous, append(previousText[:0], text...)
			if !byValue && !byText {
				x.tally.total.Notes = append(x.tally.total.Notes, b.RowError(row, errNotSorted).Error())
			}
		}
		return nil
	})
}

var errNotSorted = errors.New("right_presorted is untrue: this row is out of order; the result is not affected")
