package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/authoring"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/internal/phrase"
)

func (a *app) fmtCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "fmt [PATH]...",
		Short: "Put scripts in the standard layout",
		Long:  "Rewrite these scripts, or those in these folders and below, and list the ones that changed.",
		RunE:  func(_ *cobra.Command, args []string) error { return a.format(a.pathsOrHere(args), check) },
	}
	cmd.Flags().BoolVar(&check, "check", false, "change nothing, and fail if a script would change")
	return cmd
}

// pathsOrHere returns the paths that a command was given, or else the folder that it works in.
func (a *app) pathsOrHere(args []string) []string {
	if len(args) == 0 {
		return []string{cmp.Or(a.dir, ".")}
	}
	return args
}

func notThere(err error) error { return errs.Usagef("%w; check the path", err) }

func (a *app) format(paths []string, check bool) error {
	scripts, err := authoring.FindScripts(paths)
	if err != nil {
		return notThere(err)
	}
	changed := []string{}
	for _, script := range scripts {
		differs, failure := authoring.FormatFile(script, !check)
		err = errors.Join(err, failure)
		if differs && failure == nil {
			changed = append(changed, script)
		}
	}
	if a.json {
		err = errors.Join(err, a.printJSON(changed))
	} else {
		for _, script := range changed {
			a.stdout.Printf("%s", script)
		}
	}
	if err == nil && check && len(changed) > 0 {
		return fmt.Errorf("%s would change; run `weft fmt`", phrase.Count(len(changed), "script"))
	}
	return err
}
