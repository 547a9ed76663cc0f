package extracts

// keep_days takes no row from a history, so its old extracts stay. What goes is their received files, their older
// revisions' rows, and the parts of which other old extracts with the same tags have replaced every row. A file of the
// stream says what is left of each, so that freed files are not taken for lost ones.
//
// The invariant is that the freed extracts of each set of tags, laid over each other, need only parts that are left. More
// extracts only replace more, so then no choice of tags, as of any later date, needs a freed part either.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

// ErrFreed is wrapped by the error for what needs a received file or rows that keep_days has freed.
var ErrFreed = errors.New("keep_days has freed")

// remains is what is left of a freed extract.
type remains struct {
	Revision int `json:"revision"`
	// List is the file in that revision's folder that lists its Parts. Kept has the positions of those that are left.
	List  string `json:"list"`
	Parts int    `json:"parts"`
	Kept  []int  `json:"kept"`
}

func (r remains) lostRows() bool { return len(r.Kept) < r.Parts }

// freedExtracts is a stream's freed extracts, by number.
type freedExtracts map[int]remains

func (f freedExtracts) has(number, revision int) bool { return revision <= f[number].Revision }

func (d streamDir) readFreed() (freedExtracts, error) {
	freed, name := freedExtracts{}, path.Join(d.stream, freedFile)
	data, err := d.store.fs.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return freed, nil
	}
	if err == nil && (len(data) == 0 || !unpack(data, &freed)) {
		err = &DamageError{Of: "stream " + d.stream, File: name, Problem: durable.ChecksumDiffers}
	}
	return freed, err
}

// IsFreed reports whether keep_days has freed an extract's received file, so that it cannot be made again.
func (v *View) IsFreed(number int) (bool, error) {
	freed, err := v.freed()
	if err != nil {
		return false, err
	}
	r, err := v.find(number, 0)
	return r != nil && freed.has(number, r.Revision), err
}

// explainMissing takes the error of opening an extract's file. It tells a file that is lost from one that went with its
// extract, or was freed.
func (d streamDir) explainMissing(number int, file string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	now, err := d.reopen()
	if err != nil {
		return err
	}
	extract := Name(d.knownAs, number)
	if r, err := now.find(number, 0); r == nil && err == nil {
		return deletedMeanwhile(extract)
	}
	freed, err := now.freed()
	if _, isFreed := freed[number]; err != nil || !isFreed || now.isKept(number, freed[number], file) {
		return cmp.Or[error](err, &DamageError{Of: extract, File: file, Problem: "is missing"})
	}
	if strings.HasPrefix(path.Base(file), receivedStem) {
		return fmt.Errorf("%w the received file of %s", ErrFreed, extract)
	}
	return freedRowsError(extract)
}

func freedRowsError(extract string) error {
	return fmt.Errorf("%w the rows of %s that later extracts replaced, and they are needed here", ErrFreed, extract)
}

// isKept reports whether a file of a freed extract should still be there.
func (v *View) isKept(number int, left remains, file string) bool {
	name := path.Base(file)
	if name == manifestFile || strings.HasSuffix(name, pageFile("")) {
		return true
	}
	x, err := v.Extract(number, left.Revision)
	if err != nil {
		return true
	}
	list, err := x.readList(left.List, nil)
	return err != nil || slices.ContainsFunc(left.Kept, func(at int) bool { return partFile(list.Parts[at].Digest) == name })
}

