package layout

import "slices"

const keptLines = 10

// Tally counts lines that were skipped, and keeps the numbers of the first few.
type Tally struct {
	Count int
	Lines []int64
}

// Add counts n lines from first on. Calls may come in any order.
func (t *Tally) Add(first int64, n int) {
	t.Count += n
	for line := first; line < first+int64(n); line++ {
		at, _ := slices.BinarySearch(t.Lines, line)
		if at == keptLines {
			return
		}
		t.Lines = slices.Insert(t.Lines[:min(len(t.Lines), keptLines-1)], at, line)
	}
}

// Merge adds another tally.
func (t *Tally) Merge(other Tally) {
	for _, line := range other.Lines {
		t.Add(line, 1)
	}
	t.Count += other.Count - len(other.Lines)
}
