package format

import (
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scan"
)

// Needs says which parts of its notation a column's cells may need.
type Needs struct {
	Decimal  bool // to read 1.234
	Order    bool // to read 25/01/2026
	Spelling bool // to write 1.234, 1,5 or 1 234
	Fraction bool // among those, 1,5
	Dotted   bool // none, but 25.01.2026 has an order that other files may not share
}

// NeedsOf returns the needs of each column of a batch, or nil if there are none. They count inside a longer cell too,
// since a script may cut it up. csv is the batch's CSV.
func NeedsOf(b *engine.Batch, csv []byte) []Needs { return findNeeds(b, csv, Needs{}) }

// findNeeds is [NeedsOf], which is faster if it may ignore Dotted or Decimal.
func findNeeds(b *engine.Batch, csv []byte, ignore Needs) []Needs {
	d := needsFinder{batch: b, csv: csv}
	scan.DigitMarks(csv, !ignore.Decimal || !ignore.Dotted, func(at int) {
		switch mark := csv[at]; {
		case mark == ',' || mark == '.' && !scan.IsDigit(csv, at+4):
			groups := scan.IsDigit(csv, at-1) && scan.IsDigit(csv, at+2) && scan.IsDigit(csv, at+3) && !scan.IsDigit(csv, at+4)
			if !groups || !ignore.Decimal {
				needs := d.needsAt(at)
				needs.Spelling, needs.Decimal, needs.Fraction = true, needs.Decimal || groups, needs.Fraction || !groups
			}
		case mark != '.' && mark != '/' && mark != '-':
			d.needsAt(at).Spelling = true
		case mark == '.' && ignore.Dotted, !precedesYear(csv, at):
		case mark == '.':
			d.needsAt(at).Dotted = true
		default:
			d.needsAt(at).Order = true
		}
	})
	return d.columns
}

// needsFinder maps offsets in CSV to columns. It scans the text only when it is first asked, which for most batches is never.
type needsFinder struct {
	batch   *engine.Batch
	csv     []byte
	columns []Needs
	cells   scan.Counter
}

func (d *needsFinder) needsAt(offset int) *Needs {
	if a := d.batch.Arena; d.columns == nil {
		index := &engine.MakeDirty[scan.Index](a, 1)[0]
		index.Spaced = false
		index.Scan(d.csv, ',')
		d.cells, d.columns = index.Cells(), engine.Make[Needs](a, len(d.batch.Columns))
	}
	return &d.columns[uint32(d.cells.Before(offset))%uint32(len(d.columns))]
}

// precedesYear reports whether a digit mark is the second of the two in 1/5/2026 or 05.01.2026.
func precedesYear(csv []byte, second int) bool {
	first := second - 2
	if scan.IsDigit(csv, first) {
		first--
	}
	return scan.IsDigit(csv, second+4) && scan.IsDigit(csv, first-1) && csv[first] == csv[second]
}