// Free frees what the histories of a store no longer need of their old extracts, and returns those that were not freed
// before. It waits for their streams' locks.
func (s *Store) Free(ctx context.Context, keep Retention, limits engine.Limits) (all []Ref, err error) {
	commits := map[string]int{} // those that keep.Needed is sure to have seen
	for stream := range s.Histories {
		if _, limited := keep.Cutoffs[stream]; limited {
			view, err := s.View(stream)
			if err != nil {
				return nil, err
			}
			commits[stream] = view.Commits()
		}
	}
	var needed map[Ref]bool
	if keep.Needed != nil && len(commits) > 0 {
		if needed, err = keep.Needed(); err != nil {
			return nil, err
		}
	}
	run := engine.NewRun(ctx, limits)
	defer run.Close()
	for _, stream := range slices.Sorted(maps.Keys(commits)) {
		refs, err := s.freeStream(run, stream, keep, needed, commits[stream])
		if all = append(all, refs...); err != nil {
			return all, err
		}
	}
	return all, nil
}

func (s *Store) freeStream(run *engine.Run, stream string, keep Retention, needed map[Ref]bool, commits int) (_ []Ref, err error) {
	var w *Writer
	if !keep.DryRun {
		if w, err = s.Lock(run.Context(), stream); err != nil {
			return nil, err
		}
		defer w.Close()
	}
	for {
		view, err := s.View(stream)
		if err != nil {
			return nil, err
		}
		unseen, err := view.CommittedAfter(commits)
		if err != nil {
			return nil, err
		}
		old, fresh, err := view.oldExtracts(keep.Cutoffs[stream], keep.Now, func(number int) bool {
			return needed[Ref{stream, number}] || slices.ContainsFunc(unseen, func(e Entry) bool { return e.Number == number })
		})
		if err != nil || keep.DryRun || len(fresh) == 0 {
			return fresh, err
		}
		left, err := view.remainsOf(run, old, w)
		if err != nil {
			return nil, err
		}
		if done, err := w.markFreed(run.Context(), view, left); done || err != nil {
			return fresh, cmp.Or(err, w.removeDrafts())
		}
	}
}

// oldExtracts returns the extracts that are freed or are to be, and of those the latter. The latest is never. Nor is one
// that is needed, or any after it, which could free rows that the history had as of that one.
func (v *View) oldExtracts(cutoff, now time.Time, isNeeded func(number int) bool) (old []*record, fresh []Ref, err error) {
	freed, err := v.freed()
	if err != nil {
		return nil, nil, err
	}
	latest, err := v.LatestAt(now)
	if latest == nil {
		return nil, nil, err
	}
	needed, err := v.layers(func(e Entry) bool {
		return isNeeded(e.Number) && e.Date.Before(cutoff) && !freed.has(e.Number, e.Revision)
	})
	if err != nil {
		return nil, nil, err
	}
	if len(needed) > 0 {
		cutoff = needed[0].Date
	}
	old, err = v.layers(func(e Entry) bool {
		return freed.has(e.Number, e.Revision) || e.Date.Before(cutoff) && e.Number != latest.Number
	})
	for _, r := range old {
		if !freed.has(r.Number, r.Revision) {
			fresh = append(fresh, Ref{v.knownAs, r.Number})
		}
	}
	return old, fresh, err
}

// remainsOf lays extracts with the same tags over each other, and returns what holds of each.
func (v *View) remainsOf(run *engine.Run, extracts []*record, w *Writer) (freedExtracts, error) {
	left := freedExtracts{}
	for _, alike := range byTags(extracts) {
		h, err := v.layOver(history.State{}, *v.rule, alike, run.Workers)
		if err != nil {
			return nil, err
		}
		opened := h.pending
		if err := h.lay(run, w); err != nil {
			return nil, err
		}
		kept := map[int][]int{}
		for _, p := range h.table.Pieces {
			kept[p.Extract] = append(kept[p.Extract], p.Position)
		}
		for _, x := range opened {
			parts, list, err := x.partsIn(v.rule.Layout)
			if err != nil {
				return nil, err
			}
			left[x.Number] = remains{x.Revision, list, len(parts), kept[x.Number]}
		}
	}
	return left, nil
}

func byTags(extracts []*record) map[string][]*record {
	groups := map[string][]*record{}
	for _, r := range extracts {
		groups[r.Tags.String()] = append(groups[r.Tags.String()], r)
	}
	return groups
}

