package engine

import (
	"cmp"
	"slices"
)

// Concat returns the rows of tables that share a header, one after another.
func Concat(header Header, tables ...Rows) Rows {
	all := Rows{Header: header, Repeatable: true, Blocks: concatBlocks(header, tables)}
	for _, s := range tables {
		all.Bytes += s.Bytes
		all.Repeatable = all.Repeatable && s.Repeatable
	}
	all.Each = func(run *Run, visit Visit) error {
		if len(tables) > 1 {
			run.StartStacking()
		}
		for _, s := range tables {
			if err := s.Each(run, visit); err != nil {
				return err
			}
		}
		return nil
	}
	return all
}

// Stack is [Concat] by column name. Names are found as by [Header.Find], columns are in order of first appearance,
// and a table's cells are empty in the columns that it lacks. A column keeps its type if all tables agree on it.
func Stack(tables ...Rows) Rows {
	if len(tables) == 1 {
		return tables[0]
	}
	var header Header
	positions := make([][]int, len(tables))
	for i, s := range tables {
		header, positions[i] = MergeHeader(header, s.Header)
	}
	aligned := make([]Rows, len(tables))
	for i, s := range tables {
		aligned[i] = s.spread(header, positions[i])
	}
	return Concat(header, aligned...)
}

// spread moves each column to its position in a wider header.
func (s Rows) spread(header Header, positions []int) Rows {
	wide := s.Map(header, func(b *Batch) error {
		b.Columns = b.Spread(b.Columns, positions, len(header))
		return nil
	})
	wide.Repeatable = s.Repeatable
	if narrow := s.Blocks; narrow != nil {
		wide.Blocks = &Blocks{
			Count: narrow.Count,
			Rows:  narrow.Rows,
			Only:  func(blocks []int) Rows { return narrow.Only(blocks).spread(header, positions) },
			Ranges: func(column int) ([]KeyRange, error) {
				if from := slices.Index(positions, column); from >= 0 {
					return narrow.Ranges(from)
				}
				return nil, nil
			},
		}
	}
	return wide
}

// MergeHeader adds the fields that all lacks, changing it in place, and returns where each of the fields is.
func MergeHeader(all, fields Header) (Header, []int) {
	if slices.Equal(all, fields) {
		return all, Positions(len(all))
	}
	exact, alike := map[string]int{}, map[string][]int{}
	for i, field := range all {
		exact[field.Name] = i
		folded := FoldName(field.Name)
		alike[folded] = append(alike[folded], i)
	}
	positions, taken := slices.Repeat([]int{-1}, len(fields)), map[int]bool{}
	for i, field := range fields {
		if at, ok := exact[field.Name]; ok {
			positions[i], taken[at] = at, true
		}
	}
	for i, field := range fields {
		if positions[i] < 0 {
			if near := alike[FoldName(field.Name)]; len(near) == 1 && !taken[near[0]] {
				positions[i], taken[near[0]] = near[0], true
			} else {
				positions[i], all = len(all), append(all, field)
			}
		}
		merged := &all[positions[i]]
		merged.Float = merged.Float && field.Float
		merged.FromCells = merged.FromCells || field.FromCells
		if merged.Fixed = cmp.Or(merged.Fixed, field.Fixed); merged.Type != field.Type {
			merged.Type, merged.Fixed = Untyped, ""
		}
	}
	return all, positions
}
