package main

import (
	"cmp"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/errs"
)

// version is set by a release build.
var version string

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "weft",
		Short: "Run transformation scripts over versioned data extracts",
		Long: "weft runs transformation scripts over the versioned extracts of datastreams.\n\n" +
			"Start with `weft init demo --fetch`, or go from file to file with `weft run SCRIPT INPUT`.",
		Version:          cmp.Or(version, moduleVersion()),
		SilenceUsage:     true,
		SilenceErrors:    true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
	}
	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "directory", "C", "", "the project's `DIR` (default: the nearest with a weft.toml)")
	flags.Func("memory", "the `SIZE` of the budget before rows spill to disk, such as 64MiB (default: a quarter of the machine's)", a.setMemory)
	flags.BoolVar(&a.json, "json", false, "write lists and reports as JSON")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "write no reports and no progress")
	_ = root.MarkPersistentFlagDirname("directory")

	addGroup(root, "scripts", "Scripts:",
		a.runCommand(),
		a.previewCommand(),
		a.explainCommand(),
		a.profileCommand(),
		a.checkCommand(),
		a.fmtCommand(),
		a.testCommand(),
		a.lspCommand(),
	)
	root.SetHelpCommand(a.helpCommand())
	addGroup(root, "project", "Projects:",
		a.initCommand(),
		a.fetchCommand(),
		a.serveCommand(),
		a.statusCommand(),
		a.listCommand(),
		a.showCommand(),
		a.exportCommand(),
		a.tagCommand(),
		a.diffCommand(),
		a.rerunCommand(),
		a.deleteCommand(),
		a.pruneCommand(),
		a.verifyCommand(),
	)
	return root
}

func addGroup(root *cobra.Command, id, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: id, Title: title})
	for _, command := range commands {
		command.GroupID = id
		root.AddCommand(command)
	}
}

func moduleVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

// arguments accepts from least to most arguments, where a negative most stands for any number.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return errs.Usagef("an argument is missing; the call is `%s`", cmd.UseLine())
		case most >= 0 && len(args) > most:
			return errs.Usagef("%q is one argument too many; the call is `%s`", args[most], cmd.UseLine())
		}
		return nil
	}
}
