package extracts

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/extracts/internal/linelog"
	"github.com/weft/weft/internal/durable"
)

// Delete removes extracts with all their revisions: all of them or, even if it is killed, none. It fails
// if an extract that would stay was built from one of them.
func (s *Store) Delete(ctx context.Context, refs ...Ref) error {
	_, err := s.remove(ctx, false, func(l *lineage) ([]Ref, error) { return refs, l.checkDeletable(refs) })
	return err
}

// Deletable returns an error if [Store.Delete] would refuse these extracts. With results, it first adds the computed
// extracts that were built from them, directly or not.
func (s *Store) Deletable(refs []Ref, withResults bool) ([]Ref, error) {
	l, err := s.lineage()
	if err != nil {
		return nil, err
	}
	all := slices.Clone(refs)
	for i := 0; withResults && i < len(all); i++ {
		for _, ref := range l.dependants(all[i]) {
			if l.records[ref].Kind() == "computed" && !slices.Contains(all, ref) {
				all = append(all, ref)
			}
		}
	}
	return all, l.checkDeletable(all)
}

func (l *lineage) checkDeletable(refs []Ref) error {
	going := map[string]map[int]*record{} // by stream, as checkNeedsNoFreedRows takes them
	for _, ref := range refs {
		if going[ref.Stream] == nil {
			going[ref.Stream] = map[int]*record{}
		}
		going[ref.Stream][ref.Number] = nil
	}
	for _, ref := range refs {
		if l.records[ref] == nil {
			return notFound(ref.String())
		}
		staying := slices.DeleteFunc(l.dependants(ref), func(other Ref) bool {
			_, goes := going[other.Stream][other.Number]
			return goes
		})
		if len(staying) == 0 {
			continue
		}
		advice := "delete what depends on it first, or along with it"
		if l.records[staying[0]].Kind() == "computed" {
			advice += ", as --with-results does"
		}
		return fmt.Errorf("%s cannot be deleted, because it went into %s; %s", ref, listRefs(staying), advice)
	}
	for stream, changed := range going {
		if err := l.views[stream].checkNeedsNoFreedRows(context.Background(), changed); err != nil {
			return fmt.Errorf("%s cannot be deleted: %w", listRefs(refs), err)
		}
	}
	return nil
}

func listRefs(refs []Ref) string {
	const maxListed = 50
	var names []string
	for _, ref := range refs[:min(len(refs), maxListed)] {
		names = append(names, ref.String())
	}
	if rest := len(refs) - maxListed; rest > 0 {
		names[maxListed-1] += fmt.Sprintf(" and %d more", rest)
	}
	return strings.Join(names, ", ")
}

// Retention says which extracts are old.
type Retention struct {
	// Cutoffs has, by stream, the date before which its extracts are old.
	Cutoffs map[string]time.Time
	// Now keeps an extract that is dated in the future from counting as its stream's latest.
	Now time.Time
	// Needed, if set, returns extracts that stay whatever their age. A prune asks while nothing can be committed.
	Needed func() (map[Ref]bool, error)
	// DryRun only says what would go.
	DryRun bool
}

// Prune removes and returns the old extracts, except for each stream's latest, those that are needed, and those that a
// kept one was built from.
func (s *Store) Prune(ctx context.Context, keep Retention) ([]Ref, error) {
	if !keep.DryRun {
		return s.remove(ctx, true, keep.prunable)
	}
	l, err := s.lineage()
	if err != nil {
		return nil, err
	}
	return keep.prunable(l)
}

