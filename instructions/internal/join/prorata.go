package join

import (
	"fmt"
	"slices"

	"github.com/weft/weft/instructions/internal/share"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// split names the columns of one side that are shared out, and the other side's column that weighs the shares. All
// are positions in the result.
type split struct {
	columns []int
	weight  int
	// places has the decimal places of each column's shares, once [split.measure] has found them.
	places []int
}

func (s split) isSet() bool { return len(s.columns) > 0 }

// measure finds the most places that each column has on its side of the join, where it is at these positions. That
// takes a pass of its own, so it returns rows that can be read again, and a function that frees them.
func (s split) measure(run *engine.Run, side engine.Rows, positions []int) (_ engine.Rows, free func(), err error) {
	if !s.isSet() {
		return side, func() {}, nil
	}
	side, free = spill.Repeatable(side)
	places, err := share.Places(run, side, positions)
	copy(s.places, places)
	return side, free, err
}

// measureAndJoin joins the sides once the places of the shares are known.
func (x *execution) measureAndJoin(left, right engine.Rows, visit engine.Visit) error {
	left, freeLeft, err := x.leftSplit.measure(x.run, left, x.leftSplit.columns)
	defer freeLeft()
	if err != nil {
		return err
	}
	var positions []int
	for _, column := range x.rightSplit.columns {
		positions = append(positions, x.brought[column-x.leftWidth()])
	}
	right, freeRight, err := x.rightSplit.measure(x.run, right, positions)
	defer freeRight()
	if err != nil {
		return err
	}
	return x.join(left, right, visit)
}

// stretch is the rows, from lo up to hi, that one row became.
type stretch struct{ lo, hi int }

// apply shares out the amounts of each stretch. The rows before first have no partner, and so need no weight.
func (s split) apply(b *engine.Batch, header engine.Header, first int, stretches []stretch) error {
	if len(stretches) == 0 && s.weight == absent {
		return nil
	}
	weights, err := s.weights(b, header, first)
	if err != nil || len(stretches) == 0 {
		return err
	}
	var shares share.Splitter
	for c, column := range s.columns {
		cells, builder := engine.MakeDirty[string](b.Arena, b.Len), b.Arena.Builder()
		copy(cells, b.Texts(column))
		amounts := share.Column{Batch: b, Index: column, Field: header[column], Places: s.places[c]}
		for _, rows := range stretches {
			if err := shares.SplitCell(amounts, rows.lo, cells[rows.lo], weights[rows.lo:rows.hi], &builder, cells[rows.lo:]); err != nil {
				return err
			}
		}
		b.Columns[column] = b.Like(b.TextColumn(cells), b.Columns[column])
	}
	return nil
}

// weights also reads those of rows that share with no other, so that a negative one is an error wherever it is.
func (s split) weights(b *engine.Batch, header engine.Header, first int) ([]scalar.Number, error) {
	weights := engine.Make[scalar.Number](b.Arena, b.Len)
	if s.weight == absent {
		return weights, nil
	}
	texts := b.Texts(s.weight)
	for row := first; row < b.Len; row++ {
		var err error
		if weights[row], err = b.Columns[s.weight].Number(row, texts[row]); err == nil && weights[row].Sign() < 0 {
			err = fmt.Errorf("the weight %s is negative; correct it, or choose another prorata_by", phrase.Quote(texts[row]))
		}
		if err != nil {
			return nil, b.CellError(row, s.weight, header[s.weight].Name, err)
		}
	}
	return weights, nil
}

// splitRight shares out right columns. The rows that a right row became lie anywhere in the result, so they are
// brought together by its order, which is the last column of joined, and sorted back afterwards.
func (p *plan) splitRight(joined engine.Rows) engine.Rows {
	rightRow := len(joined.Header) - 1
	return joined.Pipe(p.header, func(run *engine.Run, visit engine.Visit) error {
		together, orderer := orderby.NewSorter(run, p.header), run.NewOrderer()
		defer together.Free()
		err := joined.Each(run, func(b *engine.Batch) error {
			keys := b.Texts(rightRow)
			b.Columns = b.Columns[:rightRow]
			return together.Add(b, keys, orderer.Orders(b))
		})
		if err != nil {
			return err
		}
		return inOrder(joined.Pipe(p.header, func(run *engine.Run, visit engine.Visit) error {
			defer together.Free()
			sorted, err := together.Sorted()
			if err != nil {
				return err
			}
			step := sorted.BatchRows()
			return run.ProduceN(visit, (sorted.Len()+step-1)/step, func(a *engine.Arena, piece int) (*engine.Batch, error) {
				records, err := wholeGroups(a, sorted, piece*step, step)
				b := sorted.Batch(a, records)
				b.Positions = spill.Words[uint64](a, records, 0)
				if first := slices.IndexFunc(records, hasRightRow); first >= 0 {
					err = p.rightSplit.apply(b, p.header, first, repeats(records, sameRightRow))
				}
				return b, err
			})
		})).Each(run, visit)
	})
}

// noRightRow is the order of a left row without a partner, which sorts before all others.
var noRightRow = string(appendOrder(nil, 0))

func hasRightRow(r *spill.Record) bool { return r.Key() != noRightRow }

func sameRightRow(a, b *spill.Record) bool { return a.Key() == b.Key() && hasRightRow(a) }

// wholeGroups returns the rows of each right row whose first is among the n from lo on.
func wholeGroups(a *engine.Arena, sorted *orderby.Sorted, lo, n int) ([]*spill.Record, error) {
	records, err := sorted.Range(a, max(lo-1, 0), min(lo+n, sorted.Len()))
	if err == nil && lo > 0 {
		before := records[0]
		for records = records[1:]; len(records) > 0 && sameRightRow(records[0], before); {
			records = records[1:]
		}
	}
	for next, open := lo+n, len(records) > 0; open && next < sorted.Len(); next += n {
		after, err := sorted.Range(a, next, min(next+n, sorted.Len()))
		if err != nil {
			return nil, err
		}
		for ; len(after) > 0 && sameRightRow(after[0], records[len(records)-1]); after = after[1:] {
			records = append(records, after[0])
		}
		open = len(after) == 0
	}
	return records, err
}

// repeats returns the stretches of two or more values that belong together.
func repeats[T any](values []T, together func(a, b T) bool) (stretches []stretch) {
	for lo, hi := 0, 0; lo < len(values); lo = hi {
		for hi = lo + 1; hi < len(values) && together(values[hi], values[lo]); {
			hi++
		}
		if hi > lo+1 {
			stretches = append(stretches, stretch{lo, hi})
		}
	}
	return stretches
}
