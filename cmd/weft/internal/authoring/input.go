package authoring

import (
	"cmp"
	"context"
	"fmt"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
)

// StreamEnv returns what a stream's scripts would see if it were fetched now. Params override the stream's own.
func StreamEnv(p *project.Project, stream *config.Stream, params map[string]string) dsl.Env {
	next := extracts.Manifest{Stream: stream.Name}
	next.Date, next.Recipe.Params = p.Now(), config.Overlay(stream.Params, params)
	env := project.Env(&next, p.Zone, p.Snapshot(nil))
	env.Meta.From = stream.From
	return env
}

// OpenInput returns the newest input of a stream's first script: its newest file, or what it is computed from.
func OpenInput(ctx context.Context, p *project.Project, stream *config.Stream) (rows engine.Rows, closeRows func(), err error) {
	name, latest := stream.Name, (*extracts.View).LatestAttempt
	if stream.Computed() {
		name, latest = stream.From, (*extracts.View).Latest
	}
	view, err := p.Library.View(name)
	if err != nil {
		return rows, nil, err
	}
	x, err := view.Open(latest(view))
	if x == nil {
		return rows, nil, cmp.Or(err, fmt.Errorf("stream %q has no data yet", name))
	}
	if stream.Computed() {
		h, err := view.History(x.Number)
		if err != nil {
			return rows, nil, err
		}
		return h.Rows(false), func() {}, nil
	}
	file, err := x.OpenFile(ctx, p.ReadSettings(x), p.Limits)
	if err != nil {
		return rows, nil, fmt.Errorf("the file of %s cannot be read: %w", x.Name, err)
	}
	return file.Stream(), func() { _ = file.Close() }, nil
}
