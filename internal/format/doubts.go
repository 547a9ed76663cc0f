package format

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scan"
)

// Doubt says which parts of its notation a column's cells may need.
type Doubt struct{ Decimal, Order bool }

// Doubts returns, for each column of a batch, whether it holds the likes of 1.234 or 25/01/2026, or nil if none
// does. They count inside a longer cell too, since a script may cut them out. csv is the batch's CSV.
func Doubts(b *engine.Batch, csv []byte) []Doubt {
	d := doubter{batch: b, csv: csv}
	scan.DigitMarks(csv, func(at int) {
		switch csv[at] {
		case '.', ',':
			if !scan.IsDigit(csv, at+4) {
				d.doubtAt(at).Decimal = true
			}
		default:
			if precedesYearOfSwappableDate(csv, at) {
				d.doubtAt(at).Order = true
			}
		}
	})
	return d.doubts
}

// doubter looks at punctuation alone, and finds out about cells only if some of it is doubtful.
type doubter struct {
	batch  *engine.Batch
	csv    []byte
	doubts []Doubt
	starts []uint32
	cell   int // of the latest doubt
}

func (d *doubter) doubtAt(offset int) *Doubt {
	if a := d.batch.Arena; d.doubts == nil {
		index := &engine.MakeDirty[scan.Index](a, 1)[0]
		index.Spaced = false
		index.Scan(d.csv, ',')
		d.starts = index.Starts(engine.MakeDirty[uint32](a, index.Room()))
		d.doubts = engine.Make[Doubt](a, len(d.batch.Columns))
	}
	if int(d.starts[d.cell]) > offset {
		d.cell = 0
	}
	for int(d.starts[d.cell+1]) <= offset {
		d.cell++
	}
	return &d.doubts[d.cell%len(d.doubts)]
}

// precedesYearOfSwappableDate reports whether a digit mark is the second of the two in 1/5/2026 or 01-05-2026.
func precedesYearOfSwappableDate(csv []byte, second int) bool {
	first := second - 2
	if scan.IsDigit(csv, first) {
		first--
	}
	return scan.IsDigit(csv, second+4) && scan.IsDigit(csv, first-1) && csv[first] == csv[second]
}
