package engine

// Runs returns the cells of all columns, for a caller that copies whole rows.
func (b *Batch) Runs() Runs { return b.runs(b.Columns) }

func (b *Batch) runs(columns []Column) Runs {
	runs := MakeDirty[[]string](b.Arena, len(columns))[:0]
	for first := 0; first < len(columns); {
		end := first + 1
		for end < len(columns) && columns[end].follows(columns[end-1]) {
			end++
		}
		runs = append(runs, columns[first].encoded(b.Arena, b.Len, end-first))
		first = end
	}
	return runs
}

// CSV returns the rows as comma-separated lines, each ended by LF.
func (b *Batch) CSV() []byte {
	runs := b.runs(b.Columns)
	if len(b.Columns) == 1 {
		// An empty line would be taken for no row at all.
		cells := MakeDirty[string](b.Arena, b.Len)
		for i, cell := range runs[0] {
			if cells[i] = cell; cell == "" {
				cells[i] = `""`
			}
		}
		runs[0] = cells
	}
	return runs.lines(b.Arena, b.Len)
}

// Encoded returns one string per row that is equal for two rows exactly if these columns are: a key to group by.
// [Batch.Decoded] turns such strings back into columns. The caller must not change the result.
func (b *Batch) Encoded(columns ...int) []string {
	runs := b.runs(pick(b.Columns, columns))
	if len(runs) == 1 {
		return runs[0]
	}
	return runs.Joined(b.Arena, b.Len, true)
}

// RowBytes estimates the size of a row from a few of them. It is at least 1.
func (b *Batch) RowBytes() int {
	const samples = 4
	if b.Len == 0 {
		return 1
	}
	rows := MakeDirty[int32](b.Arena, samples)
	for i := range rows {
		rows[i] = int32(i * b.Len / samples)
	}
	runs := b.Take(rows).Runs()
	return runs.Size()/samples + len(runs) + 1
}

// EncodedSizes returns the length of each string of [Batch.Encoded], plus one if there are any columns.
func (b *Batch) EncodedSizes(columns []int) []int {
	sizes := Make[int](b.Arena, b.Len)
	for _, run := range b.runs(pick(b.Columns, columns)) {
		for i, piece := range run {
			sizes[i] += len(piece) + 1
		}
	}
	return sizes
}

// Decoded returns the columns of lines that [Batch.Encoded] made from width columns.
func (b *Batch) Decoded(lines []string, width int) []Column {
	return (&grid{width: width, lines: lines}).columns(b.Arena)
}
