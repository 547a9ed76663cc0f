package backlog

import (
	"context"
	"slices"
	"time"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

// Pruned is the extracts that keep_days deletes, and those of histories of which it frees what is not needed.
type Pruned struct{ Deleted, Freed []extracts.Ref }

// Prune applies each stream's keep_days. A dry run only says what that would do.
func Prune(ctx context.Context, p *project.Project, dryRun bool) (pruned Pruned, err error) {
	keep := extracts.Retention{Cutoffs: map[string]time.Time{}, Now: p.Now(), DryRun: dryRun}
	for name, stream := range p.Streams {
		if stream.KeepDays != nil {
			keep.Cutoffs[name] = keep.Now.In(p.Zone).AddDate(0, 0, -*stream.KeepDays)
		}
	}
	keep.Needed = func() (map[extracts.Ref]bool, error) { return needed(p) }
	if pruned.Deleted, err = p.Library.Store.Prune(ctx, keep); err == nil {
		pruned.Freed, err = p.Library.Store.Free(ctx, keep, p.Limits)
	}
	return pruned, err
}

// needed returns the extracts with work left to do on them. Only the store remembers that work, so it would go with them.
func needed(p *project.Project) (map[extracts.Ref]bool, error) {
	graph, err := p.Graph()
	if err != nil {
		return nil, err
	}
	survey, all := New(p, graph, nil), map[extracts.Ref]bool{}
	isPruned := func(name string) bool { return p.Streams[name] != nil && p.Streams[name].KeepDays != nil }
	for _, name := range graph.Order {
		if isPruned(name) && len(p.Streams[name].Exports) > 0 {
			err = addUnexported(all, p, name)
		}
		if err == nil && p.IsComputed(name) && slices.ContainsFunc(graph.Reads[name], isPruned) {
			err = addInputsOfUnmade(all, survey, name)
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func addUnexported(all map[extracts.Ref]bool, p *project.Project, stream string) error {
	view, err := p.Library.View(stream)
	if err != nil {
		return err
	}
	due, err := view.ExportsDue()
	for _, e := range due {
		all[extracts.Ref{Stream: stream, Number: e.Number}] = true
	}
	return err
}

// addInputsOfUnmade adds, for each result that is due or has failed, its extract of from and each input's latest by then.
func addInputsOfUnmade(all map[extracts.Ref]bool, survey *Survey, stream string) error {
	s, err := survey.Stream(stream)
	if err != nil {
		return err
	}
	tasks, err := s.results(Recent)
	for _, t := range tasks {
		if t.State != Due && t.State != Failed {
			continue
		}
		all[t.From.Ref()] = true
		for name, view := range s.inputs {
			if latest, err := view.LatestAt(t.AsOf); err != nil {
				return err
			} else if latest != nil {
				all[extracts.Ref{Stream: name, Number: latest.Number}] = true
			}
		}
	}
	return err
}
