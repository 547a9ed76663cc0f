package engine

import "github.com/weft/weft/internal/mem"

// Runs are the encoded cells of some columns, with neighbours in memory merged into one piece per row. Runs[r][i] is
// piece r of row i.
type Runs [][]string

// Size returns the bytes in all pieces.
func (runs Runs) Size() (size int) {
	for _, run := range runs {
		for _, piece := range run {
			size += len(piece)
		}
	}
	return size
}

// RowSize returns the bytes in the pieces of one row.
func (runs Runs) RowSize(row int) (size int) {
	for _, run := range runs {
		size += len(run[row])
	}
	return size
}

// Put writes a row's pieces at the start of data, each followed by a comma, and returns how many bytes that took. It
// may overwrite the bytes after them.
func (runs Runs) Put(data []byte, row int) (size int) {
	for _, run := range runs {
		size += mem.CopyText(data[size:], run[row]) + 1
		data[size-1] = ','
	}
	return size
}

// lines returns n rows, each ended by LF. There must be a run.
func (runs Runs) lines(a *Arena, n int) []byte {
	data := a.Bytes(runs.Size() + n*len(runs))
	at := 0
	for row := range n {
		for _, run := range runs {
			at += mem.CopyText(data[at:], run[row]) + 1
			data[at-1] = ','
		}
		data[at-1] = '\n'
	}
	return data
}

// Joined returns the pieces of each of n rows as one string, with or without commas between them.
func (runs Runs) Joined(a *Arena, n int, commas bool) []string {
	if len(runs) == 0 {
		return Make[string](a, n)
	}
	gap := 0
	if commas {
		gap = 1
	}
	rows, data, at := MakeDirty[string](a, n), a.Bytes(runs.Size()+len(runs)*n), 0
	for row := range rows {
		start := at
		for _, run := range runs {
			at += mem.CopyText(data[at:], run[row])
			data[at] = ','
			at += gap
		}
		rows[row] = mem.View(data[start : at-gap])
	}
	return rows
}
