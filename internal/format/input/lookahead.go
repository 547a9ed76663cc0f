package input

import (
	"context"
	"sync/atomic"

	"github.com/weft/weft/internal/engine"
)

// Lookahead makes extra passes over a source, which a doubt can call for in the middle of a run or outside any.
type Lookahead struct {
	latest atomic.Pointer[engine.Run]
}

// Follow gives later passes the context and the limits of a run.
func (l *Lookahead) Follow(run *engine.Run) { l.latest.Store(run) }

// Do calls pass with a run of its own.
func (l *Lookahead) Do(pass func(*engine.Run) error) error {
	ctx, limits := context.Background(), engine.Limits{}
	if latest := l.latest.Load(); latest != nil {
		ctx, limits = latest.Context(), latest.Limits
	}
	run := engine.NewRun(ctx, limits)
	defer run.Close()
	return pass(run)
}
