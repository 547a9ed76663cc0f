package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/instructions"
	"github.com/weft/weft/internal/engine"
)

// The exit statuses.
const (
	statusDone   = 0
	statusFailed = 1
	statusWrong  = 2
	// statusSignal is added to the number of the signal that ended the command, as shells do.
	statusSignal = 128
)

// app is one call of weft.
type app struct {
	// ctx ends at the first signal.
	ctx context.Context
	// project is nil until it is opened, and for a command that runs outside one.
	project        *project.Project
	stdout, stderr *terminal.Output

	dir    string
	memory int64
	json   bool
	quiet  bool

	// started says that the command line has been understood, so that an error is no longer one of usage.
	started bool
}

func execute(args []string) int {
	a := &app{ctx: watchSignals(), stdout: terminal.New(os.Stdout), stderr: terminal.New(os.Stderr)}
	root := a.rootCommand()
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err = cmp.Or(err, a.stdout.Err()); err == nil || isClosedPipe(err) {
		return statusDone
	}
	if stopped, ok := errors.AsType[interruption](context.Cause(a.ctx)); ok {
		a.printError(stopped)
		return stopped.status()
	}
	a.printError(err)
	switch {
	case errs.IsUsage(err):
		return statusWrong
	case cmd == root && len(args) > 0 && instructions.Find(args[0]) != nil:
		a.stderr.Printf("%s is an instruction: put it in a script for `weft run`, and see `weft help %[1]s`.", args[0])
		return statusWrong
	case !a.started:
		a.stderr.Printf("Run `%s --help` for its usage.", cmd.CommandPath())
		return statusWrong
	}
	return statusFailed
}

// isClosedPipe reports whether a reader of the output, such as head, has all it wants. A connection that a server has
// dropped fails with the same number, but is no file.
func isClosedPipe(err error) bool {
	ofFile, ok := errors.AsType[*fs.PathError](err)
	return ok && errors.Is(ofFile, syscall.EPIPE)
}

// printError leaves a script's errors at the start of their lines, where an editor looks for their places.
func (a *app) printError(err error) {
	label, text := "weft: ", strings.ReplaceAll(strings.TrimSpace(errs.WithAdvice(err)), "\t", "  ")
	if diagnostics, ok := errors.AsType[dsl.Errors](err); ok && strings.HasPrefix(text, diagnostics[0].String()) {
		label = ""
	}
	a.stderr.Labelf(terminal.Red, label, "%s", text)
}

// openProject opens the project of the call.
func (a *app) openProject() (err error) {
	open := project.Find
	if a.dir != "" {
		open = project.Open
	}
	if a.project, err = open(cmp.Or(a.dir, ".")); err == nil {
		a.project.Limits = a.limits()
	}
	return err
}

// inProject makes a cobra command's RunE of a function that needs the project.
func (a *app) inProject(do func(args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		if err := a.openProject(); err != nil {
			return err
		}
		return do(args)
	}
}

// anywhere is [app.inProject] for a function that also works outside a project.
func (a *app) anywhere(do func(args []string) error) func(*cobra.Command, []string) error {
	return func(_ *cobra.Command, args []string) error {
		if err := a.openProject(); err != nil && (a.dir != "" || !errors.Is(err, config.ErrNoProject)) {
			return err
		}
		return do(args)
	}
}

// limits returns the resources of a run, and tells the garbage collector to stay near them. The headroom is for
// batches in flight and for garbage: without it, the collector would run all the time once the budget is full.
func (a *app) limits() engine.Limits {
	const headroom = 24 << 20
	budget := a.memory
	if budget == 0 {
		budget = engine.DefaultMemory()
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(budget + max(budget/4, headroom))
	}
	return engine.Limits{Memory: budget}
}

// newRun returns a run within the call's limits. Close it.
func (a *app) newRun() *engine.Run { return engine.NewRun(a.ctx, a.limits()) }

// reports returns where reports and progress go.
func (a *app) reports() *terminal.Output {
	if a.quiet || a.json {
		return &terminal.Output{Writer: io.Discard}
	}
	return a.stderr
}

func (a *app) printJSON(value any) error { return writeJSON(a.stdout, value) }

// list makes a nil slice an empty one, which JSON writes as [] and not as null.
func list[S ~[]E, E any](items S) S { return append(S{}, items...) }

// writeJSON takes a closed pipe for success, so that it hides no failure of the command.
func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); !isClosedPipe(err) {
		return err
	}
	return nil
}

// setMemory reads --memory.
func (a *app) setMemory(text string) error {
	size, err := humanize.ParseBytes(text)
	if err != nil || size == 0 || size > math.MaxInt64/2 {
		return errors.New("write a size such as 64MiB or 2GB")
	}
	a.memory = int64(size)
	return nil
}
