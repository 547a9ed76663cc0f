package layout

import (
	"cmp"
	"strings"
)

// keyKind describes a row's key: the first cell from the left that says what the row is about. Tables put their keys
// first. It is 0 if the row has no such cell.
type keyKind int

const (
	uniqueKey  keyKind = iota + 1 // a name or an ID that no other row has
	sharedKey                     // one that some of the other rows have, but not all
	missingKey                    // a label such as "Total", or a blank, in the place of a name
)

// evidence is how a row differs from the other rows of its table.
type evidence struct {
	otherRows int
	label     label
	key       keyKind
	// hasName says that it has a name that not all rows have. isUnique says that no other row has that name or time.
	hasName, isUnique bool
	// blanks counts its blanks in columns that all other rows fill. missingNames counts those in columns of names.
	blanks, missingNames int
	// numbers counts its numbers that are not zero, and sums those of them that equal the sum of their column.
	numbers, sums int
	sumDigits     int  // in all those sums together
	exceedsSum    bool // some number is larger than the sum of its column
}

// hasStrongSums is false of one sum, or a few small ones, which can be chance.
func (e evidence) hasStrongSums() bool { return e.sums >= 2 && e.sumDigits >= 5 }

func (e evidence) isAllSums() bool    { return e.sums > 0 && e.sums == e.numbers }
func (e evidence) isMostlySums() bool { return e.sums > 0 && 2*e.sums >= e.numbers }
func (e evidence) lacksName() bool    { return e.missingNames > 0 }

// hasLongSum reports whether some sum has more than one digit.
func (e evidence) hasLongSum() bool { return e.sumDigits > e.sums }

// hasSeveralOthers is false where a sum is just the copy of the only other row's number.
func (e evidence) hasSeveralOthers() bool { return e.otherRows > 1 }

// examine compares a row with the others, cell by cell from the left.
func (o *others) examine(row Row) evidence {
	e := evidence{otherRows: o.rows}
	label, labelAt := o.label(row)
	if labelAt >= 0 && (row.hasLabel() || o.columns[labelAt].kinds[word] == 0) {
		e.label = label
	}
	labelled := e.label != noLabel
	for c, cell := range row.Cells {
		col, k := &o.columns[c], kindOf(cell)
		sumDigits, exceedsSum := col.compare(cell, labelled)
		// A number that is the sum of several others, or more, is an ID only if its column's name says so.
		mayBeTotal := e.hasSeveralOthers() && (sumDigits > 0 || exceedsSum)
		isID := col.mayBeID(cell) && col.ids == col.kinds[number] && (!mayBeTotal || col.saysID && !labelled)
		isKeyAmongWords := col.kinds[word] > 0 && e.key == 0 && !labelled
		switch {
		case c == labelAt && labelled:
			e.key = cmp.Or(e.key, missingKey)
		case c == 0 && o.hasRowNumbers: // a row number
		case k == measure && (c > 0 || labelled):
		case e.label == scopedLabel && strings.HasSuffix(row.Cells[labelAt], " "+cell): // "Search" beside "Total: Search"
		case k == blank:
			e.addBlank(col)
		case k != number || isID || isKeyAmongWords:
			e.addName(col, cell, k == date)
		case strings.ContainsAny(cell, "123456789"):
			e.numbers, e.sums = e.numbers+1, e.sums+min(sumDigits, 1)
			e.sumDigits, e.exceedsSum = e.sumDigits+sumDigits, e.exceedsSum || exceedsSum
		}
	}
	return e
}

func (e *evidence) addBlank(col *column) {
	if col.kinds[blank] > 0 || e.otherRows == 0 {
		return
	}
	if e.blanks++; col.holdsNames() {
		e.missingNames, e.key = e.missingNames+1, cmp.Or(e.key, missingKey)
	}
}

func (e *evidence) addName(col *column, cell string, isTime bool) {
	tooMany := len(col.names) > maxNames
	isNew := tooMany || col.names[cell] == nil
	tellsRowsApart := tooMany || 2*len(col.names) > e.otherRows-col.kinds[blank]
	switch {
	case isTime: // Totals carry the dates of their report, so a time is never the key.
		e.isUnique = e.isUnique || isNew && tellsRowsApart
	case isNew:
		e.isUnique = e.isUnique || tellsRowsApart || e.key == 0
		e.hasName, e.key = true, cmp.Or(e.key, uniqueKey)
	case len(col.names) > 1 || e.otherRows == 1:
		e.hasName, e.key = true, cmp.Or(e.key, sharedKey)
	}
}
