package table

import (
	"fmt"
	"hash/maphash"
	"math"
	"slices"
)

// assign finds the group of each row, and puts off the rows for whose group there is no room. Only the probing of
// the table is done in turn.
func (g *Groups) assign(b *Batch, positions []uint64) (*Grouped, error) {
	rows := &Grouped{Batch: b, Groups: Make[int32](b.Arena, b.Len), Positions: positions}
	keyColumns := *b
	keyColumns.Pick(g.job.Keys)
	var keys []string
	var hashes []uint64
	var marks []mark
	if len(g.job.Keys) > 0 {
		keys, hashes, marks = b.Encoded(g.job.Keys...), MakeDirty[uint64](b.Arena, b.Len), g.sources.marks(&keyColumns)
		for i, key := range keys {
			hashes[i] = maphash.String(g.seed, key)
		}
	}
	var full bool
	err := g.turn.Do(b, func() (err error) {
		err = g.admit(rows, keys, hashes, marks)
		full = g.full
		return err
	})
	if err == nil {
		err = g.checkHabits(rows, &keyColumns, marks)
	}
	if err == nil && full && slices.Contains(rows.Groups, absent) {
		err = g.putOffAbsent(rows, hashes)
	}
	return rows, err
}

func (g *Groups) admit(rows *Grouped, keys []string, hashes []uint64, marks []mark) error {
	if rows.Positions == nil {
		rows.Positions = MakeDirty[uint64](rows.Arena, rows.Len)
		for i := range rows.Positions {
			rows.Positions[i] = g.seen + uint64(i)
		}
	}
	if !g.full && g.seen > 0 && keys != nil && !g.reserve() {
		g.full = true
		g.job.lateFrom.CompareAndSwap(math.MaxUint64, rows.Positions[0])
	}
	g.seen += uint64(rows.Len)
	if !g.full {
		if err := g.table.makeRoom(len(keys)); err != nil {
			return err
		}
	}
	g.table.number(keys, hashes, rows.Groups, !g.full)
	rows.before, g.firsts = len(g.firsts), extend(g.firsts, g.table.keys.Len())
	for i, next := 0, rows.before; next < len(g.firsts); i++ {
		if int(rows.Groups[i]) == next {
			g.firsts[next] = firstRow{rows.Positions[i], marks[i]}
			next++
		}
	}
	g.sources.mu.Lock()
	defer g.sources.mu.Unlock()
	rows.firsts, rows.sources = g.firsts, g.sources.sources
	return nil
}

func (g *Groups) bytes() int64 {
	return g.table.bytes() + int64(len(g.firsts)*g.job.bytesPerGroup()) + g.charged.Load()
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

func (g *Groups) putOffAbsent(rows *Grouped, hashes []uint64) error {
	if g.job.Check != nil {
		if err := g.job.Check(rows.Batch); err != nil {
			return err
		}
	}
	a, known := rows.Arena, MakeDirty[bool](rows.Arena, rows.Len)
	for i, group := range rows.Groups {
		known[i] = group != absent
	}
	others := Where(a, known, false)
	err := g.putOff.Add(rows.Take(others), nil, Gather(a, rows.Positions, others), Gather(a, hashes, others))
	rows.Filter(known)
	return err
}

// checkHabits makes sure that no group joins cells that look alike and mean different things, as 01/05/2026 does in
// an American and a British file.
func (g *Groups) checkHabits(rows *Grouped, keys *Batch, marks []mark) error {
	if len(rows.sources) < 2 {
		return nil
	}
	strangers := MakeDirty[int32](rows.Arena, rows.Len)[:0]
	for i, group := range rows.Groups {
		if group != absent && rows.firsts[group].source != marks[i].source {
			strangers = append(strangers, int32(i))
		}
	}
	if len(strangers) == 0 {
		return nil
	}
	keys = keys.Take(strangers)
	for k, column := range g.job.Keys {
		for i, text := range keys.Texts(k) {
			row := int(strangers[i])
			here, there := rows.sources[marks[row].source], rows.sources[rows.firsts[rows.Groups[row]].source]
			if fix := readsDifferently(text, here.habit(k), there.habit(k)); fix != "" {
				return rows.CellError(row, column, g.job.header[column].Name, fmt.Errorf(
					"the key %s means one thing here and another in %s, which has its own way of writing it; "+
						"rewrite the column with %s first", Quote(text), rows.FirstPlace(row), fix))
			}
		}
	}
	return nil
}

// readsDifferently returns the instruction that would tell two readings of a text apart, or "" if there is only one.
func readsDifferently(text string, a, b *Habit) (fix string) {
	if a == b {
		return ""
	}
	if _, _, err := ParseNumber(text, UnknownMark); isError(err, ErrDoubtful) && disagree(a.Decimal, b.Decimal) {
		return "convertnumbers"
	}
	if _, _, err := ParseDate(text, UnknownOrder); isError(err, ErrDoubtful) && disagree(a.Order, b.Order) {
		return "convertdates"
	}
	return ""
}

// disagree reports whether two files both settle a question, and differently.
func disagree[T DecimalMark | DateOrder](a, b func() (T, error)) bool {
	x, errX := a()
	y, errY := b()
	return errX == nil && errY == nil && x != 0 && y != 0 && x != y
}
