package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/weft/weft/extracts"
)

// completeExtracts offers the project's streams and, after an @, a stream's extracts.
func (a *app) completeExtracts(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	if a.openProject() != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	offers := a.project.Library.Names()
	if stream, _, ok := strings.Cut(typed, "@"); ok {
		entries, _ := entriesOf(a.project, stream)
		offers = []string{stream + "@latest"}
		for _, e := range entries {
			offers = append(offers, cobra.CompletionWithDesc(extracts.Name(stream, e.Number), showDate(e.Date, a.project.Zone)))
		}
	}
	offers = slices.DeleteFunc(offers, func(offer string) bool { return !strings.HasPrefix(offer, typed) })
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// completeExtract is [app.completeExtracts] for the first argument alone.
func (a *app) completeExtract(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeExtracts(cmd, args, typed)
}

func (a *app) completeStream(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if strings.Contains(typed, "@") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeExtract(cmd, args, typed)
}

func (a *app) completeStreamAndFile(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 1 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return a.completeStream(cmd, args, typed)
}

// completeInput offers files, and extracts once an @ is typed.
func (a *app) completeInput(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if strings.Contains(typed, "@") {
		return a.completeExtracts(cmd, args, typed)
	}
	return nil, cobra.ShellCompDirectiveDefault
}

func (a *app) completeScriptAndInput(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return []string{"weft"}, cobra.ShellCompDirectiveFilterFileExt
	}
	return a.completeInput(cmd, args, typed)
}
