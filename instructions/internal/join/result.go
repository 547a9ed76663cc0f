package join

import (
	"errors"
	"slices"

	"github.com/weft/weft/internal/engine"
)

// The values of the indicator.
const (
	bothSides = "both"
	leftOnly  = "left"
	rightOnly = "right"
)

// assemble turns left rows into rows of the result.
func (x *execution) assemble(b *engine.Batch, held []engine.Column, partners []*entry, paired string) {
	brought := spread(b, held, x.held, len(x.brought))
	if x.Indicator != "" {
		brought = append(brought, x.indicator(b, partners, paired))
	}
	if x.rightSplit.isSet() {
		orders := addOrders(engine.Make[rowOrder](b.Arena, b.Len), partners)
		brought = append(brought, engine.PlainColumn(engine.Spell(b.Arena, orders, appendOrder)))
	}
	b.Columns = append(b.Columns[:x.leftWidth()], brought...)
}

// spread is [engine.Batch.Spread] for rising positions, which are mostly all.
func spread(b *engine.Batch, columns []engine.Column, positions []int, width int) []engine.Column {
	if len(columns) == width {
		return slices.Clip(columns)
	}
	return b.Spread(columns, positions, width)
}

func (x *execution) indicator(b *engine.Batch, partners []*entry, paired string) engine.Column {
	sides := engine.MakeDirty[string](b.Arena, b.Len)
	var before []string
	if x.hasIndicator && paired == bothSides {
		before = b.Texts(x.leftWidth())
	}
	for row, partner := range partners {
		switch {
		case before != nil && (partner == nil || before[row] == rightOnly):
			sides[row] = before[row]
		case partner == nil:
			sides[row] = leftOnly
		default:
			sides[row] = paired
		}
	}
	return engine.PlainColumn(sides)
}

// addOrders adds each entry's place in its side to orders, and returns those. No entry has the order 0.
func addOrders(orders []rowOrder, entries []*entry) []rowOrder {
	for i, e := range entries {
		if e != nil {
			orders[i] |= e.word(orderWord)
		}
	}
	return orders
}

// afterLeftRows puts the orders of unmatched right rows after those of all left rows.
const afterLeftRows rowOrder = 1 << 63

// finishRight samples the right rows that nothing matched, and adds them to the result if the join keeps them.
func (x *execution) finishRight(right *heldSide, visit engine.Visit) error {
	done := uint64(matched)
	if !x.marksEachRow() || x.keepsFirst() {
		done |= follower
	}
	err := x.run.Parallel(right.buffer.Pages(), func(a *engine.Arena, page int) error {
		records, err := right.buffer.Page(a, page)
		if err != nil {
			return err
		}
		unmatched := engine.MakeDirty[*entry](a, len(records))[:0]
		for _, r := range records {
			if e := (*entry)(r); !e.is(done) {
				unmatched = append(unmatched, e)
			}
		}
		b := right.buffer.Batch(a, asRecords(unmatched))
		counts := x.tally.of(b)
		for i := 0; i < b.Len && len(counts.rightSamples) < maxSamples; i++ {
			if !unmatched[i].is(emptyKey) {
				counts.rightSamples = addSample(counts.rightSamples, b, unmatched[i].form())
			}
		}
		if x.unmatched != nil {
			for _, e := range unmatched {
				for i := 0; !e.is(emptyKey) && (i == 0 || i < e.count() && !x.marksEachRow()); i++ {
					x.unmatched.Right(e.form())
				}
			}
		} else if !x.How.keepsUnmatchedRight() && len(counts.rightSamples) == maxSamples {
			return errSampled
		}
		if !x.How.keepsUnmatchedRight() || b.Len == 0 {
			return nil
		}
		counts.RowsOut += int64(b.Len)
		x.assembleRightOnly(b, unmatched)
		if x.inParts {
			b.Positions = addOrders(slices.Repeat([]rowOrder{afterLeftRows}, b.Len), unmatched)
		}
		return visit(b)
	})
	if errors.Is(err, errSampled) {
		return nil
	}
	return err
}

var errSampled = errors.New("enough unmatched right rows have been seen")

// assembleRightOnly turns right rows into rows of the result, whose left columns are empty except for the keys.
func (x *execution) assembleRightOnly(b *engine.Batch, entries []*entry) {
	held := b.Columns
	b.Columns = b.Spread(held[len(x.held):], x.left.keys, len(x.left.header))
	x.assemble(b, held[:len(x.held)], entries, rightOnly)
}
