package main

import (
	"cmp"
	"context"

	"github.com/weft/weft/cmd/weft/internal/alert"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/terminal"
)

// watchFetches makes the options record how each fetch ends, and returns the function that sends the project's alerts
// afterwards. A receiver that is down fails no command.
func (a *app) watchFetches(ctx context.Context, p *project.Project, options *fetch.Options) (sendAlerts func()) {
	monitor := &alert.Monitor{Started: p.Now()}
	var ended []alert.Fetch
	options.Ended = func(stream string, err error) { ended = append(ended, alert.Fetch{Stream: stream, Err: err}) }
	return func() {
		if ctx.Err() != nil {
			return // an interrupt is no failure
		}
		looked := monitor.Look(ctx, p, ended...)
		if err := cmp.Or(monitor.Send(ctx, p), looked); err != nil {
			a.stderr.Labelf(terminal.Yellow, "warning: ", "%v", err)
		}
	}
}
