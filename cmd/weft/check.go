package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/adhoc"
	"github.com/weft/weft/cmd/weft/internal/authoring"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fixture"
)

func (a *app) checkCommand() *cobra.Command {
	var flags scriptFlags
	var input string
	cmd := &cobra.Command{
		Use:   "check [SCRIPT]...",
		Short: "Report every error in scripts, running nothing",
		Long: "Check these scripts, or else the project and the scripts of all its streams. A stream's script is checked\n" +
			"against the columns of the stream's newest file, and any script against those of --input.",
		Example: "  weft check\n  weft check enrich.weft --input facebook.csv --stream google_ads=google.csv",
		RunE: a.anywhere(func(args []string) error {
			options, err := flags.options()
			if err != nil {
				return err
			}
			var checked []authoring.Checked
			switch {
			case len(args) > 0:
				checked, err = a.checkPaths(args, input, options)
			case input != "" || len(options.Streams) > 0:
				err = errs.Usagef("--input and --stream are for a named script; write `weft check SCRIPT --input FILE`")
			default:
				checked, err = a.checkProject(options.Params)
			}
			return errors.Join(a.printChecked(checked), err)
		}),
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&input, "input", "", "check against the columns of this `INPUT`: a file or STREAM@N")
	return cmd
}

func (a *app) checkPaths(paths []string, input string, o adhoc.Options) ([]authoring.Checked, error) {
	scripts, err := authoring.FindScripts(paths)
	if err != nil {
		return nil, notThere(err)
	}
	var all []authoring.Checked
	for _, script := range scripts {
		if fixture.IsFixtureScript(script) && slices.ContainsFunc(paths, isFolder) {
			continue // its streams are its own, and it may be wrong on purpose
		}
		checked, err := a.checkScript(script, input, o)
		if err != nil {
			return all, err
		}
		all = append(all, checked...)
	}
	return all, nil
}

// checkScript checks a script for each stream that runs it, unless it is given files of its own or none does.
func (a *app) checkScript(script, input string, o adhoc.Options) ([]authoring.Checked, error) {
	if a.project != nil && input == "" && len(o.Streams) == 0 {
		if uses, err := authoring.CheckUses(a.ctx, a.project, script, o.Params); uses != nil || err != nil {
			return uses, err
		}
	}
	o.NoInput = input == ""
	job, err := adhoc.Open(a.ctx, a.project, script, input, o)
	if err != nil {
		return nil, err
	}
	defer job.Close()
	return []authoring.Checked{authoring.Check(job.Script, job.Input.Rows.Header, "no --input is given", job.Env)}, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (a *app) checkProject(params map[string]string) (all []authoring.Checked, err error) {
	if err := a.openProject(); err != nil {
		return nil, err
	}
	_, err = a.project.Graph()
	for _, name := range a.project.Names() {
		checked, failure := authoring.CheckStream(a.ctx, a.project, a.project.Streams[name], params)
		all, err = append(all, checked...), errors.Join(err, failure)
	}
	return all, err
}

// printChecked lists the scripts, and returns their errors.
func (a *app) printChecked(all []authoring.Checked) error {
	var failures []error
	for _, c := range all {
		status, subject := fixture.Passed, c.Script
		if c.Stream != "" {
			subject += " for " + c.Stream
		}
		if c.Err != nil {
			status = fixture.Failed
			// A script that several streams share has most of its errors for each.
			if !slices.ContainsFunc(failures, func(err error) bool { return err.Error() == c.Err.Error() }) {
				failures = append(failures, c.Err)
			}
		}
		if !a.json && !a.quiet {
			a.printStatus(status, subject, c.Notes)
		}
	}
	if a.json {
		failures = append(failures, a.printJSON(list(all)))
	}
	return errors.Join(failures...)
}
