package engine

import "slices"

// Blocks lets a join read only those parts of a stored table that can hold its keys.
type Blocks struct {
	// Count is the number of blocks, and Rows the number of rows in them all.
	Count int
	Rows  int64
	// Ranges returns one range per block for a column, or nil if none are kept for it.
	Ranges func(column int) ([]KeyRange, error)
	// Only returns the rows of these blocks, which are in rising order.
	Only func(blocks []int) Rows
}

// KeyRange bounds the cells of one column in one block. The zero value bounds nothing.
type KeyRange struct {
	// Min and Max come from AppendRangeKey, and compare as bytes.
	Min []byte `json:"min,omitempty"`
	Max []byte `json:"max,omitempty"`
}

// concatBlocks returns the blocks of tables that are read one after another, or nil if one has none.
func concatBlocks(header Header, tables []Rows) *Blocks {
	all := new(Blocks)
	for _, s := range tables {
		if s.Blocks == nil {
			return nil
		}
		all.Rows += s.Blocks.Rows
		all.Count += s.Blocks.Count
	}
	all.Ranges = func(column int) (ranges []KeyRange, err error) {
		for _, s := range tables {
			own, err := s.Blocks.Ranges(column)
			if err != nil {
				return nil, err
			}
			if own == nil {
				own = make([]KeyRange, s.Blocks.Count)
			}
			ranges = append(ranges, own...)
		}
		return ranges, nil
	}
	all.Only = func(blocks []int) Rows {
		parts, first := make([]Rows, len(tables)), 0
		for i, s := range tables {
			count, _ := slices.BinarySearch(blocks, first+s.Blocks.Count)
			own := slices.Clone(blocks[:count])
			for j := range own {
				own[j] -= first
			}
			parts[i], blocks, first = s.Blocks.Only(own), blocks[count:], first+s.Blocks.Count
		}
		return Concat(header, parts...)
	}
	return all
}
