package diff

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// Total is the exact sum of a number column. A side that lacks the column, or has other cells in it, is empty.
type Total struct {
	Column string `json:"column"`
	Before string `json:"before"`
	After  string `json:"after"`
	Change string `json:"change"`
}

// sums adds up the columns of one table, on every core.
type sums struct {
	header engine.Header
	types  *typing.Table
	// notNumbers spares the parsing of a column once a cell of it has been no number.
	notNumbers []atomic.Bool

	mu     sync.Mutex
	rows   int64
	totals []scalar.Number
}

func newSums(header engine.Header) *sums {
	return &sums{
		header: header, types: typing.NewTable(header, func(f engine.Field) engine.Type { return f.Type }),
		notNumbers: make([]atomic.Bool, len(header)), totals: slices.Repeat([]scalar.Number{scalar.NewNumber(0, 0)}, len(header)),
	}
}

func (s *sums) add(b *engine.Batch) {
	_ = s.types.Add(b)
	for column, field := range s.header {
		if s.notNumbers[column].Load() {
			continue
		}
		sum := scalar.NewNumber(0, 0)
		numbers, err := b.Numbers(column, field.Name)
		for i := 0; i < len(numbers) && err == nil; i++ {
			if !numbers[i].IsEmpty() {
				sum, err = sum.Add(numbers[i])
			}
		}
		if s.mu.Lock(); err == nil {
			s.totals[column], err = s.totals[column].Add(sum)
		}
		s.mu.Unlock()
		if err != nil {
			s.notNumbers[column].Store(true)
		}
	}
	s.mu.Lock()
	s.rows += int64(b.Len)
	s.mu.Unlock()
}

// totals returns those of the columns that are numbers on either side, but for the keys.
func totals(sides [2]*sums, keys []string) (all []Total) {
	types := [2][]typing.Type{sides[0].types.Types(), sides[1].types.Types()}
	seen := map[string]bool{}
	for _, name := range slices.Concat(sides[0].header.Names(), sides[1].header.Names()) {
		if seen[name] || slices.ContainsFunc(keys, func(key string) bool { return engine.FoldName(key) == engine.FoldName(name) }) {
			continue
		}
		seen[name] = true
		var sum [2]*scalar.Number
		isNumber := false
		for side, s := range sides {
			if c := s.header.Exact(name); c >= 0 && !s.notNumbers[c].Load() && (types[side][c].IsNumber() || types[side][c].Kind == typing.Empty) {
				sum[side], isNumber = &s.totals[c], isNumber || types[side][c].IsNumber()
			}
		}
		if isNumber {
			all = append(all, totalOf(name, sum[0], sum[1]))
		}
	}
	return all
}

func totalOf(column string, before, after *scalar.Number) Total {
	t := Total{Column: column}
	if before != nil {
		t.Before = before.String()
	}
	if after != nil {
		t.After = after.String()
	}
	if before != nil && after != nil {
		if change, err := after.Sub(*before); err == nil {
			t.Change = change.String()
		}
	}
	return t
}
