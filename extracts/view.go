package extracts

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

// View is a stream as it was at one moment. It is for one goroutine.
type View struct {
	journal
	settings StreamSettings
	// rule is set if the stream has a history. Cumulative says that it is computed from one, so that each extract holds all.
	rule       *history.Rule
	cumulative bool
	// freed is read when it is first needed.
	freed func() (freedExtracts, error)

	// These spare a check of every extract of a reader from going through the whole journal for each.
	sorted []*record // the completed extracts, oldest first; nil until it is needed
	chain  chain
}

// View returns a stream as it is now. A stream that was never fetched is empty.
func (s *Store) View(stream string) (*View, error) { return s.viewAt(stream, math.MaxInt64) }

// viewAt returns a stream as it was when its journal ended at a byte.
func (s *Store) viewAt(stream string, end int64) (*View, error) {
	dir := streamDir{s, stream, stream}
	v := &View{journal: journal{streamDir: dir, byNumber: map[int][]*record{}}, freed: sync.OnceValues(dir.readFreed)}
	if rule, ok := s.Histories[stream]; ok {
		v.rule = &rule
	}
	if err := v.openAt(end); err != nil {
		return nil, err
	}
	return v, nil
}

// checkEnd notices a journal that has lost its end, in which a reader would find an older state.
func (v *View) checkEnd() error {
	return cmp.Or(v.checkNoFolder(v.NextNumber(), 1), v.checkLength())
}

// Commits counts the completed extracts and revisions that the stream has ever had.
func (v *View) Commits() int { return v.summary().Commits }

// NextNumber returns the number that the next extract gets.
func (v *View) NextNumber() int { return v.summary().Highest + 1 }

// entries is [journal.collect] without the deleted extracts.
func (v *View) entries(fits func(Entry) bool, settled func(rest summary) bool) (entries []Entry, err error) {
	found, err := v.collect(func(r *record) bool { return !r.Deleted && fits(r.Entry) }, settled)
	for _, r := range found {
		entries = append(entries, r.Entry)
	}
	return entries, err
}

// Entries returns all extracts, failed ones too, newest first.
func (v *View) Entries() ([]Entry, error) { return v.entries(everyEntry, nil) }

// Since returns the extracts that are dated at or after a time, newest first.
func (v *View) Since(date time.Time) ([]Entry, error) {
	return v.entries(func(e Entry) bool { return !e.Date.Before(date) }, func(rest summary) bool { return rest.Newest.Before(date) })
}

// Slot returns the completed extract of a slot, or nil.
func (v *View) Slot(date time.Time) (*Entry, error) {
	isOfSlot := func(e Entry) bool { return e.Scheduled && e.Status == Completed && e.Date.Equal(date) }
	return v.newest(isOfSlot, func(rest summary) bool { return rest.NewestSlot.Before(date) })
}

// Latest returns the newest completed extract, or nil.
func (v *View) Latest() (*Entry, error) {
	return v.Newest(func(e Entry) bool { return e.Status == Completed })
}

// Before returns the completed extract that comes before another by date, or nil.
func (v *View) Before(later Entry) (*Entry, error) {
	return v.Newest(func(e Entry) bool {
		return e.Status == Completed && e.Number != later.Number && NewestFirst(e, later) > 0
	})
}

// LatestAttempt returns the newest extract, completed or failed, or nil.
func (v *View) LatestAttempt() (*Entry, error) { return v.Newest(everyEntry) }

// LatestAt returns the newest completed extract that is not dated after a time, or nil.
func (v *View) LatestAt(at time.Time) (*Entry, error) {
	return v.Newest(func(e Entry) bool { return e.Status == Completed && !e.Date.After(at) })
}

// Newest returns the newest extract that fits, or nil.
func (v *View) Newest(fits func(Entry) bool) (*Entry, error) { return v.newest(fits, nil) }

// NewestSince is [View.Newest] among the extracts that are dated at or after a time.
func (v *View) NewestSince(date time.Time, fits func(Entry) bool) (*Entry, error) {
	return v.newest(func(e Entry) bool { return !e.Date.Before(date) && fits(e) }, func(rest summary) bool { return rest.Newest.Before(date) })
}

// newest also stops early if noneLeft says that the rest of the journal has none that fits.
func (v *View) newest(fits func(Entry) bool, noneLeft func(rest summary) bool) (*Entry, error) {
	var best newestSoFar
	err := v.walk(func(r *record) {
		if !r.Deleted && fits(r.Entry) {
			best.offer(r.Entry)
		}
	}, func(rest summary) bool { return best.beats(rest.Newest, rest) || noneLeft != nil && noneLeft(rest) })
	return best.Entry, err
}

// newestSoFar is the newest of the extracts that were offered to it.
type newestSoFar struct{ *Entry }

func (c *newestSoFar) offer(e Entry) {
	if c.Entry == nil || NewestFirst(e, *c.Entry) < 0 {
		c.Entry = &e
	}
}

