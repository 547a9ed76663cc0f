package engine

import "github.com/weft/weft/internal/mem"

// Segments are the encoded cells of some columns, with neighbours in memory merged into one piece per row.
// Segments[s][i] is piece s of row i.
type Segments [][]string

// Size returns the bytes in all pieces.
func (segments Segments) Size() int { return mem.Size(segments) }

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

// lines returns the rows, each ended by LF. There must be a segment.
func (segments Segments) lines(a *Arena) []byte { return mem.JoinRows(a.Bytes, segments, 1, nil) }

// Joined returns the pieces of each of n rows as one string, with gap commas between them, which is 0 or 1.
func (segments Segments) Joined(a *Arena, n, gap int) []string {
	if len(segments) == 0 {
		return Make[string](a, n)
	}
	rows := MakeDirty[string](a, n)
	mem.JoinRows(a.Bytes, segments, gap, rows)
	return rows
}
