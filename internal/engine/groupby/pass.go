package groupby

import (
	"cmp"
	"hash/maphash"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/mem"
)

// Groups is one pass of a [Step]: some of the keys, with all their rows.
type Groups struct {
	job      *groupJob
	rows     engine.Rows
	overflow *spill.Buffer

	seed    maphash.Seed
	sources engine.SourceTable // of the key columns
	charged atomic.Int64

	// earliest takes the place of firsts in the results, if the input is out of order.
	earliest PerGroup[firstRow]

	turn   engine.Turn // for admitting keys
	steady atomic.Bool // the last batch to take its turn brought few new keys

	mu       sync.RWMutex // guards what follows
	index    keyTable
	firsts   mem.List[firstRow]
	reserved int64
	full     bool
}

// firstRow is the row with which a group began.
type firstRow struct {
	position uint64
	engine.Mark
}

// Rows is a batch with the group of each row. Its Positions rise along the input, unless that is out of order.
type Rows struct {
	*engine.Batch
	// Groups are numbered from 0, in order of first appearance.
	Groups []int32

	// These are as they were after the batch's turn.
	before  int // the number of groups before it
	firsts  mem.List[firstRow]
	sources []*engine.Source
}

// Count returns the number of groups up to and including this batch's.
func (r *Rows) Count() int { return r.firsts.Len() }

// IsFirst reports whether a row is the first of its group.
func (r *Rows) IsFirst(row int) bool {
	return int(r.Groups[row]) >= r.before && r.first(row).position == r.Positions[row]
}

func (r *Rows) first(row int) *firstRow { return r.firsts.At(int(r.Groups[row])) }

// FirstPosition returns the position of the first row of a row's group.
func (r *Rows) FirstPosition(row int) uint64 { return r.first(row).position }

// FirstPlace returns where the first row of a row's group came from.
func (r *Rows) FirstPlace(row int) engine.Place { return r.first(row).Place(r.sources) }

// Filter keeps the rows whose flag is set.
func (r *Rows) Filter(flags []bool) {
	if rows := engine.Where(r.Arena, flags, true); len(rows) < r.Len {
		r.Groups = engine.Gather(r.Arena, r.Groups, rows)
		r.Keep(rows)
	}
}

// KeepIf keeps the rows for which keep is true.
func (r *Rows) KeepIf(keep func(row int) bool) {
	flags := engine.MakeDirty[bool](r.Arena, r.Len)
	for row := range flags {
		flags[row] = keep(row)
	}
	r.Filter(flags)
}

// PerGroup is one value for each group. The zero value is ready to use.
type PerGroup[T any] struct {
	values mem.List[T]
	turn   engine.Turn
}

// Update calls change with the value of each row's group, for one batch at a time and in row order.
func (p *PerGroup[T]) Update(rows *Rows, change func(values []*T) error) error {
	values := engine.MakeDirty[*T](rows.Arena, rows.Len)
	return p.turn.Do(rows.Batch, func() error {
		p.values.Extend(rows.Count())
		for row, group := range rows.Groups {
			values[row] = p.values.At(int(group))
		}
		mem.Prefetch(values, 1)
		return change(values)
	})
}

// Skip says that a batch makes no update, so that later ones need not wait for it.
func (p *PerGroup[T]) Skip(rows *Rows) { p.turn.Skip(rows.Batch) }

// At returns a group's value after the last update. It is zero if the group has no rows.
func (p *PerGroup[T]) At(group int) (value T) {
	if group < p.values.Len() {
		value = *p.values.At(group)
	}
	return value
}

// Run returns the run that the grouping is part of.
func (g *Groups) Run() *engine.Run { return g.job.run }

// Charge counts more bytes against the budget, beyond GroupBytes.
func (g *Groups) Charge(bytes int64) { g.charged.Add(bytes) }

// Each calls visit for the rows, on every core.
func (g *Groups) Each(visit func(*Rows) error) error { return g.each(visit, false) }

// Map is [Groups.Each], and emits the rows as change leaves them.
func (g *Groups) Map(change func(*Rows) error) error {
	// A batch may be emitted only once it is known that no earlier one has overflowed.
	return g.each(g.thenEmit(change), true)
}