// beats reports whether it is at least as new as any extract in the rest of the journal that is dated up to newest.
func (c newestSoFar) beats(newest time.Time, rest summary) bool {
	return c.Entry != nil && NewestFirst(*c.Entry, Entry{Date: newest, Number: rest.Highest, From: Start{Rank: math.MaxInt}}) <= 0
}

// choose is [Choice.Select] without the hidden extracts. Where one extract is wanted, it reads only the end
// of the journal.
func (v *View) choose(c Choice, now time.Time, hidden func(Entry) bool) ([]Used, error) {
	if near := v.nearest(c, now, hidden); len(near) > 0 {
		return c.Select(v.knownAs, near, now)
	}
	var latest, slot newestSoFar
	entries, err := v.entries(func(e Entry) bool {
		if reason, _ := c.reasonAgainst(e, now); reason == "" && !hidden(e) {
			latest.offer(e)
			if e.Scheduled && sameDay(e.Date, now) {
				slot.offer(e)
			}
		}
		return !hidden(e)
	}, func(rest summary) bool {
		noSlotToday := rest.NewestSlot.Before(now) && !sameDay(rest.NewestSlot, now)
		return (c.wantsOne() || c.history) && latest.beats(rest.Newest, rest) &&
			(latest.Scheduled || noSlotToday || slot.beats(rest.NewestSlot, rest))
	})
	if err != nil {
		return nil, err
	}
	return c.Select(v.knownAs, entries, now)
}

// nearest returns the few extracts among which a choice of one is made again, if all are in memory anyway.
func (v *View) nearest(c Choice, now time.Time, hidden func(Entry) bool) (near []Entry) {
	if c.gave == nil || !c.wantsOne() && !c.history || v.log.Unread() > 0 {
		return nil
	}
	all, _ := v.completed() // an error is met again in the full search
	for _, r := range slices.Backward(all) {
		if !c.ignoresDates() && r.Date.After(now) || !c.admits(r.Tags) || hidden(r.Entry) {
			continue
		}
		if near = append(near, r.Entry); r.Date.Before(now) && !sameDay(r.Date, now) {
			break
		}
	}
	return near
}

// Taken returns, by path, the file that last gave a completed extract, also if that has since been deleted.
func (v *View) Taken() (map[string]Received, error) {
	taken, numbers := map[string]Received{}, map[string]int{}
	err := v.walk(func(r *record) {
		if path := r.Received.Path; path != "" && r.Status == Completed && r.Number > numbers[path] {
			taken[path], numbers[path] = r.Received, r.Number
		}
	}, nil)
	return taken, err
}

// find returns the last line about a revision of an extract, where 0 stands for the newest. It returns nil if there
// is none or the extract is deleted.
func (v *View) find(number, revision int) (*record, error) {
	r, err := v.last(number, revision)
	if r == nil || r.Deleted {
		return nil, err
	}
	return r, nil
}

// mustFind is [View.find] for what should be there.
func (v *View) mustFind(number, revision int) (*record, error) {
	r, err := v.find(number, revision)
	if r != nil || err != nil {
		return r, err
	}
	if revision > 1 {
		return nil, notFound(fmt.Sprintf("%s, revision %d", Name(v.knownAs, number), revision))
	}
	return nil, notFound(Name(v.knownAs, number))
}

// Extract opens a revision of an extract, where 0 stands for the newest.
func (v *View) Extract(number, revision int) (*Extract, error) {
	r, err := v.mustFind(number, revision)
	if err != nil {
		return nil, err
	}
	if revision == 0 {
		return v.openNewest(r)
	}
	return v.open(r)
}

// Open opens what a search has found, as in v.Open(v.Latest()). If that is nothing, so is the result.
func (v *View) Open(found *Entry, err error) (*Extract, error) {
	if found == nil || err != nil {
		return nil, err
	}
	return v.Extract(found.Number, 0)
}

// openNewest is [View.open] for the newest revision that the journal knows, and makes sure that there is no newer.
func (v *View) openNewest(r *record) (*Extract, error) {
	if err := v.checkNoFolder(r.Number, r.Revision+1); err != nil {
		return nil, err
	}
	return v.open(r)
}

// findAll returns the records of extracts that are listed newest first, oldest first.
func (v *View) findAll(all []Used) ([]*record, error) {
	var records []*record
	for _, used := range slices.Backward(all) {
		r, err := v.mustFind(used.Number, used.Revision)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

// openEach opens extracts on several cores, since a history has hundreds.
func openEach(records []*record, workers int, open func(*record) (*Extract, error)) ([]*Extract, error) {
	run := engine.NewRun(context.Background(), engine.Limits{Workers: workers})
	defer run.Close()
	all := make([]*Extract, len(records))
	return all, run.Parallel(len(records), func(_ *engine.Arena, i int) (err error) {
		all[i], err = open(records[i])
		return err
	})
}
