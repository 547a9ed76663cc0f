package layout

import "slices"

// maxUnsure is how many rows at each end are tried both as data and as totals.
const maxUnsure = 16

// manyNumbers is how many a row must have for a single sum among them to look like chance.
const manyNumbers = 5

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
		case len(e.unsure[end]) < maxUnsure && (row.hasLabel() || row.hasBlankCell()):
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
			cells++
			if row.isBlankAt(c) {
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

// lacksText reports whether a row is blank in a text column that the sure data fills.
func (e *evidence) lacksText(row Row) bool {
	inText, _ := e.gaps(row, e.data)
	return inText
}

// mayBeNamedSo reports a row whose label is of the kind "X total", and that has all the text that data has: a keyword
// such as "toothpaste total", or a budget of the type "Campaign Total".
func (e *evidence) mayBeNamedSo(row Row) bool {
	cells, blanks := e.otherTexts(row)
	if row.hasPlainLabel() || blanks == cells {
		return false
	}
	inText, _ := e.gaps(row, e.data.with(slices.DeleteFunc(slices.Concat(e.unsure[:]...), Row.hasLabel)))
	return !inText
}

// gaps reports whether the row is blank in a column that all the data fills: one of text or IDs, and any.
func (e *evidence) gaps(row Row, data *facts) (inText, inAny bool) {
	for c, text := range e.isText {
		if row.isBlankAt(c) && !data.columns[c].blank {
			inText, inAny = inText || text || data.columns[c].id, true
		}
	}
	return inText, inAny
}

// judge decides on a row at one end. The rows that gone accepts have been found to be totals.
func (e *evidence) judge(row Row, gone func(Row) bool) verdict {
	others := slices.Concat(e.unsure[:]...)
	if e.isSureTotal(row) {
		if e.mayBeNamedSo(row) {
			return max(isDoubtful, e.judgeAgainst(row, others))
		}
		return isTotal
	}
	if !slices.ContainsFunc(others, func(r Row) bool { return r.Line == row.Line }) {
		return isData
	}
	others = slices.DeleteFunc(others, func(r Row) bool { return r.Line == row.Line || gone(r) })
	found := e.judgeAgainst(row, others)
	others = slices.DeleteFunc(others, func(r Row) bool { return r.hasLabel() || r.hasDashedLabel() })
	found = max(found, e.judgeAgainst(row, others))
	// The same total may stand at both ends.
	if first, last := e.unsure[atStart], e.unsure[atEnd]; len(first) > 0 && len(last) > 0 &&
		slices.Equal(first[0].Cells, row.Cells) && slices.Equal(last[0].Cells, row.Cells) {
		others = slices.DeleteFunc(others, func(r Row) bool { return r.Line == first[0].Line || r.Line == last[0].Line })
		if e.data.rows+len(others) >= 2 {
			found = max(found, e.judgeAgainst(row, others))
		}
	}
	return found
}

// judgeAgainst decides on a row, supposing that these unsure rows are data.
func (e *evidence) judgeAgainst(row Row, supposed []Row) verdict {
	data, numbers, sums := e.data.with(supposed), 0, 0
	for c, text := range e.isText {
		if text || !isNumber(row.Cells[c]) {
			continue
		}
		numbers++
		if data.columns[c].isSum(row.Cells[c]) {
			sums++
		}
	}
	if row.hasLabel() {
		switch texts, _ := e.otherTexts(row); {
		case sums == 1 && numbers >= manyNumbers && e.mayBeNamedSo(row):
			return isDoubtful
		case sums > 0:
			return isTotal
		case texts == 0 || e.onlyLabelled && row.hasPlainLabel() && row.hasBlankCell():
			return isDoubtful
		}
		return isData
	}
	// A table whose keys are IDs, or days such as 20260105, has no text column for a total to leave blank.
	switch inText, inAny := e.gaps(row, data); {
	case inText && data.rows > 0 && row.hasDashedLabel():
		return isTotal
	case sums >= 2 && (inText || inAny && data.rows >= 2 && !slices.Contains(e.isText, true)):
		return isTotal
	case sums == 1 && inText && data.rows >= 2:
		return isDoubtful
	}
	return isData
}
