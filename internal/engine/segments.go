package engine

import "github.com/weft/weft/internal/mem"

// Segments are the encoded cells of some columns, with neighbours in memory merged into one piece per row.
// Segments[s][i] is piece s of row i.
type Segments [][]string

// Size returns the bytes in all pieces.
func (segments Segments) Size() (size int) {
	for _, segment := range segments {
		for _, piece := range segment {
			size += len(piece)
		}
	}
	return size
}

// RowSize returns the bytes in the pieces of one row.
func (segments Segments) RowSize(row int) (size int) {
	for _, segment := range segments {
		size += len(segment[row])
	}
	return size
}

// Put writes a row's pieces at the start of data, each followed by a comma, and returns how many bytes that took. It
// may overwrite the bytes after them.
func (segments Segments) Put(data []byte, row int) (size int) {
	for _, segment := range segments {
		size += mem.CopyText(data[size:], segment[row]) + 1
		data[size-1] = ','
	}
	return size
}

// lines returns n rows, each ended by LF. There must be a segment.
func (segments Segments) lines(a *Arena, n int) []byte {
	data := a.Bytes(segments.Size() + n*len(segments))
	at := 0
	for row := range n {
		for _, segment := range segments {
			at += mem.CopyText(data[at:], segment[row]) + 1
			data[at-1] = ','
		}
		data[at-1] = '\n'
	}
	return data
}

// Joined returns the pieces of each of n rows as one string, with or without commas between them.
func (segments Segments) Joined(a *Arena, n int, commas bool) []string {
	if len(segments) == 0 {
		return Make[string](a, n)
	}
	gap := 0
	if commas {
		gap = 1
	}
	rows, data, at := MakeDirty[string](a, n), a.Bytes(segments.Size()+len(segments)*n), 0
	for row := range rows {
		start := at
		for _, segment := range segments {
			at += mem.CopyText(data[at:], segment[row])
			data[at] = ','
			at += gap
		}
		rows[row] = mem.View(data[start : at-gap])
	}
	return rows
}