func (g *Groups) each(visit func(*Rows) error, inTurn bool) error {
	return g.rows.Each(g.job.run, func(b *engine.Batch) error {
		rows := &Rows{Batch: b}
		if err := g.assign(rows, inTurn); err != nil || rows.Len == 0 {
			return err
		}
		return visit(rows)
	})
}

func (g *Groups) thenEmit(change func(*Rows) error) func(*Rows) error {
	return func(rows *Rows) error {
		if err := change(rows); err != nil {
			return err
		}
		return g.job.emit(rows.Batch)
	}
}

// Twice is [Groups.Hold] with look, and then [Held.Map] with change.
func (g *Groups) Twice(look, change func(*Rows) error) error {
	held, err := g.Hold(look)
	defer held.Free()
	if err != nil {
		return err
	}
	return held.Map(change)
}

// Held is the rows of a pass, kept to be read again.
type Held struct {
	// SkipGroups says that the rows may come back without their groups.
	SkipGroups bool

	groups *Groups
	rows   *spill.Buffer
}

// Hold is [Groups.Each] with look, which must leave the rows alone, and keeps them. Free the result even after an error.
func (g *Groups) Hold(look func(*Rows) error) (Held, error) {
	held := Held{groups: g, rows: spill.NewBuffer(g.job.run, g.job.header)}
	err := g.Each(func(rows *Rows) error {
		if err := look(rows); err != nil || g.job.again != nil {
			return err
		}
		groups := engine.MakeDirty[uint64](rows.Arena, rows.Len)
		for i, group := range rows.Groups {
			groups[i] = uint64(group)
		}
		return held.rows.Add(rows.Batch, nil, rows.Positions, groups)
	})
	held.rows.Seal()
	return held, err
}

// Map is [Groups.Map] for the rows that were held.
func (h Held) Map(change func(*Rows) error) error {
	g := h.groups
	if g.job.again != nil {
		return g.job.again(g.job.run, func(b *engine.Batch) error { return h.reread(b, change) })
	}
	return h.rows.Each(func(b *engine.Batch, records []*spill.Record) error {
		b.Positions = spill.Words[uint64](b.Arena, records, positionWord)
		groups := spill.Words[int32](b.Arena, records, groupWord)
		return g.thenEmit(change)(&Rows{Batch: b, Groups: groups, firsts: g.firsts, sources: g.sources.Sources()})
	})
}

func (h Held) reread(b *engine.Batch, change func(*Rows) error) error {
	g, rows := h.groups, &Rows{Batch: b}
	if !h.SkipGroups {
		keys := g.keysOf(b)
		rows.Groups = engine.Make[int32](b.Arena, b.Len)
		g.index.number(b.Arena, keys.texts, keys.hashes, rows.Groups, false)
	}
	if err := change(rows); err != nil || rows.Len == 0 {
		return err
	}
	return g.job.visit(rows.Batch)
}

// Free gives the rows' memory and disk space back.
func (h Held) Free() { h.rows.Free() }

// Len returns the number of groups. Call it after [Groups.Each].
func (g *Groups) Len() int { return g.firsts.Len() }

// Summarize emits one row per group, after [Groups.Each]. On every core, complete gets the keys of the groups from
// first on, as they were in each group's first row, and turns them into results.
func (g *Groups) Summarize(complete func(b *engine.Batch, first int) error) error {
	run, n := g.job.run, g.Len()
	step := max(int(2*int64(run.BatchBytesFor(len(g.job.Header)))*int64(n)/max(g.bytes(), 1)), 1)
	return run.Parallel((n+step-1)/step, func(a *engine.Arena, piece int) error {
		first := piece * step
		b := g.keysFrom(a, first, min(step, n-first))
		if err := complete(b, first); err != nil {
			return err
		}
		return g.job.emit(b)
	})
}

// keysFrom returns the keys of n groups, with their positions.
func (g *Groups) keysFrom(a *engine.Arena, first, n int) *engine.Batch {
	keys, marks, positions := engine.MakeDirty[string](a, n), engine.MakeDirty[engine.Mark](a, n), engine.MakeDirty[uint64](a, n)
	for i := range n {
		row := cmp.Or(g.earliest.At(first+i), *g.firsts.At(first + i))
		keys[i], marks[i], positions[i] = g.index.keys.At(first+i), row.Mark, row.position
	}
	b := engine.HeldBatch(a, keys, len(g.job.Keys), g.sources.Sources(), engine.Marks(marks))
	b.Positions = positions
	return b
}
