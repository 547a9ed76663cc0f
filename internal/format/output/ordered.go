// Package output writes what the cores have encoded, in row order.
package output

import (
	"io"
	"math"
	"slices"
	"sync"

	"github.com/weft/weft/internal/engine"
)

// Encoder turns a batch into bytes in the batch's arena. It is called on every core.
type Encoder func(*engine.Batch) ([]byte, error)

// waitingPerWorker bounds the pieces that are encoded and not yet written.
const waitingPerWorker = 4

var arenas = sync.Pool{New: func() any { return new(engine.Arena) }}

// Ordered encodes rows on every core and writes the pieces in row order.
func Ordered(run *engine.Run, w io.Writer, s engine.Rows, encode Encoder) error {
	return OrderedFunc(run, s, encode, func(data []byte) error {
		_, err := w.Write(data)
		return err
	})
}

// OrderedFunc is [Ordered] for pieces of any type, which may lie in their batch's arena.
//
// Writing is the one part that cannot be shared, so no worker waits for it. Each leaves its piece in a queue, and
// whoever finds the writer free writes the pieces up to the lowest sequence number still in flight. Mostly
// that is just its own piece, which is still in its core's cache.
func OrderedFunc[T any](run *engine.Run, s engine.Rows, encode func(*engine.Batch) (T, error), write func(T) error) error {
	q := new(queue)
	var turn engine.Turn
	err := s.Each(run, func(b *engine.Batch) error {
		// The piece outlives the batch, so it gets an arena of its own.
		own := *b
		own.Arena = arenas.Get().(*engine.Arena)
		own.Arena.Reset()
		data, err := encode(&own)
		if err != nil {
			return err
		}
		if q.add(piece{b.Sequence(), func() error { return write(data) }, own.Arena}) > waitingPerWorker*run.Workers {
			return turn.Do(b, func() error { return q.flush(b.Sequence()) })
		}
		if !q.writing.TryLock() {
			return nil
		}
		defer q.writing.Unlock()
		return q.write(b.LowestInFlight)
	})
	if err != nil {
		return err
	}
	return q.flush(math.MaxUint64)
}

type piece struct {
	sequence uint64
	write    func() error
	arena    *engine.Arena
}

type queue struct {
	mu     sync.Mutex
	pieces []piece // in row order

	writing sync.Mutex
	err     error
}

// add returns how many pieces are waiting.
func (q *queue) add(p piece) int {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := len(q.pieces)
	for at > 0 && q.pieces[at-1].sequence > p.sequence {
		at--
	}
	q.pieces = slices.Insert(q.pieces, at, p)
	return len(q.pieces)
}

func (q *queue) take(upTo uint64) (p piece, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if ok = len(q.pieces) > 0 && q.pieces[0].sequence <= upTo; ok {
		p = q.pieces[0]
		q.pieces = slices.Delete(q.pieces, 0, 1)
	}
	return p, ok
}

func (q *queue) flush(upTo uint64) error {
	q.writing.Lock()
	defer q.writing.Unlock()
	return q.write(func() uint64 { return upTo })
}

func (q *queue) write(upTo func() uint64) error {
	for q.err == nil {
		p, ok := q.take(upTo())
		if !ok {
			break
		}
		q.err = p.write()
		arenas.Put(p.arena)
	}
	return q.err
}
