package main

import (
	"cmp"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/scheduler"
	"github.com/weft/weft/cmd/weft/internal/server"
	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/cmd/weft/internal/web"
)

const (
	databaseVariable = "WEFT_DATABASE"
	maxJobs          = 1000
)

func (a *app) serveCommand() *cobra.Command {
	var options server.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Fetch each stream on its schedule, and show the project on a web page",
		Long: "Fetch each stream on its schedule, catch up on missed slots, retry failing sources and apply keep_days.\n" +
			"The same address serves a read-only web page, /healthz and /metrics. The log goes to standard error.",
		Example: "  weft serve\n  " + web.TokenVariable + "=... weft serve --database postgres://weft@db/weft --listen :8470",
		Args:    arguments(0, 0),
		RunE: a.inProject(func([]string) error {
			if options.Jobs < 1 || options.Jobs > maxJobs {
				return errs.Usagef("--jobs is %d; give a number from 1 to %d", options.Jobs, maxJobs)
			}
			options.Database, options.Log = cmp.Or(options.Database, os.Getenv(databaseVariable)), a.logger()
			options.Token = os.Getenv(web.TokenVariable)
			if out := a.reports(); out.Width > 0 { // a terminal, and so not a log that others may read
				options.ShowLink = func(url string) { out.Labelf(terminal.Bold, "Open the web page: ", "%s", url) }
			}
			// A source's command inherits the environment, and has no business with these.
			if err := errors.Join(os.Unsetenv(databaseVariable), os.Unsetenv(web.TokenVariable)); err != nil {
				return err
			}
			return server.Run(a.ctx, a.project, options)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Database, "database", "",
		"keep the queue in the PostgreSQL at this `URL`, for many workers (default: $"+databaseVariable+", or SQLite)")
	flags.StringVar(&options.Address, "listen", server.DefaultAddress, "the `ADDR` to listen on; any but loopback needs $"+web.TokenVariable)
	flags.IntVar(&options.Jobs, "jobs", scheduler.DefaultJobs, "run up to `N` fetches at once")
	return cmd
}

func (a *app) logger() *slog.Logger {
	options := new(slog.HandlerOptions)
	if a.quiet {
		options.Level = slog.LevelWarn
	}
	if a.json {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
