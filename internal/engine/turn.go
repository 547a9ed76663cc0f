package engine

import (
	"slices"
	"sync"
)

// Worker returns which of the run's workers holds the batch, for state that is kept per core.
func (b *Batch) Worker() int { return b.worker.id }

// Sequence returns a number that rises from batch to batch. Batches that share one reach the same worker, in order.
func (b *Batch) Sequence() uint64 { return b.worker.sequence }

// LowestInFlight returns the lowest sequence number still in flight, not counting this batch.
func (b *Batch) LowestInFlight() uint64 {
	pool := b.worker.pool
	pool.mu.Lock()
	defer pool.mu.Unlock()
	lowest := pool.run.sequences.Load()
	for _, w := range pool.workers {
		if w != b.worker || b.more {
			lowest = min(lowest, w.sequence)
		}
	}
	return min(lowest, pool.failed)
}

// Turn lets the batches of a table do something one at a time, in row order.
type Turn struct {
	_ byte // gives each Turn an address of its own
}

// Do waits until every earlier batch has had its turn or is gone, and calls f. Call it at most once per batch.
func (t *Turn) Do(b *Batch, f func() error) error {
	w, pool := b.worker, b.worker.pool
	pool.mu.Lock()
	if w.mustWait(t) {
		w.awaited = t
		pool.mu.Unlock()
		<-w.woken
		pool.mu.Lock()
	}
	overtaken := pool.failed < w.sequence
	pool.mu.Unlock()
	if overtaken {
		return errOvertaken
	}
	if err := f(); err != nil {
		return err
	}
	t.Skip(b)
	return nil
}

// Skip gives up the batch's turn without waiting for it, in place of [Turn.Do].
func (t *Turn) Skip(b *Batch) {
	if b.more {
		return
	}
	w, pool := b.worker, b.worker.pool
	pool.mu.Lock()
	defer pool.mu.Unlock()
	w.passed = append(w.passed, t)
	pool.wake()
}

func (w *worker) mustWait(t *Turn) bool {
	return w.pool.failed > w.sequence && slices.ContainsFunc(w.pool.workers, func(other *worker) bool {
		return other.sequence < w.sequence && !slices.Contains(other.passed, t)
	})
}

// wake wakes just those workers whose turn has come: with many cores, waking all would cost more than the turn.
func (pool *workerPool) wake() {
	for _, w := range pool.workers {
		if w.awaited != nil && !w.mustWait(w.awaited) {
			w.awaited = nil
			w.woken <- struct{}{}
		}
	}
}

// Orderer numbers rows in their order, without making the workers wait for each other: by
// their batch's sequence number, and then by position.
type Orderer []struct {
	next uint64
	_    [56]byte // a cache line per worker
}

// NewOrderer returns an orderer for one pass over a table.
func (r *Run) NewOrderer() Orderer { return make(Orderer, r.Workers) }

// Orders returns the number of each row. None is 0, or has its top bit set.
func (o Orderer) Orders(b *Batch) []uint64 {
	first := max(o[b.Worker()].next, b.Sequence()<<32)
	orders := MakeDirty[uint64](b.Arena, b.Len)
	for i := range orders {
		orders[i] = first + uint64(i)
	}
	o[b.Worker()].next = first + uint64(b.Len)
	return orders
}

// Earliest keeps, of several findings, the one that comes first in row order, so that a message does not depend on
// which worker was quicker. The zero value has none.
type Earliest[T any] struct {
	mu       sync.Mutex
	value    T
	sequence uint64
}

// Offer keeps what find returns, unless an earlier batch has made an offer.
func (e *Earliest[T]) Offer(b *Batch, find func() T) {
	e.mu.Lock()
	defer e.mu.Unlock()
	sequence := uint64(1) // for a batch that was made outside a run
	if b.worker != nil {
		sequence = b.Sequence()
	}
	if e.sequence == 0 || sequence < e.sequence {
		e.value, e.sequence = find(), sequence
	}
}

// Value returns the finding, or the zero value.
func (e *Earliest[T]) Value() T {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.value
}
