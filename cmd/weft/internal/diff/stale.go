package diff

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
)

// Change is what a rerun would do to one stream.
type Change struct {
	Stream string `json:"stream"`
	// Extracts has the numbers of those that would be made.
	Extracts []int `json:"extracts"`
	// History says that the report is of the stream's history. Otherwise it is of those extracts, stacked.
	History bool `json:"history"`
	*Report
}

// Stale returns what [fetch.RerunStale] would change, and stores and sends nothing. The keys apply to the streams that
// have them all. With an error for extracts that cannot be remade, it still returns the other changes.
func Stale(ctx context.Context, p *project.Project, s fetch.Selection, run fetch.Options, o Options) (changes []Change, err error) {
	dir, err := os.MkdirTemp("", "weft-diff-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	trial, err := fork(ctx, p, dir)
	if err != nil {
		return nil, err
	}
	outcomes, failure := fetch.RerunStale(ctx, trial, s, run)
	if ctx.Err() != nil {
		return nil, failure
	}
	for _, made := range outcomes {
		if !made.IsNew() {
			continue
		}
		i := slices.IndexFunc(changes, func(c Change) bool { return c.Stream == made.Stream })
		if i < 0 {
			i, changes = len(changes), append(changes, Change{Stream: made.Stream})
		}
		if !slices.Contains(changes[i].Extracts, made.Number) {
			changes[i].Extracts = append(changes[i].Extracts, made.Number)
		}
	}
	for i := range changes {
		if err := changes[i].compare(ctx, p, trial, o); err != nil {
			return changes[:i], errors.Join(err, failure)
		}
	}
	return changes, failure
}

// fork returns the project with a copy of its store in dir, and without its exports.
func fork(ctx context.Context, p *project.Project, dir string) (_ *project.Project, err error) {
	trial := *p
	trial.Library, trial.Streams = new(*p.Library), map[string]*config.Stream{}
	for name, stream := range p.Streams {
		trial.Streams[name] = new(*stream)
		trial.Streams[name].Exports = nil
	}
	trial.Library.Store, err = p.Library.Store.Fork(ctx, dir)
	return &trial, err
}

func (c *Change) compare(ctx context.Context, p, trial *project.Project, o Options) error {
	before, err := c.rows(p)
	if err != nil {
		return err
	}
	after, err := c.rows(trial)
	if err != nil {
		return err
	}
	if before.Each == nil {
		before = engine.Empty(after.Header)
	}
	run := engine.NewRun(ctx, p.Limits)
	defer run.Close()
	if c.Report, err = Compare(run, before, after, o); errs.Has[*KeyError](err) {
		o.Keys = nil
		c.Report, err = Compare(run, before, after, o)
	}
	return err
}

// rows returns what a project has of the change's stream, or the zero value if that is nothing.
func (c *Change) rows(p *project.Project) (none engine.Rows, err error) {
	view, err := p.Library.View(c.Stream)
	if err != nil {
		return none, err
	}
	if c.History = view.IsHistory(); c.History {
		h, err := view.History(0)
		if errs.Has[*extracts.NoExtractError](err) {
			return none, nil
		}
		if err != nil {
			return none, err
		}
		return h.Rows(false), nil
	}
	var tables []engine.Rows
	for _, number := range c.Extracts {
		x, err := view.Extract(number, 0)
		if err != nil && !errors.Is(err, extracts.ErrNotFound) {
			return none, err
		}
		if err == nil && x.Status == extracts.Completed {
			tables = append(tables, x.Table())
		}
	}
	if len(tables) == 0 {
		return none, nil
	}
	return engine.Stack(tables...), nil
}
