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

	notations    groupby.PerGroup[*scalar.Notation] // nil while a group has no cell
	texts, ranks mem.Strings
}

// preference reports whether a row's value should replace the one that its group has.
type preference func(c *choice, group int, v *values, row int) bool

func isFirst(*choice, int, *values, int) bool { return false }

func isLast(*choice, int, *values, int) bool { return true }

func isLower(c *choice, group int, v *values, row int) bool { return v.ranks[row] < c.ranks.At(group) }

func isHigher(c *choice, group int, v *values, row int) bool { return v.ranks[row] > c.ranks.At(group) }

func startChoice(prefers preference) func(setup) accumulator {
	return func(s setup) accumulator { return &choice{groups: s.groups, prefers: prefers} }
}

func (c *choice) add(rows *groupby.Rows, v values) error {
	return c.notations.Update(rows, func(notations []**scalar.Notation) error {
		before := c.texts.Bytes() + c.ranks.Bytes()
		if c.texts.Extend(rows.Count()); v.ranks != nil {
			c.ranks.Extend(rows.Count())
		}
		for row, group := range rows.Groups {
			if v.isEmpty(row) || *notations[row] != nil && !c.prefers(c, int(group), &v, row) {
				continue
			}
			*notations[row] = v.column.Notation(row)
			if c.texts.Set(int(group), v.texts[row]); v.ranks != nil {
				c.ranks.Set(int(group), v.ranks[row])
			}
		}
		c.groups.Charge(c.texts.Bytes() + c.ranks.Bytes() - before)
		return nil
	})
}

func (c *choice) results(b *engine.Batch, first int) (engine.Column, error) {
	cells := engine.Make[cell](b.Arena, b.Len)
	for i := range cells {
		if notation := c.notations.At(first + i); notation != nil {
			cells[i] = cell{c.texts.At(first + i), notation}
		}
	}
	return cellColumn(b, cells), nil
}

// cell is a text with the notation by which it is read. The zero value is an empty cell.
type cell struct {
	text     string
	notation *scalar.Notation
}

func cellColumn(b *engine.Batch, cells []cell) engine.Column {
	// An empty cell borrows the notation of another, so that most columns have only one.
	texts, spare := engine.MakeDirty[string](b.Arena, len(cells)), scalar.PlainNotation
	for i, c := range cells {
		if texts[i] = c.text; c.text != "" {
			spare = c.notation
		}
	}
	return b.WithNotations(b.TextColumn(texts), func(row int) *scalar.Notation {
		if texts[row] == "" {
			return spare
		}
		return cells[row].notation
	})
}
