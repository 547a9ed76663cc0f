package input

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/weft/weft/internal/engine"
)

// Lookahead makes extra passes over a source, such as the one that finds its decimal mark. A pass serves every run
// that reads the source, so it goes on for as long as any of them does.
type Lookahead struct {
	mu   sync.Mutex
	runs []*engine.Run
}

// Follow notes a run that reads the source. It counts until it is closed.
func (l *Lookahead) Follow(run *engine.Run) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.runs = append(slices.DeleteFunc(l.runs, func(r *engine.Run) bool { return r == run || r.IsClosed() }), run)
}

// activeRun returns the context and the limits of the latest open run, preferring one that is not cancelled.
func (l *Lookahead) activeRun() (context.Context, engine.Limits) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var chosen *engine.Run
	for _, run := range l.runs {
		if !run.IsClosed() && (chosen == nil || run.Context().Err() == nil) {
			chosen = run
		}
	}
	if chosen == nil {
		return context.Background(), engine.Limits{}
	}
	return chosen.Context(), chosen.Limits
}

// Do calls pass with a run of its own. If that is cancelled while another run still wants the answer, it calls pass
// again, which must then start afresh. Once all runs are cancelled, the error is [context.Canceled]: it says nothing
// about the source, so do not remember it.
func (l *Lookahead) Do(pass func(*engine.Run) error) error {
	for {
		ctx, limits := l.activeRun()
		if ctx.Err() != nil {
			return cancellation{context.Cause(ctx)}
		}
		run := engine.NewRun(ctx, limits)
		err := pass(run)
		run.Close()
		if err == nil || ctx.Err() == nil {
			return err
		}
	}
}

// cancellation is [context.Canceled] as well as its cause, which may be a deadline or a signal.
type cancellation struct{ cause error }

func (c cancellation) Error() string   { return c.cause.Error() }
func (c cancellation) Unwrap() []error { return []error{c.cause, context.Canceled} }

// Until returns a reader that fails once ctx has ended.
func Until(ctx context.Context, r io.ReadCloser) io.ReadCloser { return untilReader{r, ctx} }

type untilReader struct {
	io.ReadCloser
	ctx context.Context
}

func (u untilReader) Read(into []byte) (int, error) {
	if err := context.Cause(u.ctx); err != nil {
		return 0, err
	}
	return u.ReadCloser.Read(into)
}
