// Package totals adds up the number columns of a table exactly, reading each cell by its own file's notation.
package totals

import (
	"errors"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// Sums adds up batches, on any number of cores at once.
type Sums struct {
	header engine.Header

	mu      sync.Mutex
	rows    int64
	columns []column
}

type column struct {
	profile typing.Profile
	sum     scalar.Number
	err     error // why there is no sum
}

// New returns the sums of no rows.
func New(header engine.Header) *Sums {
	s := &Sums{header: header}
	for _, profile := range typing.NewTable(header, func(f engine.Field) engine.Type { return f.Type }).Columns {
		s.columns = append(s.columns, column{profile: profile, sum: scalar.NewNumber(0, 0)})
	}
	return s
}

// Add adds a batch.
func (s *Sums) Add(b *engine.Batch) {
	for c := range s.header {
		s.addColumn(b, c)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rows += int64(b.Len)
}

func (s *Sums) addColumn(b *engine.Batch, c int) {
	all := &s.columns[c]
	s.mu.Lock()
	profile, err := all.profile, all.err
	s.mu.Unlock()
	if err != nil && !errors.Is(err, scalar.ErrAmbiguous) {
		return
	}
	profile.Add(b, c)
	sum := scalar.NewNumber(0, 0)
	numbers, err := b.Numbers(c, s.header[c].Name)
	for i := 0; i < len(numbers) && err == nil; i++ {
		if !numbers[i].IsEmpty() {
			sum, err = sum.Add(numbers[i])
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	all.profile.Merge(profile)
	if err == nil {
		all.sum, err = all.sum.Add(sum)
	}
	if err != nil {
		all.err = err
	}
}

// Rows counts the rows. Like [Sums.Of], it is for when all batches are added.
func (s *Sums) Rows() int64 { return s.rows }

// Total is what a column adds up to.
type Total struct {
	// Sum is empty unless every cell is a number or empty.
	Sum  scalar.Number
	Type typing.Type
	// Err is set for a column of numbers that has no sum, such as one whose file does not tell what 2.206 means.
	Err error
}

// Of returns the total of a column.
func (s *Sums) Of(column int) Total {
	c := &s.columns[column]
	t := Total{Type: c.profile.Type()}
	switch {
	case c.err != nil && t.Type.IsNumber():
		t.Err = c.err
	case c.err == nil && (t.Type.IsNumber() || t.Type.Kind == typing.Empty):
		t.Sum = c.sum
	}
	return t
}
