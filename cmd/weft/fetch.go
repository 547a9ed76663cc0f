package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/adhoc"
	"github.com/weft/weft/cmd/weft/internal/alert"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/terminal"
)

func (a *app) fetchCommand() *cobra.Command {
	var request fetch.Request
	var at, step string
	var all bool
	cmd := &cobra.Command{
		Use:   "fetch STREAM [FILE] | PATTERN | --all",
		Short: "Take a file into a stream, run its scripts and commit the next extract",
		Long: "Take FILE (- for standard input) or whatever the stream's source gives, run the stream's scripts on it,\n" +
			"and commit the result as the next extract. Computed streams and exports follow once, at the end.\n" +
			"A pattern such as 'acme_*', or --all, fetches several streams, inputs before their readers.",
		Example: "  weft fetch google_ads report.csv --tag final\n" +
			"  weft fetch facebook_ads --at 2026-01-05T06:00:00Z --scheduled",
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case all:
				return arguments(0, 0)(cmd, args)
			case len(args) > 0 && project.IsPattern(args[0]):
				return arguments(1, 1)(cmd, args)
			}
			return arguments(1, 2)(cmd, args)
		},
		ValidArgsFunction: a.completeStreamAndFile,
		RunE: a.inProject(func(args []string) (err error) {
			if request.At, err = parseTime(at, a.project.Zone); err != nil {
				return err
			}
			if request.Step, err = parseStep(step); err != nil {
				return err
			}
			defer a.watchFetches(&request.Options)()
			if all || project.IsPattern(args[0]) {
				return a.fetchAll(append(args, "*")[0], request)
			}
			request.Stream = args[0]
			if len(args) > 1 {
				request.File, request.Input = args[1], adhoc.Piped(a.ctx, args[1])
			}
			if request.Input != nil {
				request.File = filepath.Base(adhoc.DisplayName(request.File))
			}
			return a.fetch(request)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&at, "at", "", "the extract's date, as an RFC 3339 `TIME` (default: now)")
	flags.BoolVar(&request.Scheduled, "scheduled", false, "make that date a slot, which is committed once")
	flags.BoolVar(&request.Replace, "replace", false, "let other bytes for a committed slot become a new revision")
	flags.StringVar(&request.Window.From, "from", "", "the first `DAY` that the extract covers")
	flags.StringVar(&request.Window.To, "to", "", "the last `DAY` that the extract covers")
	flags.StringVar(&step, "step", "", "backfill from --from to --to, with one extract for so many `DAYS`, such as 7d")
	flags.BoolVar(&all, "all", false, "fetch every stream that has a source")
	flags.StringArrayVar(&request.Tags, "tag", nil, "give the extract this `TAG`")
	addDroppedColumnsFlag(cmd, &request.Options)
	addReadFlags(flags, &request.Read)
	return cmd
}

func addDroppedColumnsFlag(cmd *cobra.Command, options *fetch.Options) {
	cmd.Flags().BoolVar(&options.AllowDroppedColumns, "allow-dropped-columns", false,
		"take a file that shares no column with the last one, and let a history or a computed stream lose columns")
	cmd.Flags().BoolVar(&options.AllowEmpty, "allow-empty", false, "let an extract without rows remove rows from its history")
}

func (a *app) fetch(request fetch.Request) error {
	outcomes, err := a.reportOutcomes(&request.Options, func() ([]*fetch.Outcome, error) { return fetch.Run(a.ctx, a.project, request) })
	own := func(o *fetch.Outcome) bool { return o.Stream == request.Stream }
	if err == nil && !slices.ContainsFunc(outcomes, own) {
		a.reports().Printf("%s: no new file matches %s", request.Stream, a.project.Streams[request.Stream].FedBy())
	}
	return err
}

func (a *app) fetchAll(pattern string, request fetch.Request) error {
	streams, err := a.project.Select([]string{pattern})
	if err != nil {
		return err
	}
	outcomes, err := a.reportOutcomes(&request.Options, func() ([]*fetch.Outcome, error) {
		return fetch.RunAll(a.ctx, a.project, streams, request)
	})
	if err == nil && len(outcomes) == 0 {
		a.reports().Printf("no source has a new file")
	}
	return err
}

// parseStep reads a number of days, such as 7d.
func parseStep(text string) (int, error) {
	const maxDays = 100_000
	days, err := strconv.Atoi(strings.TrimSuffix(text, "d"))
	if text != "" && (err != nil || days < 1 || days > maxDays) {
		return 0, errs.Usagef("--step %q is not a number of days; write one such as 7d", text)
	}
	return days, nil
}

// parseTime reads RFC 3339, and also a day or a time without an offset, which are in the project's zone.
func parseTime(text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	// RFC 3339 allows a space for the T, as `date --rfc-3339` and Python write it, and small letters.
	strict := strings.ToUpper(strings.Replace(text, " ", "T", 1))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if date, err := time.ParseInLocation(layout, strict, zone); err == nil && date.Year() > 1 && date.Year() < 9999 {
			return date, nil
		}
	}
	return time.Time{}, errs.Usagef("--at %q is not a time; write one such as 2026-01-05T06:00:00+01:00", text)
}

// watchFetches makes the options record how each fetch ends, and returns the function that sends the project's alerts
// afterwards. A receiver that is down fails no command.
func (a *app) watchFetches(options *fetch.Options) (sendAlerts func()) {
	monitor := &alert.Monitor{Started: a.project.Now()}
	var ended []alert.Fetch
	options.Ended = func(stream string, err error) { ended = append(ended, alert.Fetch{Stream: stream, Err: err}) }
	return func() {
		if a.ctx.Err() != nil {
			return // an interrupt is no failure
		}
		looked := monitor.Look(a.ctx, a.project, ended...)
		if err := cmp.Or(monitor.Send(a.ctx, a.project), looked); err != nil {
			a.stderr.Labelf(terminal.Yellow, "warning: ", "%v", err)
		}
	}
}
