package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
)

func (a *app) rerunCommand() *cobra.Command {
	var options fetch.Options
	var asRecorded bool
	var stale staleFlags
	cmd := &cobra.Command{
		Use:   "rerun STREAM[@N[..M]] | --stale [STREAM]...",
		Short: "Add a revision from the kept file and today's scripts",
		Long: "Add a revision to an extract, by default the newest, from its kept file and today's scripts.\n" +
			"A rerun that fails changes nothing. With a range or --stale, extracts are remade in date order,\n" +
			"and computed streams and exports follow once, at the end.",
		Example:           "  weft rerun ads@3..9\n  weft rerun --stale --since 2026-01-01",
		ValidArgsFunction: a.completeExtract,
		Args: func(cmd *cobra.Command, args []string) error {
			if asRecorded && (stale.set || len(args) > 0 && project.IsRange(args[0])) {
				return errs.Usagef("--as-recorded is for one extract; name one, or leave it out")
			}
			return stale.orArguments(1)(cmd, args)
		},
		RunE: a.inProject(func(args []string) error {
			outcomes, err := a.reportOutcomes(&options, func() ([]*fetch.Outcome, error) {
				switch {
				case stale.set:
					selection, err := stale.selection(a.project, args)
					if err != nil {
						return nil, err
					}
					return fetch.RerunStale(a.ctx, a.project, selection, options)
				case project.IsRange(args[0]):
					r, err := project.ParseRange(args[0])
					if err != nil {
						return nil, err
					}
					return fetch.RerunRange(a.ctx, a.project, r, options)
				}
				return fetch.Rerun(a.ctx, a.project, args[0], asRecorded, options)
			})
			if err == nil && len(outcomes) == 0 {
				a.reports().Printf("nothing is stale")
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&asRecorded, "as-recorded", false,
		"use the scripts, parameters and revisions in the manifest, which gives the same bytes")
	stale.add(cmd, "remake all that is stale, due or failed: in these streams and their readers, or in all")
	addDroppedColumnsFlag(cmd, &options)
	return cmd
}

// staleFlags are --stale and --since.
type staleFlags struct {
	set   bool
	since string
}

func (f *staleFlags) add(cmd *cobra.Command, usage string) {
	cmd.Flags().BoolVar(&f.set, "stale", false, usage)
	cmd.Flags().StringVar(&f.since, "since", "", "with --stale, leave out the extracts before this `DAY`")
}

// orArguments accepts any streams with --stale, and otherwise just so many arguments.
func (f *staleFlags) orArguments(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case f.set:
			return nil
		case f.since != "":
			return errs.Usagef("--since goes with --stale")
		}
		return arguments(count, count)(cmd, args)
	}
}

func (f *staleFlags) selection(p *project.Project, patterns []string) (s fetch.Selection, err error) {
	if f.since != "" {
		if s.Since, err = time.ParseInLocation(time.DateOnly, f.since, p.Zone); err != nil {
			return s, errs.Usagef("--since %q is not a day; write one such as 2026-01-05", f.since)
		}
	}
	s.Streams, err = p.Select(patterns)
	return s, err
}
