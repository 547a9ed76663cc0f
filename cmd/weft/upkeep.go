package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/tags"
)

func (a *app) tagCommand() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:               "tag STREAM@N TAG...",
		Short:             "Add tags to an extract, or remove them",
		Args:              arguments(2, -1),
		ValidArgsFunction: a.completeExtract,
		RunE:              a.inProject(func(args []string) error { return a.tag(args[0], args[1:], remove) }),
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "remove the tags")
	return cmd
}

func (a *app) tag(address string, names []string, remove bool) error {
	ref, err := a.project.Own(address)
	if err != nil {
		return err
	}
	if err := tags.Check(names...); err != nil {
		return errs.Usage(err)
	}
	added, removed := names, []string(nil)
	if remove {
		added, removed = nil, names
	}
	now, err := a.project.Library.Store.Tag(a.ctx, ref, added, removed)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(map[string]any{"extract": ref.String(), "tags": list(now)})
	}
	a.reports().Printf("%s: %s", ref, cmp.Or(now.String(), "no tags"))
	return nil
}

func (a *app) deleteCommand() *cobra.Command {
	var withResults bool
	cmd := &cobra.Command{
		Use:               "delete STREAM@N[..M]...",
		Short:             "Delete extracts with all their revisions",
		Long:              "Delete extracts for good, unless an extract that would stay was built from one of them.",
		Args:              arguments(1, -1),
		ValidArgsFunction: a.completeExtracts,
		RunE: a.inProject(func(args []string) error {
			var refs []extracts.Ref
			for _, address := range args {
				some, err := a.project.OwnAll(address)
				if err != nil {
					return err
				}
				refs = append(refs, some...)
			}
			deleted, outcomes, err := fetch.Delete(a.ctx, a.project, refs, withResults, fetch.Options{})
			if len(deleted) > 0 {
				err = errors.Join(err, a.printRemoved("deleted", deleted))
			}
			for _, outcome := range outcomes {
				err = errors.Join(err, a.printOutcome(outcome))
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&withResults, "with-results", false,
		"also delete the computed extracts that were built from them, and make those anew")
	return cmd
}

func (a *app) pruneCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Delete extracts that are older than keep_days",
		Long: "Delete the extracts that are older than their stream's keep_days, but never a stream's latest,\n" +
			"nor one that a kept extract was built from, or that an export or a result still needs.\n" +
			"Of a history's old extracts, free only the received files and the rows that have been replaced.",
		Args: arguments(0, 0),
		RunE: a.inProject(func([]string) error { return a.prune(dryRun) }),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "list them and delete nothing")
	return cmd
}

func (a *app) prune(dryRun bool) error {
	pruned, err := backlog.Prune(a.ctx, a.project, dryRun)
	if err != nil {
		return err
	}
	deleted, freed := "deleted", "freed"
	if dryRun {
		deleted, freed = "would delete", "would free"
	}
	if len(pruned.Deleted)+len(pruned.Freed) == 0 {
		a.reports().Printf("nothing to prune")
	}
	if a.json && len(pruned.Freed) > 0 {
		return a.printJSON(map[string][]string{jsonName(deleted): names(pruned.Deleted), jsonName(freed): names(pruned.Freed)})
	}
	for _, ref := range pruned.Freed {
		a.stdout.Printf("%s the received file and the replaced rows of %s", freed, ref)
	}
	return a.printRemoved(deleted, pruned.Deleted)
}

func jsonName(verb string) string { return strings.ReplaceAll(verb, " ", "_") }

func names(refs []extracts.Ref) []string {
	all := make([]string, len(refs))
	for i, ref := range refs {
		all[i] = ref.String()
	}
	return all
}

func (a *app) printRemoved(verb string, refs []extracts.Ref) error {
	if a.json {
		return a.printJSON(map[string][]string{jsonName(verb): names(refs)})
	}
	for _, ref := range refs {
		a.stdout.Printf("%s %s", verb, ref)
	}
	return nil
}

func (a *app) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check every stored file against its checksum, and that no input is lost",
		Args:  arguments(0, 0),
		RunE: a.inProject(func([]string) error {
			result, err := a.project.Library.Verify(a.ctx)
			if err != nil {
				return err
			}
			if a.json {
				err = a.printJSON(result)
			}
			if len(result.Problems) > 0 {
				return fmt.Errorf("the store has %s:\n%s", phrase.Count(len(result.Problems), "problem"),
					strings.Join(result.Problems, "\n"))
			}
			a.reports().Printf("all is well: %s, %s, %s", phrase.Count(result.Extracts, "extract"),
				phrase.Count(result.Revisions, "revision"), humanize.Bytes(uint64(result.Bytes)))
			return err
		}),
	}
}
