package summary

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// cellBytes is about what it takes to keep a short cell.
const cellBytes = 24

// choice keeps one cell of each group as it was typed, with its file's way of writing numbers and dates.
type choice struct {
	groups  *groupby.Groups
	prefers preference

	chosen       groupby.PerGroup[chosen]
	texts, ranks mem.Strings
}

// chosen says where a group's cell is from.
type chosen struct {
	notation *scalar.Notation // nil while there is none
	position uint64
}

// preference reports whether a value should replace that of an earlier row, given their ranks. Those of first and last
// are the rows' keys in a window's order, and otherwise empty.
type preference func(rank, earlier string) bool

func isLower(rank, earlier string) bool { return rank < earlier }

func isHigher(rank, earlier string) bool { return rank > earlier }

func isNotLower(rank, earlier string) bool { return rank >= earlier }

func startChoice(prefers preference) func(setup) accumulator {
	return func(s setup) accumulator { return &choice{groups: s.groups, prefers: prefers} }
}

func (c *choice) add(rows *groupby.Rows, v values) error {
	ranks := v.ranks
	if ranks == nil {
		ranks = v.order
	}
	return c.chosen.Update(rows, func(kept []*chosen) error {
		before := c.texts.Bytes() + c.ranks.Bytes()
		if c.texts.Extend(rows.Count()); ranks != nil {
			c.ranks.Extend(rows.Count())
		}
		for row, group := range rows.Groups {
			var rank, other string
			if ranks != nil {
				rank, other = ranks[row], c.ranks.At(int(group))
			}
			// The row that was kept is the later one only if the input is out of order.
			if own := kept[row]; v.isEmpty(row) || own.position > rows.Positions[row] && c.prefers(other, rank) ||
				own.notation != nil && own.position < rows.Positions[row] && !c.prefers(rank, other) {
				continue
			}
			*kept[row] = chosen{v.column.Notation(row), rows.Positions[row]}
			if c.texts.Set(int(group), v.texts[row]); ranks != nil {
				c.ranks.Set(int(group), rank)
			}
		}
		c.groups.Charge(c.texts.Bytes() + c.ranks.Bytes() - before)
		return nil
	})
}

func (c *choice) results(b *engine.Batch, groups []int32) (engine.Column, error) {
	cells := engine.Make[engine.Cell](b.Arena, b.Len)
	for i, group := range groups {
		if notation := c.chosen.At(int(group)).notation; notation != nil {
			cells[i] = engine.Cell{Text: c.texts.At(int(group)), Notation: notation}
		}
	}
	return b.CellColumn(cells), nil
}
