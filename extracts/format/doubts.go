package format

import (
	"strings"

	"github.com/weft/weft/extracts/internal/scan"
	"github.com/weft/weft/extracts/table"
)

// Doubt says which parts of its habit a column's cells may need.
type Doubt struct{ Decimal, Order bool }

// Doubts returns, for each column of a batch, whether it holds the likes of 1.234 or 25/01/2026, or nil if none
// does. They count inside a longer cell too, since a script may cut them out. csv is the batch's CSV.
func Doubts(b *table.Batch, csv []byte) []Doubt {
	d := doubter{batch: b, csv: csv}
	text := table.View(csv)
	d.search(text, 0, '.')
	d.search(text, 0, '/')
	d.search(text, 0, '-')
	// A comma is part of a cell only between quotes.
	for at := 0; ; {
		open := strings.IndexByte(text[at:], '"')
		if open < 0 {
			return d.doubts
		}
		open += at + 1
		at = open + max(strings.IndexByte(text[open:], '"'), 0)
		d.search(text[open:at], open, ',')
		at = min(at+1, len(text))
	}
}

// doubter looks at punctuation alone, and finds out about cells only if some of it is doubtful.
type doubter struct {
	batch  *table.Batch
	csv    []byte
	doubts []Doubt
	starts []uint32
	cell   int // of the latest doubt
}

// search tests each sign of one kind in text, which is at an offset of the CSV.
func (d *doubter) search(text string, offset int, sign byte) {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], sign)
		if next < 0 {
			return
		}
		switch at += next; {
		case sign == '.' || sign == ',':
			if mayGroup(text, at) {
				d.doubtAt(offset + at).Decimal = true
			}
		case startsSwappableDate(text, at):
			d.doubtAt(offset + at).Order = true
		}
	}
}

func (d *doubter) doubtAt(offset int) *Doubt {
	if a := d.batch.Arena; d.doubts == nil {
		index := &table.MakeDirty[scan.Index](a, 1)[0]
		index.Spaced = false
		index.Scan(d.csv, ',')
		d.starts = index.Starts(table.MakeDirty[uint32](a, index.Room()))
		d.doubts = table.Make[Doubt](a, len(d.batch.Columns))
	}
	if int(d.starts[d.cell]) > offset {
		d.cell = 0
	}
	for int(d.starts[d.cell+1]) <= offset {
		d.cell++
	}
	return &d.doubts[d.cell%len(d.doubts)]
}

func isDigitAt(text string, at int) bool { return uint(at) < uint(len(text)) && text[at]-'0' <= 9 }

// mayGroup reports whether a sign follows a digit and has exactly three after it.
func mayGroup(text string, sign int) bool {
	return isDigitAt(text, sign+3) && isDigitAt(text, sign+2) && isDigitAt(text, sign+1) &&
		!isDigitAt(text, sign+4) && isDigitAt(text, sign-1)
}

// startsSwappableDate reports whether a sign is the first of the two in 1/5/2026 or 01-05-2026.
func startsSwappableDate(text string, sign int) bool {
	second := sign + 2
	if isDigitAt(text, second) {
		second++
	}
	return isDigitAt(text, second+4) && text[second] == text[sign] && isDigitAt(text, second+3) &&
		isDigitAt(text, second+2) && isDigitAt(text, second+1) && isDigitAt(text, sign+1) && isDigitAt(text, sign-1)
}
