//go:build cgo

package sql

import (
	"fmt"
	"sync"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/engine"
)

// scan is one reading of an input. Its chunks are converted ahead, on all cores, and handed to DuckDB in order.
// Every chunk but the last is full, so that a result does not depend on the size of the buffer's pages.
type scan struct {
	*input
	columns []duckdb.IdxT // those that the query uses

	mu      sync.Mutex
	ahead   []chan converted
	started int // chunks
}

// converted is a chunk that is ready: a vector for each of the scan's columns that exists.
type converted struct {
	vectors map[duckdb.IdxT]duckdb.Vector
	rows    int
	err     error
}

func (c converted) destroy() {
	for _, vector := range c.vectors {
		duckdb.DestroyVector(&vector)
	}
}

var (
	chunkRows = sync.OnceValue(func() int { return int(duckdb.VectorSize()) })
	arenas    = sync.Pool{New: func() any { return new(engine.Arena) }}
)

func (s *scan) chunks() int { return (s.rows.Len() + chunkRows() - 1) / chunkRows() }

// fill puts the next rows in a chunk. DuckDB may call it on several threads at once.
func (s *scan) fill(chunk duckdb.DataChunk) error {
	c := s.next()
	defer c.destroy()
	for i, vector := range c.vectors {
		duckdb.VectorReferenceVector(duckdb.DataChunkGetVector(chunk, i), vector)
	}
	duckdb.DataChunkSetSize(chunk, duckdb.IdxT(c.rows))
	return c.err
}

// next starts as many chunks as the cores and the memory allow, and waits for the first.
func (s *scan) next() converted {
	const scratchPerCell, shareOfMemory = 64, 8
	run := s.rows.Run()
	room := int(run.Memory) / shareOfMemory / (chunkRows() * (s.rows.RowBytes() + scratchPerCell*len(s.types) + 1))
	s.mu.Lock()
	for ; s.started < s.chunks() && len(s.ahead) <= min(2*run.Workers, room); s.started++ {
		done, first := make(chan converted, 1), s.started*chunkRows()
		go func() { done <- s.convert(first) }()
		s.ahead = append(s.ahead, done)
	}
	if len(s.ahead) == 0 {
		s.mu.Unlock()
		return converted{}
	}
	first := s.ahead[0]
	s.ahead = s.ahead[1:]
	s.mu.Unlock()
	return <-first
}

// close ends a scan that DuckDB may have left early.
func (s *scan) close() {
	for _, done := range s.ahead {
		(<-done).destroy()
	}
}

// convert makes the chunk that starts at a row.
func (s *scan) convert(first int) (c converted) {
	a := arenas.Get().(*engine.Arena)
	defer func() {
		a.Reset()
		arenas.Put(a)
		if cause := recover(); cause != nil {
			c.err = fmt.Errorf("internal error, please report it: %v", cause)
		}
	}()
	records, err := s.rows.Range(a, first, min(first+chunkRows(), s.rows.Len()))
	if err != nil {
		return converted{err: err}
	}
	b := s.rows.Batch(a, records)
	c = converted{vectors: map[duckdb.IdxT]duckdb.Vector{}, rows: b.Len}
	for i, column := range s.columns {
		// To count rows, DuckDB asks for a column that is not there.
		if column < duckdb.IdxT(len(s.types)) && c.err == nil {
			logical := logicalType(s.types[column])
			vector := duckdb.CreateVector(logical, duckdb.IdxT(chunkRows()))
			duckdb.DestroyLogicalType(&logical)
			c.vectors[duckdb.IdxT(i)] = vector
			c.err = fillVector(vector, s.types[column], b, int(column), s.rows.Header[column].Name)
		}
	}
	return c
}
