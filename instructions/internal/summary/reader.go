package summary

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/engine/spill"
)

// stretch is the positions from lo up to hi among the sorted rows of a [sequence].
type stretch struct{ lo, hi int }

// reader gives one worker's cursors the sorted rows of a stretch, a chunk at a time. It keeps little more than the
// chunks that a cursor is on, so a group or a window may be larger than the memory.
type reader struct {
	sorted *orderby.Sorted
	calls  []orderedCall
	dated  bool
	size   int // of a chunk

	stretch
	chunks []*chunk // the least recently loaded first
	// err is the first failure to load a chunk. That chunk has empty rows, so cursors need not check each move.
	err error
}

// chunk is some consecutive sorted rows, with their arguments read.
type chunk struct {
	*engine.Batch
	stretch
	records []*spill.Record
	days    []int64  // as in the keys
	values  []values // by call
	cursors int
	arena   engine.Arena
}

func (r *reader) start(lo, hi int) {
	r.stretch = stretch{lo, hi}
	for _, c := range r.chunks {
		c.stretch, c.cursors = stretch{}, 0
	}
}

// chunkAt returns the chunk that has a position.
func (r *reader) chunkAt(position int) *chunk {
	// The calls take their turns on each chunk, so one that a cursor has left may be wanted by the next call's.
	const spare = 6
	if i := slices.IndexFunc(r.chunks, func(c *chunk) bool { return c.lo <= position && position < c.hi }); i >= 0 {
		return r.chunks[i]
	}
	i := slices.IndexFunc(r.chunks, func(c *chunk) bool { return c.hi == 0 })
	if i < 0 && len(r.chunks) >= spare {
		i = slices.IndexFunc(r.chunks, func(c *chunk) bool { return c.cursors == 0 })
	}
	if i < 0 {
		i, r.chunks = len(r.chunks), append(r.chunks, new(chunk))
	}
	c := r.chunks[i]
	if r.hi-r.lo > r.size {
		r.chunks = append(slices.Delete(r.chunks, i, i+1), c)
	}
	c.lo = position - (position-r.lo)%r.size
	c.hi = min(c.lo+r.size, r.hi)
	r.load(c)
	return c
}

func (r *reader) load(c *chunk) {
	a, n := &c.arena, c.hi-c.lo
	a.Reset()
	records, err := r.sorted.Range(a, c.lo, c.hi)
	c.records, c.days = records, engine.Make[int64](a, n)
	if err != nil {
		c.records, r.err = engine.Make[*spill.Record](a, n), cmp.Or(r.err, err)
	}
	for row := 0; r.dated && row < len(records); row++ {
		c.days[row] = int64(binary.BigEndian.Uint32([]byte(records[row].Key()[groupKeySize:][:dayKeySize])))
	}
	c.Batch, c.values = r.sorted.Batch(a, c.records), engine.Make[values](a, len(r.calls))
	column := 0
	for i, call := range r.calls {
		if call.Argument != nil {
			c.values[i], err = call.argument.readAgain(c.Batch, column)
			column, r.err = column+1, cmp.Or(r.err, err)
		}
	}
}

// cursor is a place among the rows of a reader.
type cursor struct {
	reader *reader
	stretch
	chunk *chunk
}

// seek returns the row that a position has in the cursor's chunk, which may be another one afterwards.
func (c *cursor) seek(position int) (row int) {
	if position < c.lo || position >= c.hi {
		c.move(position)
	}
	return position - c.lo
}

func (c *cursor) move(position int) {
	if c.chunk != nil {
		c.chunk.cursors--
	}
	c.chunk = c.reader.chunkAt(position)
	c.chunk.cursors++
	c.stretch = c.chunk.stretch
}

// passDays returns the first position, from one up to an end, whose day is not before a day.
func (c *cursor) passDays(position, end int, day int64) int {
	for ; position < end; position++ {
		if row := c.seek(position); c.chunk.days[row] >= day {
			break
		}
	}
	return position
}