func (keep Retention) prunable(l *lineage) ([]Ref, error) {
	old := map[Ref]bool{}
	for ref, r := range l.records {
		inHistory := l.views[ref.Stream].rule != nil && r.Status == Completed
		if cutoff, ok := keep.Cutoffs[ref.Stream]; ok && r.Date.Before(cutoff) && !inHistory {
			old[ref] = true
		}
	}
	for stream, view := range l.views {
		for _, orFailed := range []bool{false, true} {
			latest, err := view.Newest(func(e Entry) bool { return !e.Date.After(keep.Now) && (orFailed || e.Status == Completed) })
			if err != nil {
				return nil, err
			}
			if latest != nil {
				delete(old, Ref{stream, latest.Number})
			}
		}
	}
	if keep.Needed != nil && len(old) > 0 {
		needed, err := keep.Needed()
		if err != nil {
			return nil, err
		}
		for ref := range needed {
			delete(old, ref)
		}
	}
	kept := slices.DeleteFunc(slices.Collect(maps.Keys(l.records)), func(ref Ref) bool { return old[ref] })
	for i := 0; i < len(kept) && len(old) > 0; i++ {
		for _, input := range expand(l.records[kept[i]].BuiltFrom) {
			if old[input] && l.records[input].Status == Completed {
				delete(old, input)
				kept = append(kept, input)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(old), compareRefs), nil
}

// remove deletes what choose returns: first from the journals, which is final, and then from the disk.
func (s *Store) remove(ctx context.Context, forAge bool, choose func(*lineage) ([]Ref, error)) ([]Ref, error) {
	l, refs, err := s.markDeleted(ctx, forAge, choose)
	if err != nil {
		return nil, err
	}
	// This also finishes the work of a delete that was killed.
	for stream := range l.views {
		names, err := s.fs.Folders(stream)
		if err != nil {
			return refs, durable.Failed(err)
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			number, _, ok := parseFolder(name)
			return !ok || !l.deleted[Ref{stream, number}]
		})
		if len(names) == 0 {
			continue
		}
		// The parts go first, so that the folders show after a kill that there is more to do.
		if err := s.sweepStream(ctx, stream); err != nil {
			return refs, err
		}
		for _, name := range names {
			if err := s.fs.RemoveAll(path.Join(stream, name)); err != nil {
				return refs, err
			}
		}
	}
	return refs, nil
}

// markDeleted makes a delete final. The extracts may be in several journals, which cannot be written at once, so it
// first lists them in one line of their own. From then on every reader takes them for deleted.
func (s *Store) markDeleted(ctx context.Context, forAge bool, choose func(*lineage) ([]Ref, error)) (*lineage, []Ref, error) {
	unlock, err := s.fs.Lock(ctx, ".")
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	if err := s.finishDelete(); err != nil {
		return nil, nil, err
	}
	l, err := s.lineage()
	if err != nil {
		return nil, nil, err
	}
	refs, err := choose(l)
	if err != nil || len(refs) == 0 {
		return l, nil, err
	}
	for _, view := range l.views {
		// A lost line may be that of an extract which was built from one of them.
		if err := view.checkEnd(); err != nil {
			return nil, nil, err
		}
	}
	for _, ref := range refs {
		l.deleted[ref] = true
	}
	log, err := linelog.Open(s.fs, deletingFile, deletingDamaged)
	if err != nil {
		return nil, nil, err
	}
	ranges := Ranges(refs)
	for i := range ranges {
		ranges[i].Pruned = forAge
	}
	line, _ := json.Marshal(ranges)
	if err := log.Append(line); err != nil {
		return nil, nil, err
	}
	return l, refs, s.finishDelete()
}

// finishDelete moves the delete that is under way, if any, into the journals. The caller holds the store's lock.
func (s *Store) finishDelete() error {
	deleting, err := s.deleting()
	if err != nil {
		return err
	}
	lines, views := map[string][]record{}, map[string]*View{}
	for _, ref := range expand(deleting) {
		if views[ref.Stream] == nil {
			if views[ref.Stream], err = s.View(ref.Stream); err != nil {
				return err
			}
		}
		r, err := views[ref.Stream].last(ref.Number, 0)
		if r == nil {
			return cmp.Or(err, views[ref.Stream].damaged("has lost the lines about "+ref.String()))
		}
		lines[ref.Stream] = append(lines[ref.Stream], record{Entry: r.Entry, Deleted: true, Pruned: deleting[0].Pruned})
	}
	for stream, view := range views {
		if err := view.addLines(0, lines[stream]...); err != nil {
			return err
		}
	}
	return cmp.Or(s.fs.RemoveAll(deletingFile+linelog.NoteSuffix), s.fs.RemoveAll(deletingFile))
}

// deleting returns the extracts of a delete that is under way or was killed.
func (s *Store) deleting() (ranges []Range, err error) {
	var line []byte
	log, err := linelog.Open(s.fs, deletingFile, deletingDamaged)
	if err == nil {
		line, err = log.Previous()
	}
	if errors.Is(err, fs.ErrNotExist) { // the delete has just ended
		return nil, nil
	}
	if line == nil {
		return nil, err
	}
	return ranges, json.Unmarshal(line, &ranges)
}

func deletingDamaged(problem string) error {
	return &DamageError{Of: "the store", File: deletingFile, Problem: problem}
}
