package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/adhoc"
	"github.com/weft/weft/cmd/weft/internal/destination"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// outputFlags say where a command's rows go.
type outputFlags struct {
	path, format, table string
	// target is nil for standard output.
	target  *destination.Target
	receipt destination.Receipt
}

func (f *outputFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.path, "output", "o", "", "write to this file or `ADDRESS`, on success only (default: standard output)")
	cmd.Flags().StringVar(&f.table, "table-name", "", "the `TABLE` to fill, if -o is a database")
	cmd.Flags().StringVar(&f.format, "to", "",
		"the output's `FORMAT`: "+strings.Join(format.Names(), ", ")+" (default: by its extension, or csv)")
}

// check gets a nil project outside one.
func (f *outputFlags) check(p *project.Project) error {
	if err := (format.Settings{Format: f.format}).Validate(); err != nil {
		return errs.Usagef("the output's %w", err)
	}
	if f.toStdout() {
		if f.table != "" {
			return errs.Usagef("--table-name needs a database; name one with -o")
		}
		return nil
	}
	var err error
	if f.target, err = (destination.Settings{To: f.path, Table: f.table, Format: f.format}).Open(""); err != nil {
		return errs.Usagef("-o %w", err)
	}
	if p == nil || f.target.Path() == "" {
		return nil
	}
	return p.CheckOutput(f.target.Path())
}

func (f *outputFlags) toStdout() bool { return f.path == "" || f.path == "-" }

// progress starts to show progress, unless the rows go to the terminal too.
func (a *app) progress(f *outputFlags) *terminal.Progress {
	if f.toStdout() && a.stdout.Width > 0 {
		return new(terminal.Output).Progress()
	}
	return a.reports().Progress()
}

func (f *outputFlags) write(run *engine.Run, data destination.Data) (err error) {
	if f.toStdout() || adhoc.CanBlock(os.Stat(f.target.Path())) {
		defer exitIfStuck(run.Context())()
	}
	if !f.toStdout() {
		f.receipt, err = f.target.Send(run, data)
		return err
	}
	var writer format.Writer
	err = writer.Write(run, os.Stdout, f.format, data.Rows)
	f.receipt.Respelled = writer.Respelled
	return err
}

// report says what a table was sent, and which columns were respelled.
func (f *outputFlags) report(out *terminal.Output) {
	if f.receipt.IsTable {
		out.Printf("%s", f.receipt)
	}
	printRespelled(out, "", f.receipt.Respelled)
}