// markFreed makes it final, unless a tag or a delete has come since the view. It leaves a mark in staging, for which
// this writer or, after a kill, the next one sweeps the files away.
func (w *Writer) markFreed(ctx context.Context, view *View, left freedExtracts) (done bool, err error) {
	err = w.store.change(ctx, w.stream, func(now *View) error {
		if done = now.log.End() == view.log.End() && len(now.deleting) == len(view.deleting); !done {
			return nil
		}
		before, err := now.freed()
		if err != nil {
			return err
		}
		if err := before.checkHas(left, w.stream); err != nil {
			return err
		}
		if err := w.store.fs.MakeFolder(path.Join(w.stream, stagingDir, "freeing", partsDir)); err != nil {
			return err
		}
		return w.replaceFile(path.Join(w.stream, freedFile), pack(left))
	})
	return done, err
}

// checkHas returns an error unless all that is needed is still there.
func (f freedExtracts) checkHas(needed freedExtracts, stream string) error {
	for _, number := range slices.Sorted(maps.Keys(needed)) {
		left, ok := f[number]
		need := needed[number]
		if ok && left.List == need.List && left.Revision == need.Revision &&
			slices.ContainsFunc(need.Kept, func(at int) bool { return !slices.Contains(left.Kept, at) }) {
			return freedRowsError(Name(stream, number))
		}
	}
	return nil
}

// checkNeedsNoFreedRows refuses to delete or tag extracts if that would bring freed rows back. Changed has the new state
// of each, or nil if it goes.
func (v *View) checkNeedsNoFreedRows(ctx context.Context, changed map[int]*record) error {
	freed, err := v.freed()
	if err != nil || v.rule == nil || len(freed) == 0 {
		return err
	}
	before, err := v.layers(func(e Entry) bool { return freed.has(e.Number, e.Revision) })
	var after, touched []*record
	for _, r := range before {
		if now, ok := changed[r.Number]; !ok {
			after = append(after, r)
		} else if touched = append(touched, r); now != nil {
			after = append(after, now)
		}
	}
	if err != nil || len(touched) == 0 {
		return err
	}
	if len(v.rule.Keys) > 0 {
		// The keys of freed parts are not known, so any later extract may be what replaced them.
		for _, r := range after {
			if freed[r.Number].lostRows() && slices.ContainsFunc(touched, func(t *record) bool {
				return t.Number == r.Number || slices.Equal(t.Tags, r.Tags) && NewestFirst(t.Entry, r.Entry) < 0
			}) {
				return freedRowsError(Name(v.knownAs, r.Number))
			}
		}
		return nil
	}
	run := engine.NewRun(ctx, engine.Limits{Workers: 1})
	defer run.Close()
	needed, err := v.remainsOf(run, after, nil)
	return cmp.Or(err, freed.checkHas(needed, v.knownAs))
}

// skipFreed leaves out the freed parts of a history by keys. That is right if it has all the extracts that may have
// replaced their rows.
func (h *History) skipFreed(layers []history.Layer, lists []string) error {
	freed, err := h.view.readFreed() // as it is now, since the view may be old
	if err != nil || len(freed) == 0 {
		return err
	}
	all, err := h.view.layers(func(e Entry) bool { return freed.has(e.Number, e.Revision) })
	alike := byTags(all)
	for i, x := range h.pending {
		left, others := freed[x.Number], alike[x.Tags.String()]
		if left.Revision != x.Revision || left.List != lists[i] || !left.lostRows() {
			continue
		}
		if len(others) == 0 || !slices.Contains(h.layers, others[len(others)-1]) {
			return freedRowsError(x.Name)
		}
		for at := range layers[i].Parts {
			if !slices.Contains(left.Kept, at) {
				layers[i].Parts[at].Rows = 0
			}
		}
	}
	return err
}
