package engine

// Segments returns the cells of all columns, for a caller that copies whole rows.
func (b *Batch) Segments() Segments { return b.segments(b.Columns) }

func (b *Batch) segments(columns []Column) Segments {
	segments := MakeDirty[[]string](b.Arena, len(columns))[:0]
	for first := 0; first < len(columns); {
		end := first + 1
		for end < len(columns) && columns[end].follows(columns[end-1]) {
			end++
		}
		segments = append(segments, columns[first].encoded(b.Arena, b.Len, end-first))
		first = end
	}
	return segments
}

// CSV returns the rows as comma-separated lines, each ended by LF.
func (b *Batch) CSV() []byte {
	segments := b.segments(b.Columns)
	if len(b.Columns) == 1 {
		// An empty line would be taken for no row at all.
		cells := MakeDirty[string](b.Arena, b.Len)
		for i, cell := range segments[0] {
			if cells[i] = cell; cell == "" {
				cells[i] = `""`
			}
		}
		segments[0] = cells
	}
	return segments.lines(b.Arena)
}

// Encoded returns one string per row that is equal for two rows exactly if these columns are: a key to group by.
// [Batch.Decoded] turns such strings back into columns. The caller must not change the result.
func (b *Batch) Encoded(columns ...int) []string {
	segments := b.segments(pick(b.Columns, columns))
	if len(segments) == 1 {
		return segments[0]
	}
	return segments.Joined(b.Arena, b.Len, 1)
}

// RowBytes estimates the size of a row from a few of them. It is at least 1.
func (b *Batch) RowBytes() int {
	const samples = 4
	if b.Len == 0 {
		return 1
	}
	segments := b.sample(samples).Segments()
	return segments.Size()/samples + len(segments) + 1
}

// EncodedSizes returns the length of each string of [Batch.Encoded], plus one if there are any columns.
func (b *Batch) EncodedSizes(columns []int) []int {
	sizes := Make[int](b.Arena, b.Len)
	for _, segment := range b.segments(pick(b.Columns, columns)) {
		for i, piece := range segment {
			sizes[i] += len(piece) + 1
		}
	}
	return sizes
}

// Decoded returns the columns of lines that [Batch.Encoded] made from width columns.
func (b *Batch) Decoded(lines []string, width int) []Column {
	return (&grid{width: width, lines: lines}).columns(b.Arena)
}
