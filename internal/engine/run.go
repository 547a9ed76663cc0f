package engine

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/mem"
)

// Limits are the resources of a run. Zero values stand for the defaults. They never change a result.
type Limits struct {
	// Memory is how many bytes of rows may be held before they spill to disk. The default is [DefaultMemory].
	Memory int64
	// Workers is the number of cores to use. The default, also for a negative number, is all.
	Workers int
	// BatchBytes is the size that sources aim for. The default lets a batch and its results stay in a core's cache.
	BatchBytes int
	// SpillDir is the folder for spill files. The default is the system's temporary folder, which is also where
	// a file that is read from a pipe keeps its copy: that outlasts a run.
	SpillDir string
}

const defaultBatchBytes = 192 << 10

// Run is one execution of a plan: its context, its limits and the memory and files that it holds.
type Run struct {
	Limits

	ctx       context.Context
	closed    atomic.Bool
	held      atomic.Int64
	stacking  atomic.Bool
	sequences atomic.Uint64

	mu    sync.Mutex
	files map[*SpillFile]struct{}
}

// NewRun returns a run that stops when ctx ends. Close it.
func NewRun(ctx context.Context, limits Limits) *Run {
	if limits.Memory == 0 {
		limits.Memory = DefaultMemory()
	}
	limits.Workers = cmp.Or(max(limits.Workers, 0), runtime.GOMAXPROCS(0))
	limits.BatchBytes = cmp.Or(max(limits.BatchBytes, 0), defaultBatchBytes)
	mem.Workers.Add(int64(limits.Workers))
	return &Run{Limits: limits, ctx: ctx, files: map[*SpillFile]struct{}{}}
}

// Within returns a run like this one with a budget of its own, for rows that gain little from being in memory. Close it.
func (r *Run) Within(memory int64) *Run {
	limits := r.Limits
	limits.Memory = min(limits.Memory, memory)
	return NewRun(r.ctx, limits)
}

// Context returns the run's context.
func (r *Run) Context() context.Context { return r.ctx }

// StartStacking tells later steps, before the first row, that a column may go on with cells of another file.
func (r *Run) StartStacking() { r.stacking.Store(true) }

// IsStacking reports whether [Run.StartStacking] has been called.
func (r *Run) IsStacking() bool { return r.stacking.Load() }

// BatchRows is the number of rows to put in a batch whose size in bytes is not known beforehand.
func (r *Run) BatchRows() int { return max(r.BatchBytes/96, 1) }

// IsClosed reports whether the run is over.
func (r *Run) IsClosed() bool { return r.closed.Load() }

// Close removes the run's spill files.
func (r *Run) Close() {
	if !r.closed.Swap(true) {
		mem.Workers.Add(-int64(r.Workers))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for file := range r.files {
		file.file.Discard()
	}
	clear(r.files)
}
