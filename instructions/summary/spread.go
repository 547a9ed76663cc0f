package summary

import (
	"github.com/weft/weft/extracts/table"
)

// Spread turns rows of keys, a label and a value into one row per key. The header describes the keys, followed by a
// column for each label; columns says which, counting from the first after the keys.
func Spread(long table.Stream, header table.Header, columns map[string]int) table.Stream {
	keys := make([]int, len(header)-len(columns))
	for i := range keys {
		keys[i] = i
	}
	return long.Group(table.Grouping{
		Keys: keys, Header: header,
		// A row may yet get a cell in every column.
		GroupBytes: len(columns) * 2 * cellBytes,
		Run: func(g *table.Groups) error {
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
	groups  *table.Groups
	columns map[string]int

	newest table.PerGroup[int] // counted from 1
	links  []link
	texts  table.Strings
}

type link struct {
	previous, column int
	habit            *table.Habit
}

func (s *spread) add(rows *table.Grouped) error {
	value := len(rows.Columns) - 1
	links, texts := table.MakeDirty[link](rows.Arena, rows.Len), rows.Texts(value)
	for row, label := range rows.Texts(value - 1) {
		links[row] = link{column: s.columns[label], habit: rows.Columns[value].Habit(row)}
	}
	return s.newest.Update(rows, func(newest []int) error {
		size := 0
		for row, group := range rows.Groups {
			s.texts.Append(texts[row])
			links[row].previous, newest[group] = newest[group], s.texts.Len()
			size += len(texts[row])
		}
		s.links = append(s.links, links...)
		s.groups.Charge(int64(size))
		return nil
	})
}

func (s *spread) complete(b *table.Batch, first int) error {
	cells := table.Make[cell](b.Arena, len(s.columns)*b.Len)
	for row := range b.Len {
		for at := s.newest.At(first + row); at > 0; at = s.links[at-1].previous {
			l := s.links[at-1]
			cells[l.column*b.Len+row] = cell{s.texts.At(at - 1), l.habit}
		}
	}
	for column := range len(s.columns) {
		b.Add(cellColumn(b, cells[column*b.Len:(column+1)*b.Len]))
	}
	return nil
}
