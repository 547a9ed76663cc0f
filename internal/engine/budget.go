package engine

import (
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// DefaultMemory is a quarter of what the machine or its container has.
var DefaultMemory = sync.OnceValue(func() int64 {
	const fallback = 4 << 30
	total, err := memlimit.FromSystem()
	if err != nil {
		total = fallback
	}
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
		total = min(total, limit)
	}
	return int64(total / 4)
})

// Reserve takes bytes from the memory budget. If they are not there it takes nothing and returns false, and the
// caller must spill.
func (r *Run) Reserve(bytes int64) bool {
	if r.held.Add(bytes) > r.Memory {
		r.held.Add(-bytes)
		return false
	}
	return true
}

// Overdraw is [Run.Reserve] for memory that is needed even if the budget does not have it.
func (r *Run) Overdraw(bytes int64) { r.held.Add(bytes) }

// Release gives reserved bytes back.
func (r *Run) Release(bytes int64) { r.held.Add(-bytes) }

// BatchBytesFor is [Limits.BatchBytes] for rows of this many columns. A step has a cost for each column of a batch,
// so a wide table gets larger batches, as far as the budget has room for their scratch memory.
func (r *Run) BatchBytesFor(columns int) int {
	const usualColumns, scratchPerByte = 512, 128
	return max(r.BatchBytes, min(r.BatchBytes/usualColumns*columns, int(r.Memory)/r.Workers/scratchPerByte))
}

// PartBytes is how large a part of a spilled buffer should be, to leave room for an index and for the results.
func (r *Run) PartBytes() int64 { return max(r.Memory/4, int64(r.BatchBytes)) }
