package trace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/handle"
)

// maxKeys is how many keys of a side are listed.
const maxKeys = 1000

// Limits bound the work of [Unmatched]. Past Time or KeyBytes it gives up, and never gives a part of the counts.
type Limits struct {
	engine.Limits
	Time time.Duration
	// KeyBytes is the memory for the different keys of each side.
	KeyBytes int
}

// Side is the rows of one side of a join that have no partner.
type Side struct {
	spec.JoinSide
	// Keys are the most frequent ones. Those with equal counts are in the order of their text.
	Keys []Key
	// Distinct counts all different keys, and Empty the unmatched rows that are under none, for an empty cell in theirs.
	Distinct int
	Empty    int64
}

// Key is an unmatched key, as the join compared it, and the number of its rows.
type Key struct {
	Cells []string
	Rows  int64
}

// Unmatched counts the unmatched keys of a join, given its position in the extract's steps and in that step's joins. A
// fetch keeps only a few, so this runs the recorded scripts again on the recorded inputs.
func Unmatched(
	ctx context.Context, library *extracts.Library, x *extracts.Extract, step, join int, limits Limits,
) (left, right Side, err error) {
	steps, err := project.Steps(&x.Manifest)
	recorded := joinAt(steps, step, join)
	if recorded == nil {
		return left, right, cmp.Or(err, fmt.Errorf("%s has no such join", x.Name))
	}
	r, err := newReplay(library, x)
	if err != nil {
		return left, right, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, limits.Time, fmt.Errorf("running the scripts again takes more than the limit of %v", limits.Time))
	defer cancel()
	lefts, rights := newCounter(limits.KeyBytes, stop), newCounter(limits.KeyBytes, stop)
	r.env.Unmatched = &spec.UnmatchedKeys{Step: step, Join: join, Left: lefts.add, Right: rights.add}
	steps, err = r.run(ctx, limits.Limits)

	// An error after the join, such as the one that the extract failed with, takes nothing from its counts.
	again := joinAt(steps, step, join)
	switch {
	case ctx.Err() != nil:
		return left, right, context.Cause(ctx)
	case again == nil && err != nil:
		return left, right, fmt.Errorf("what the run read is gone, or can no longer be read: %w", err)
	case again == nil, !ranOnSomeDays(x) && !sameCounts(again, recorded):
		return left, right, errors.New("the join does not come out as it was recorded; rerun the extract with this release of weft")
	}
	return lefts.side(again.Left), rights.side(again.Right), nil
}

func joinAt(steps []*spec.Report, step, join int) *spec.JoinReport {
	if step < 0 || step >= len(steps) || join < 0 || join >= len(steps[step].Joins) {
		return nil
	}
	return &steps[step].Joins[join]
}

// ranOnSomeDays reports whether an extract's reports cover only the days of a history that had changed.
func ranOnSomeDays(x *extracts.Extract) bool { return x.Days != nil && x.Days.Computed < x.Days.All }

func sameCounts(a, b *spec.JoinReport) bool {
	return a.Left.Rows == b.Left.Rows && a.Left.Matched == b.Left.Matched && a.Right.Rows == b.Right.Rows && a.Right.Matched == b.Right.Matched
}

// run runs the scripts and drops their result.
func (r *replay) run(ctx context.Context, limits engine.Limits) (steps []*spec.Report, err error) {
	run := engine.NewRun(ctx, limits)
	defer run.Close()
	err = r.withInput(ctx, limits, func(rows engine.Rows) error {
		result, err := dsl.RunAll((*table.Run)(run), r.scripts, handle.Of(rows), r.env, func(out table.Stream) error {
			return handle.Rows(out).Each(run, func(*engine.Batch) error { return nil })
		})
		steps = result.Steps
		return err
	})
	return steps, err
}

// counter counts the rows of each key of one side.
type counter struct {
	mu           sync.Mutex
	places       map[string]int // in counts
	counts       []keyCount
	bytes, limit int
	stop         func(error)
}

type keyCount struct {
	key  string
	rows int64
}

func newCounter(limit int, stop func(error)) *counter {
	return &counter{places: map[string]int{}, limit: limit, stop: stop}
}

func (c *counter) add(key string) {
	const overhead = 64 // of a key in places and counts
	c.mu.Lock()
	defer c.mu.Unlock()
	if place, ok := c.places[key]; ok {
		c.counts[place].rows++
		return
	}
	if c.bytes += len(key) + overhead; c.bytes > c.limit {
		c.stop(fmt.Errorf("the different unmatched keys of a side take more than the limit of %s", humanize.IBytes(uint64(c.limit))))
		return
	}
	key = strings.Clone(key)
	c.places[key], c.counts = len(c.counts), append(c.counts, keyCount{key, 1})
}

func (c *counter) side(report spec.JoinSide) Side {
	slices.SortFunc(c.counts, func(a, b keyCount) int { return cmp.Or(cmp.Compare(b.rows, a.rows), strings.Compare(a.key, b.key)) })
	side := Side{JoinSide: report, Distinct: len(c.counts), Empty: report.Unmatched}
	for i, count := range c.counts {
		if side.Empty -= count.rows; i < maxKeys {
			side.Keys = append(side.Keys, Key{engine.DecodeLine(count.key), count.rows})
		}
	}
	return side
}
