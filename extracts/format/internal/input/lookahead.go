package input

import (
	"context"
	"sync/atomic"

	"github.com/weft/weft/extracts/table"
)

// Lookahead makes extra passes over a source, which a doubt can call for in the middle of a run or outside any.
type Lookahead struct {
	latest atomic.Pointer[table.Run]
}

// Follow gives later passes the context and the limits of a run.
func (l *Lookahead) Follow(run *table.Run) { l.latest.Store(run) }

// Do calls pass with a run of its own.
func (l *Lookahead) Do(pass func(*table.Run) error) error {
	ctx, limits := context.Background(), table.Limits{}
	if latest := l.latest.Load(); latest != nil {
		ctx, limits = latest.Context(), latest.Limits
	}
	run := table.NewRun(ctx, limits)
	defer run.Close()
	return pass(run)
}
