package join

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/phrase"
)

func (x *execution) brokenRelation(finding string) error {
	return fmt.Errorf("relation = %q, but %s; add a key, remove the repeats, or change the relation", x.Relation, finding)
}

// checkUnique stops the run at the first key that a side repeats.
func (x *execution) checkUnique(s *heldSide, name string) error {
	if s.index.longest <= 1 {
		return nil
	}
	return s.buffer.Each(func(b *engine.Batch, records []*spill.Record) error {
		for row, r := range records {
			if e := (*entry)(r); e.count() > 1 {
				b.Positions = spill.Words[rowOrder](b.Arena, records, orderWord)
				return b.RowError(row, x.brokenRelation(fmt.Sprintf("%s has the key %s %d times, next at %s",
					name, phrase.QuoteKey(x.keyParts(e.form())), e.count(), s.placeOf(b.Arena, s.index.next(e)))))
			}
		}
		return nil
	})
}

// addKeys gathers the left's keys as they stream by, to check afterwards that none is repeated.
func (m *matches) addKeys(keys *spill.Buffer, orderer engine.Orderer) error {
	b, k := m.b.Slice(0, m.b.Len), m.keys
	if k.Empty != nil && m.x.NullKeys != matchNulls {
		k.DropEmpty(b)
	}
	if b.Positions == nil {
		b.Positions = orderer.Orders(b)
	}
	states, orders := engine.MakeDirty[uint64](b.Arena, b.Len), engine.MakeDirty[rowOrder](b.Arena, b.Len)
	for i := range states {
		states[i], orders[i] = ownForm|1<<countShift, afterLeftRows|b.Positions[i]
	}
	b.Columns = nil
	return keys.Add(b, k.Forms, k.Hashes, states, orders)
}

func (x *execution) checkLeftKeys(keys *spill.Buffer) error {
	keys.Seal()
	return x.eachPart([]*spill.Buffer{keys}, 0, func(part []*spill.Buffer) error {
		index, err := newIndex(x.run, part[0], false)
		if err != nil {
			return err
		}
		return x.checkUnique(&heldSide{buffer: part[0], index: index}, "the left side")
	})
}

const (
	defaultMaxRows    = 10_000_000
	defaultMaxPerRow  = 100
	maxKeysConsidered = 1 << 20
)

// mostRows is the greatest number of rows that a left row may become.
func (x *execution) mostRows(right *heldSide) int {
	switch {
	case x.How.onlyFilters() || x.DistinctJoin:
		return 1
	case right.intervals != nil && x.left.stop == absent:
		return right.intervals.deepest
	}
	return right.index.longest
}

// mayExceedMaxRows reports whether the result could pass max_rows. If so, it is counted before a row of it is made.
func (x *execution) mayExceedMaxRows(right *heldSide) bool {
	return x.MaxRows != nil || x.mostRows(right) > defaultMaxPerRow
}

// resultSize adds up over the parts of a spilled join.
type resultSize struct {
	rows atomic.Int64
	// leftRows is known beforehand if the join has spilled.
	leftRows int64
}

func (x *execution) checkSize(left engine.Rows, right *heldSide, size *resultSize) error {
	var leftRows atomic.Int64
	err := x.eachCount(left, right, func(m *matches, counts []int) error {
		sum := 0
		for _, count := range counts {
			sum += count
		}
		size.rows.Add(int64(sum))
		leftRows.Add(int64(m.b.Len + m.dropped))
		return nil
	})
	limit := defaultMaxRows + defaultMaxPerRow*(cmp.Or(size.leftRows, leftRows.Load())+x.tally.sum().Right.Rows)
	if x.MaxRows != nil {
		limit = int64(*x.MaxRows)
	}
	if err != nil || size.rows.Load() <= limit {
		return err
	}
	worst, err := x.worstKey(left, right)
	return errors.Join(err, tooManyRows(size.rows.Load(), limit, worst))
}

// checkFinalSize covers the unmatched right rows, which checkSize cannot know.
func (x *execution) checkFinalSize() error {
	if rows := x.tally.sum().RowsOut; x.MaxRows != nil && rows > int64(*x.MaxRows) {
		return tooManyRows(rows, int64(*x.MaxRows), "")
	}
	return nil
}

func tooManyRows(rows, limit int64, worst string) error {
	return fmt.Errorf("the join would give at least %s rows, and max_rows is %s%s; "+
		"add a key, set distinct_join = true, aggregate the right side first, or raise max_rows",
		humanize.Comma(rows), humanize.Comma(limit), worst)
}

// eachCount gives the number of result rows that each left row would become.
func (x *execution) eachCount(left engine.Rows, right *heldSide, visit func(*matches, []int) error) error {
	return left.Each(x.run, func(b *engine.Batch) error {
		m, err := x.match(b, right)
		if err != nil {
			return err
		}
		counts := engine.Make[int](b.Arena, b.Len)
		for row, head := range m.glances {
			n := head.count()
			if m.spans != nil {
				n = right.intervals.of(head).Count(m.spans[row])
			}
			switch {
			case n == 0 && x.How.keepsUnmatchedLeft():
				counts[row] = 1
			case x.How == semiJoin || x.DistinctJoin && x.How != antiJoin:
				counts[row] = min(n, 1)
			case x.How != antiJoin:
				counts[row] = n
			}
		}
		return visit(m, counts)
	})
}

// worstKey describes the key that gives the most rows.
func (x *execution) worstKey(left engine.Rows, right *heldSide) (string, error) {
	type load struct{ leftRows, rows int64 }
	var mu sync.Mutex
	loads := map[*entry]load{}
	err := x.eachCount(left, right, func(m *matches, counts []int) error {
		mu.Lock()
		defer mu.Unlock()
		for row, head := range m.heads {
			if head != nil && (head.count() > 1 || len(loads) < maxKeysConsidered) {
				loads[head] = load{loads[head].leftRows + 1, loads[head].rows + int64(counts[row])}
			}
		}
		return nil
	})
	var worst *entry
	for head, l := range loads {
		if worst == nil || cmp.Or(cmp.Compare(loads[worst].rows, l.rows), cmp.Compare(head.form(), worst.form())) < 0 {
			worst = head
		}
	}
	if worst == nil || len(x.left.keys) == 0 {
		return "", err
	}
	return fmt.Sprintf(": the worst key is %s, whose %s left and %s right rows give %s", phrase.QuoteKey(x.keyParts(worst.form())),
		humanize.Comma(loads[worst].leftRows), humanize.Comma(int64(worst.count())), humanize.Comma(loads[worst].rows)), err
}
