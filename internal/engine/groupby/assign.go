package groupby

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"

	"github.com/weft/weft/internal/engine"
)

// rowKeys is the key of each row of a batch. It is zero if there are no key columns.
type rowKeys struct {
	columns *engine.Batch
	texts   []string
	hashes  []uint64
	marks   []engine.Mark
}

func (g *Groups) keysOf(b *engine.Batch) rowKeys {
	if len(g.job.Keys) == 0 {
		return rowKeys{}
	}
	columns := *b
	columns.Pick(g.job.Keys)
	keys := rowKeys{&columns, b.Encoded(g.job.Keys...), engine.MakeDirty[uint64](b.Arena, b.Len), g.sources.Marks(&columns)}
	for i, text := range keys.texts {
		keys.hashes[i] = maphash.String(g.seed, text)
	}
	return keys
}

// assign finds the group of each row, and spills the rows for whose group there is no room. New keys are numbered
// in row order. Unless inTurn is set, a batch without any does not wait for the batches before it.
func (g *Groups) assign(rows *Rows, inTurn bool) error {
	keys := g.keysOf(rows.Batch)
	rows.Groups = engine.Make[int32](rows.Arena, rows.Len)
	lookedUp := g.lookUp(rows, keys)
	if lookedUp && !inTurn && !slices.Contains(rows.Groups, absent) {
		g.turn.Skip(rows.Batch)
		return cmp.Or(g.checkNotations(rows, keys), g.noteEarliest(rows, keys))
	}
	if err := g.turn.Do(rows.Batch, func() error { return g.insert(rows, keys, lookedUp) }); err != nil {
		return err
	}
	if err := cmp.Or(g.checkNotations(rows, keys), g.noteEarliest(rows, keys)); err != nil || !slices.Contains(rows.Groups, absent) {
		return err
	}
	return g.spillAbsent(rows, keys.hashes)
}

// noteEarliest keeps the row with the lowest position in each group, if the input is out of order.
func (g *Groups) noteEarliest(rows *Rows, keys rowKeys) error {
	if g.job.lateFrom.Load() != 0 || keys.marks == nil {
		return nil
	}
	return g.earliest.turn.Do(rows.Batch, func() error {
		g.earliest.values.Extend(rows.Count())
		for row, group := range rows.Groups {
			if group == absent {
				continue
			}
			if first := g.earliest.values.At(int(group)); first.position == 0 || rows.Positions[row] < first.position {
				*first = firstRow{rows.Positions[row], keys.marks[row]}
			}
		}
		return nil
	})
}

// lookUp finds the groups that exist already, on every core, which leaves only new keys for the batch's turn. It
// reports false and does nothing while most keys are new.
func (g *Groups) lookUp(rows *Rows, keys rowKeys) bool {
	if !g.steady.Load() {
		return false
	}
	g.mu.RLock()
	defer g.mu.RUnlock()
	g.index.number(rows.Arena, keys.texts, keys.hashes, rows.Groups, false)
	rows.before, rows.firsts, rows.sources = g.Len(), g.firsts, g.sources.Sources()
	return true
}

func (g *Groups) insert(rows *Rows, keys rowKeys, lookedUp bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.full && g.index.slots != nil && !g.reserve() {
		if g.job.again != nil {
			return errMustHold
		}
		g.full = true
		g.job.lateFrom.CompareAndSwap(math.MaxUint64, rows.Positions[0])
	}
	if !g.full {
		if err := g.index.makeRoom(len(keys.texts)); err != nil {
			return err
		}
	}
	if !lookedUp {
		g.index.number(rows.Arena, keys.texts, keys.hashes, rows.Groups, !g.full)
	}
	for i := 0; lookedUp && i < len(keys.texts); i++ {
		if rows.Groups[i] == absent {
			rows.Groups[i] = g.index.probe(keys.texts[i], keys.hashes[i], !g.full)
		}
	}
	rows.before = g.Len()
	for i := 0; g.Len() < g.index.keys.Len(); i++ {
		if int(rows.Groups[i]) == g.Len() {
			g.firsts.Append(firstRow{rows.Positions[i], keys.marks[i]})
		}
	}
	rows.firsts, rows.sources = g.firsts, g.sources.Sources()
	g.steady.Store(!g.full && g.Len()-rows.before <= rows.Len/4)
	return nil
}

func (g *Groups) bytes() int64 {
	return g.index.bytes() + int64(g.Len()*g.job.bytesPerGroup()) + g.charged.Load()
}

// reserve reports whether the groups may grow. Whatever else holds the budget, they may be as large as a part.
func (g *Groups) reserve() bool {
	bytes := g.bytes()
	if g.job.run.Reserve(bytes - g.reserved) {
		g.reserved = bytes
		return true
	}
	return bytes <= 2*g.job.run.PartBytes()
}

func (g *Groups) spillAbsent(rows *Rows, hashes []uint64) error {
	if g.job.Check != nil {
		if err := g.job.Check(rows.Batch); err != nil {
			return err
		}
	}
	a, known := rows.Arena, engine.MakeDirty[bool](rows.Arena, rows.Len)
	for i, group := range rows.Groups {
		known[i] = group != absent
	}
	others := engine.Where(a, known, false)
	err := g.overflow.Add(rows.Take(others), nil, engine.Gather(a, rows.Positions, others), engine.Gather(a, hashes, others))
	rows.Filter(known)
	return err
}
