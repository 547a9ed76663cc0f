package summary

import (
	"cmp"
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
			usual := cmp.Or(cmp.Or(s.notations...), scalar.PlainNotation)
			s.sources = []*engine.Source{{Notations: slices.Repeat([]*scalar.Notation{usual}, len(columns))}}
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
	cells  mem.Strings // encoded

	notations scalar.NotationSet // of the cells that are not empty
	sources   []*engine.Source   // gives every column the first of those
}

type link struct {
	previous, column int
	notation         *scalar.Notation
}

func (s *spread) add(rows *groupby.Rows) error {
	value := len(rows.Columns) - 1
	links, cells := engine.MakeDirty[link](rows.Arena, rows.Len), rows.Encoded(value)
	for row, label := range rows.Texts(value - 1) {
		links[row] = link{column: s.columns[label], notation: rows.Columns[value].Notation(row)}
	}
	return s.newest.Update(rows, func(newest []*int) error {
		size := 0
		for row, l := range links {
			l.previous, *newest[row] = *newest[row], s.links.Len()+1
			s.links.Append(l)
			s.cells.Append(cells[row])
			size += len(cells[row])
			if cells[row] != "" && len(s.notations) < 2 {
				s.notations.Add(l.notation)
			}
		}
		s.groups.Charge(int64(size))
		return nil
	})
}

// complete writes each row as one line, which costs nothing per column where all cells have one notation.
func (s *spread) complete(b *engine.Batch, first int) error {
	width := len(s.columns)
	cells := engine.Make[engine.Cell](b.Arena, width*b.Len)
	next, size := engine.MakeDirty[int](b.Arena, b.Len), len(cells)
	for row := range next {
		next[row] = s.newest.At(first + row)
	}
	// All lists take a step together, so that their cache misses overlap.
	for slices.Max(next) > 0 {
		for row, at := range next {
			if at > 0 {
				l, text := s.links.At(at-1), s.cells.At(at-1)
				cells[row*width+l.column], next[row], size = engine.Cell{Text: text, Notation: l.notation}, l.previous, size+len(text)
			}
		}
	}
	lines, data := engine.Make[string](b.Arena, b.Len), b.Arena.Bytes(size)[:0]
	for row := 0; row < b.Len && width > 0; row++ {
		for _, c := range cells[row*width:][:width] {
			data = append(append(data, c.Text...), ',')
		}
		lines[row], data = mem.View(data[:len(data)-1]), data[len(data):]
	}
	columns := engine.HeldBatch(b.Arena, lines, width, s.sources, nil).Columns
	for i := 0; i < width && len(s.notations) > 1; i++ {
		own := engine.MakeDirty[engine.Cell](b.Arena, b.Len)
		for row, text := range b.TextsOf(columns[i]) {
			own[row] = engine.Cell{Text: text, Notation: cells[row*width+i].Notation}
		}
		columns[i] = b.CellColumn(own)
	}
	b.Columns = append(engine.MakeDirty[engine.Column](b.Arena, len(b.Columns)+width)[:0], b.Columns...)
	b.Add(columns...)
	return nil
}
