package format

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scan"
)

// Doubt says which parts of its notation a column's cells may need.
type Doubt struct {
	Decimal  bool // to read 1.234
	Order    bool // to read 25/01/2026
	Spelling bool // to write 1.234, 1,5 or 1 234
	Fraction bool // among those, 1,5
	Dotted   bool // none, but 25.01.2026 has an order that other files may not share
}

// Doubts returns the doubts of each column of a batch, or nil if there are none. They count inside a longer cell too,
// since a script may cut it up. csv is the batch's CSV.
func Doubts(b *engine.Batch, csv []byte) []Doubt { return findDoubts(b, csv, Doubt{}) }

// findDoubts saves the time of placing dotted dates or groups of three digits, if Dotted or Decimal is to be ignored.
func findDoubts(b *engine.Batch, csv []byte, ignore Doubt) []Doubt {
	d := doubtFinder{batch: b, csv: csv}
	scan.DigitMarks(csv, !ignore.Decimal || !ignore.Dotted, func(at int) {
		switch mark := csv[at]; {
		case mark == ',' || mark == '.' && !scan.IsDigit(csv, at+4):
			groups := scan.IsDigit(csv, at-1) && scan.IsDigit(csv, at+2) && scan.IsDigit(csv, at+3) && !scan.IsDigit(csv, at+4)
			if !groups || !ignore.Decimal {
				doubt := d.doubtAt(at)
				doubt.Spelling, doubt.Decimal, doubt.Fraction = true, doubt.Decimal || groups, doubt.Fraction || !groups
			}
		case mark != '.' && mark != '/' && mark != '-':
			d.doubtAt(at).Spelling = true
		case mark == '.' && ignore.Dotted, !precedesYear(csv, at):
		case mark == '.':
			d.doubtAt(at).Dotted = true
		default:
			d.doubtAt(at).Order = true
		}
	})
	return d.doubts
}

// doubtFinder looks at punctuation alone, and finds out about cells only if some of it is doubtful.
type doubtFinder struct {
	batch  *engine.Batch
	csv    []byte
	doubts []Doubt
	starts []uint32
	cell   int // of the latest doubt
}

func (d *doubtFinder) doubtAt(offset int) *Doubt {
	if a := d.batch.Arena; d.doubts == nil {
		index := &engine.MakeDirty[scan.Index](a, 1)[0]
		index.Spaced = false
		index.Scan(d.csv, ',')
		d.starts = index.Starts(engine.MakeDirty[uint32](a, index.Room()))
		d.doubts = engine.Make[Doubt](a, len(d.batch.Columns))
	}
	for int(d.starts[d.cell]) > offset {
		d.cell--
	}
	for int(d.starts[d.cell+1]) <= offset {
		d.cell++
	}
	return &d.doubts[d.cell%len(d.doubts)]
}

// precedesYear reports whether a digit mark is the second of the two in 1/5/2026 or 05.01.2026.
func precedesYear(csv []byte, second int) bool {
	first := second - 2
	if scan.IsDigit(csv, first) {
		first--
	}
	return scan.IsDigit(csv, second+4) && scan.IsDigit(csv, first-1) && csv[first] == csv[second]
}
