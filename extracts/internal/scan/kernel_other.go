//go:build !amd64

package scan

func classify(data []byte, separator byte, words []masks) bool {
	return classifyPortable(data, separator, words)
}

func flatten(ends []uint64, offsets []uint32) int { return flattenPortable(ends, offsets) }

func digitMarks(csv []byte, visit func(int)) { digitMarksPortable(csv, visit) }
