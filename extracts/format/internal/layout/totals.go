package layout

import "slices"

// maxUnsure is how many rows at each end are tried both as data and as totals.
const maxUnsure = 16

type verdict int

const (
	isData verdict = iota
	isDoubtful
	isTotal
)

// evidence is what a whole table shows about the rows at its ends.
//
// Whether a row is a total depends on the data rows, and which rows are data depends on the totals. So the rows
// are put in three kinds: sure data, sure totals, and a few unsure ones at each end, which are tried both ways.
type evidence struct {
	isText       []bool // per column
	onlyLabelled bool   // no row is without a label
	data         *facts
	unsure       [2][]Row // at the start and at the end, outermost first
}

const (
	atStart = iota
	atEnd
)

// newEvidence takes the facts of a table's middle, and the full rows before and after it.
func newEvidence(middle *facts, head, tail []Row) *evidence {
	rows := slices.Concat(head, tail)
	typical := middle.with(slices.DeleteFunc(slices.Clone(rows), Row.hasLabel))
	e := &evidence{onlyLabelled: typical.rows == 0}
	if e.onlyLabelled {
		typical = middle.with(rows)
	}
	for _, column := range typical.columns {
		e.isText = append(e.isText, column.text)
	}
	if middle.rows == 0 {
		rows = e.takeRun(atStart, rows)
		slices.Reverse(rows)
		rows = e.takeRun(atEnd, rows)
	} else {
		tail = slices.Clone(tail)
		slices.Reverse(tail)
		rows = slices.Concat(e.takeRun(atStart, head), e.takeRun(atEnd, tail))
	}
	e.data = middle.with(rows)
	return e
}

// takeRun sets aside the rows at one end that may be totals, and returns the others.
func (e *evidence) takeRun(end int, inward []Row) []Row {
	for i, row := range inward {
		switch {
		case e.isSureTotal(row):
		case len(e.unsure[end]) < maxUnsure && (row.hasLabel() || e.hasGap(row, nil)):
			e.unsure[end] = append(e.unsure[end], row)
		default:
			return inward[i:]
		}
	}
	return nil
}

// otherTexts counts a row's cells in text columns, and how many of them are blank, apart from its label.
func (e *evidence) otherTexts(row Row) (cells, blanks int) {
	label := row.label()
	for c, text := range e.isText {
		if text && c != label {
			if cells++; isBlankCell(row, c) {
				blanks++
			}
		}
	}
	return cells, blanks
}

func (e *evidence) isSureTotal(row Row) bool {
	cells, blanks := e.otherTexts(row)
	return row.hasLabel() && cells > 0 && 2*blanks >= cells
}

// hasGap reports whether the row is blank in a text column; given data, in one that all of it fills.
func (e *evidence) hasGap(row Row, data *facts) bool {
	for c, text := range e.isText {
		if text && isBlankCell(row, c) && (data == nil || !data.columns[c].blank) {
			return true
		}
	}
	return false
}

// judge decides on a row at one end. The rows that gone accepts have been found to be totals.
func (e *evidence) judge(row Row, end int, gone func(Row) bool) verdict {
	if e.isSureTotal(row) {
		return isTotal
	}
	if !slices.ContainsFunc(slices.Concat(e.unsure[:]...), func(r Row) bool { return r.Line == row.Line }) {
		return isData
	}
	left := func(rows []Row) []Row {
		return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool { return r.Line == row.Line || gone(r) })
	}
	unlabelled := func(rows []Row) []Row { return slices.DeleteFunc(left(rows), Row.hasLabel) }
	both := slices.Concat(e.unsure[:]...)
	found := max(e.judgeAgainst(row, left(both)), e.judgeAgainst(row, unlabelled(both)))
	// The same total may stand at both ends. That reading is too far-fetched to raise a doubt.
	if e.judgeAgainst(row, unlabelled(e.unsure[end])) == isTotal {
		return isTotal
	}
	return found
}

// judgeAgainst decides on a row, supposing that these unsure rows are data.
func (e *evidence) judgeAgainst(row Row, supposed []Row) verdict {
	data, sums := e.data.with(supposed), 0
	for c, text := range e.isText {
		if !text && data.columns[c].isSum(row.Cells[c]) {
			sums++
		}
	}
	labelled, gap := row.hasLabel(), e.hasGap(row, data)
	texts, _ := e.otherTexts(row)
	switch {
	case labelled && sums > 0, gap && sums >= 2:
		return isTotal
	case labelled && (texts == 0 || e.onlyLabelled && row.hasBlankCell()), !labelled && gap && sums == 1 && data.rows >= 2:
		return isDoubtful
	}
	return isData
}
