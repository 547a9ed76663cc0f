package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/authoring"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/instructions"
	"github.com/weft/weft/internal/phrase"
)

func (a *app) helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [NAME]",
		Short:   "Describe a command, an instruction or a function",
		Example: "  weft help join\n  weft help instructions\n  weft help functions",
		GroupID: "scripts",
		ValidArgsFunction: func(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
			return helpTopics(cmd.Root()), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.help(cmd.Root(), args) },
	}
}

func (a *app) help(root *cobra.Command, args []string) error {
	topic := strings.Join(args, " ")
	found := authoring.Help(a.stdout, topic)
	if command, rest, err := root.Find(args); err == nil && len(rest) == 0 {
		command.InitDefaultHelpFlag()
		command.InitDefaultVersionFlag()
		return command.Help()
	}
	if found || authoring.HelpForeign(a.stdout, topic) {
		return nil
	}
	_ = a.openProject() // without one, there are no definitions to look through
	if authoring.HelpDefinitions(a.stdout, topic, a.project) {
		return nil
	}
	hint := instructions.Hint(topic, helpTopics(root))
	return errs.Usagef("there is no help on %s; %s", phrase.Quote(topic), hint)
}

func helpTopics(root *cobra.Command) []string {
	topics := authoring.Topics()
	for _, command := range root.Commands() {
		if command.IsAvailableCommand() {
			topics = append(topics, command.Name())
		}
	}
	return topics
}
