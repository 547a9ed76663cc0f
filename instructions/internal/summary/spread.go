package summary

import (
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/groupby"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// Spread turns rows of keys, a label and a value into one row per key. The header describes the keys, followed by a
// column for each label; columns says which, counting from the first after the keys.
func Spread(long engine.Rows, header engine.Header, columns map[string]int) engine.Rows {
	return groupby.Apply(long, groupby.Step{
		Keys: engine.Positions(len(header) - len(columns)), Header: header,

		GroupBytes: len(columns) * 2 * cellBytes,
		Run: func(g *groupby.Groups) error {
			s := &spread{groups: g, columns: columns}
			if err := g.Each(s.add); err != nil {
				return err
			}
			return g.Summarize(s.complete)
		},
	})

}

// spread keeps each group's cells as a linked list, since most may be missing.
type spread struct {
	groups  *groupby.Groups
	columns map[string]int

	newest groupby.PerGroup[int] // counted from 1
	links  mem.List[link]
	texts  mem.Strings
}

type link struct {
	previous, column int
	notation         *scalar.Notation
}

func (s *spread) add(rows *groupby.Rows) error {
	value := len(rows.Columns) - 1
	links, texts := engine.MakeDirty[link](rows.Arena, rows.Len), rows.Texts(value)
	for row, label := range rows.Texts(value - 1) {
		links[row] = link{column: s.columns[label], notation: rows.Columns[value].Notation(row)}
	}
	return s.newest.Update(rows, func(newest []*int) error {
		size := 0
		for row, l := range links {
			l.previous, *newest[row] = *newest[row], s.links.Len()+1
			s.links.Append(l)
			s.texts.Append(texts[row])
			size += len(texts[row])
		}
		s.groups.Charge(int64(size))
		return nil
	})
}

func (s *spread) complete(b *engine.Batch, first int) error {
	cells := engine.Make[cell](b.Arena, len(s.columns)*b.Len)
	next := engine.MakeDirty[int](b.Arena, b.Len)
	for row := range next {
		next[row] = s.newest.At(first + row)
	}
	// All lists take a step together, so that their cache misses overlap.
	for slices.Max(next) > 0 {
		for row, at := range next {
			if at > 0 {
				l := s.links.At(at - 1)
				cells[l.column*b.Len+row], next[row] = cell{s.texts.At(at - 1), l.notation}, l.previous
			}
		}
	}
	for column := range len(s.columns) {
		b.Add(cellColumn(b, cells[column*b.Len:(column+1)*b.Len]))
	}
	return nil
}
