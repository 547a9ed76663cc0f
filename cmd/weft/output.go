package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/adhoc"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// outputFlags say where a command's rows go.
type outputFlags struct {
	path, format string
	writer       format.Writer
}

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "write to this `FILE`, on success only (default: standard output)")
	cmd.Flags().StringVar(&f.format, "to", "",
		"the output's `FORMAT`: "+strings.Join(format.Names(), ", ")+" (default: by its extension, or csv)")
}

// check gets a nil project outside one.
func (f *outputFlags) check(p *project.Project) error {
	if err := (format.Settings{Format: f.format}).Validate(); err != nil {
		return errs.Usagef("the output's %w", err)
	}
	if err := config.CheckLocal("-o", f.path); err != nil {
		return errs.Usage(err)
	}
	if p == nil || f.toStdout() {
		return nil
	}
	return p.CheckOutput(f.path)
}

func (f *outputFlags) toStdout() bool { return f.file() == "" }

// file returns the path to write to, or nothing for standard output.
func (f *outputFlags) file() string {
	if f.path == "-" {
		return ""
	}
	return f.path
}

// progress starts to show progress, unless the rows go to the terminal too.
func (a *app) progress(f *outputFlags) *terminal.Progress {
	if f.toStdout() && a.stdout.Width > 0 {
		return new(terminal.Output).Progress()
	}
	return a.reports().Progress()
}

func (f *outputFlags) write(run *engine.Run, rows engine.Rows, closeInputs ...func()) error {
	if f.toStdout() || adhoc.CanBlock(os.Stat(f.path)) {
		defer exitIfStuck(run.Context())()
	}
	if f.toStdout() {
		return f.writer.Write(run, os.Stdout, f.format, rows)
	}
	return f.writer.WriteFile(run, f.path, f.format, rows, closeInputs...)
}
