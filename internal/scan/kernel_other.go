//go:build !amd64

package scan

func classify(data []byte, separator byte, words []masks, delimiters []uint64, sum *totals) {
	classifyPortable(data, separator, words, delimiters, sum)
}

func flatten(ends []uint64, offsets []uint32) int { return flattenPortable(ends, offsets) }

func digitMarks(csv []byte, points bool, visit func(int)) { digitMarksPortable(csv, points, visit) }
