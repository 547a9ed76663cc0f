package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"sync"
)

// Task makes one batch of a source, or nil if its piece holds no rows. Tasks run in parallel.
type Task func() (*Batch, error)

// Produce runs a source on every core. One worker at a time calls claim, which takes the next piece of the source
// and returns the task that turns it into a batch, or nil at the end. Of several errors, the earliest in the
// source wins, so the result does not depend on timing.
func (r *Run) Produce(visit Visit, claim func(*Arena) (Task, error)) error {
	pool := &workerPool{run: r, claim: claim, visit: visit, failed: idle, workers: make([]*worker, r.Workers)}
	for id := range pool.workers {
		pool.workers[id] = &worker{pool: pool, id: id, sequence: idle, woken: make(chan struct{}, 1)}
	}
	var others sync.WaitGroup
	for _, w := range pool.workers[1:] {
		others.Go(w.work)
	}
	pool.workers[0].work()
	others.Wait()
	return pool.err
}

// ProduceN is [Run.Produce] for a source of n pieces that can be loaded independently.
func (r *Run) ProduceN(visit Visit, n int, load func(a *Arena, piece int) (*Batch, error)) error {
	next := 0
	return r.Produce(visit, func(a *Arena) (Task, error) {
		if next == n {
			return nil, nil
		}
		piece := next
		next++
		return func() (*Batch, error) { return load(a, piece) }, nil
	})
}

// Parallel calls do for each of n pieces of work, on every core. Batches that do makes are in the order of the pieces.
func (r *Run) Parallel(n int, do func(a *Arena, piece int) error) error {
	return r.ProduceN(nil, n, func(a *Arena, piece int) (*Batch, error) { return nil, do(a, piece) })
}

// idle is the sequence number of a worker that has no task. It comes after every real one.
const idle = math.MaxUint64

var (
	errOvertaken = errors.New("an earlier batch failed")
	arenas       = sync.Pool{New: func() any { return new(Arena) }}
)

type workerPool struct {
	run   *Run
	visit Visit

	claiming sync.Mutex
	claim    func(*Arena) (Task, error)
	drained  bool

	mu      sync.Mutex // guards what follows, and each worker's sequence, passed and awaited
	workers []*worker
	failed  uint64 // the sequence number of err
	err     error
}

type worker struct {
	pool     *workerPool
	id       int
	sequence uint64
	passed   []*Turn // the turns that the current task is done with
	awaited  *Turn
	woken    chan struct{}
}

func (w *worker) work() {
	arena := arenas.Get().(*Arena)
	arena.worker = w
	defer func() {
		arena.worker = nil
		arenas.Put(arena)
	}()
	for more := true; more; {
		arena.Reset()
		var err error
		more, err = w.step(arena)
		w.finish(err)
		// Busy workers would keep the garbage collector waiting, and pay for its write barriers all that time.
		runtime.Gosched()
	}
}

func (w *worker) step(arena *Arena) (more bool, err error) {
	defer func() {
		// A bug in one script must not take down a scheduler.
		if cause := recover(); cause != nil {
			more, err = false, fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
		}
	}()
	task, err := w.next(arena)
	if task == nil || err != nil {
		return false, err
	}
	b, err := task()
	if err == nil && b != nil && b.Len > 0 {
		err = w.pool.visit(b)
	}
	return err == nil, err
}

func (w *worker) next(arena *Arena) (Task, error) {
	pool := w.pool
	pool.claiming.Lock()
	defer pool.claiming.Unlock()
	pool.mu.Lock()
	w.sequence = pool.run.sequences.Add(1)
	stop := pool.drained || pool.err != nil
	pool.mu.Unlock()
	if stop {
		return nil, nil
	}
	pool.drained = true
	if err := context.Cause(pool.run.ctx); err != nil {
		return nil, err
	}
	task, err := pool.claim(arena)
	pool.drained = task == nil || err != nil
	return task, err
}

func (w *worker) finish(err error) {
	pool := w.pool
	pool.mu.Lock()
	defer pool.mu.Unlock()
	if err != nil && w.sequence < pool.failed {
		pool.failed, pool.err = w.sequence, err
	}
	w.sequence, w.passed = idle, w.passed[:0]
	pool.wake()
}
