package extracts

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"
)

// Start names the revision that a computed extract is the result for.
type Start struct {
	Stream   string `json:"stream"`
	Number   int    `json:"number"`
	Revision int    `json:"revision"`
	// Rank is the number of the fetched extract at the head of the chain. It orders the results of one date.
	Rank int `json:"rank"`
}

// AsStart returns the [Start] of a result for this extract of a stream.
func (e Entry) AsStart(stream string) Start {
	return Start{stream, e.Number, e.Revision, cmp.Or(e.From.Rank, e.Number)}
}

// Ref leaves out the revision.
func (s Start) Ref() Ref { return Ref{s.Stream, s.Number} }

// Start returns the revision that a computed extract was made from, also in format version 1. It is zero for any other.
func (m *Manifest) Start() Start {
	for _, input := range m.Inputs {
		if input.Role == FromRole {
			return Start{input.Stream, input.Extracts[0].Number, input.Extracts[0].Revision, m.From.Rank}
		}
	}
	return m.From // it failed before it read anything
}

// Failure is why a computed extract could not be made, or made again.
type Failure struct {
	Error string `json:"error"`
	// Basis sums up the scripts and inputs that were tried, so that the same are not tried again and again.
	Basis string `json:"basis"`
}

// HasFailed reports whether the last attempt at an extract has failed, even if an earlier revision is completed.
func (e Entry) HasFailed() bool { return e.Status == Failed || e.Failure != Failure{} }

// NoteFailure records that an extract could not be made again. Its next revision clears that.
func (s *Store) NoteFailure(ctx context.Context, ref Ref, failure Failure) error {
	return s.update(ctx, ref, func(e *Entry) { e.Failure = failure })
}

// Result is an extract that may be gone.
type Result struct {
	Entry
	Deleted, Pruned bool
}

// Results returns the extracts that are dated at or after a time, deleted ones too, newest first. Format version 1 has
// From only in the manifest, without a rank. It does not say why an extract was deleted, so that counts as pruned.
func (v *View) Results(since time.Time) ([]Result, error) {
	records, err := v.collect(func(r *record) bool { return !r.Date.Before(since) }, func(rest summary) bool { return rest.Newest.Before(since) })
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(records))
	for i, r := range records {
		unlinked := r.From == Start{} && r.Kind() == "computed"
		results[i] = Result{r.Entry, r.Deleted, r.Pruned || r.Deleted && (unlinked || r.FormatVersion == 1)}
		if unlinked && !r.Deleted {
			x, err := v.open(r)
			if err != nil {
				return nil, err
			}
			results[i].From = x.Start()
		}
	}
	return results, nil
}

// CommittedAfter returns the completed extracts that got their data, or new data, after the stream had had this many
// [View.Commits]. It reads only that far back.
func (v *View) CommittedAfter(commits int) ([]Entry, error) {
	var entries []Entry
	seen := map[int]bool{}
	for back := 0; ; back++ {
		r, err := v.record(back)
		if r == nil || r.SoFar.Commits <= commits {
			return entries, err
		}
		before, err := v.record(back + 1)
		if err != nil {
			return nil, err
		}
		if seen[r.Number] || before != nil && before.SoFar.Commits == r.SoFar.Commits {
			continue
		}
		seen[r.Number] = true
		if now := v.byNumber[r.Number][0]; !now.Deleted {
			entries = append(entries, now.Entry)
		}
	}
}

// ExportsDue returns the extracts whose export is still to be written, newest first. It reads only as far back as the
// oldest of them.
func (v *View) ExportsDue() ([]Entry, error) {
	due, err := v.exportsDue()
	return slices.SortedFunc(maps.Values(due), NewestFirst), err
}

func (j *journal) exportsDue() (map[int]Entry, error) {
	due, count := map[int]Entry{}, j.summary().ExportsDue
	err := j.walk(func(r *record) {
		if r.ExportDue && !r.Deleted {
			due[r.Number] = r.Entry
		}
	}, func(summary) bool { return count != nil && len(due) == *count })
	return due, err
}

// Pruned returns the numbers of the extracts that were removed for their age, and not by hand.
func (v *View) Pruned() (numbers []int, err error) {
	err = v.walk(func(r *record) {
		if r.Pruned {
			numbers = append(numbers, r.Number)
		}
	}, nil)
	return numbers, err
}
