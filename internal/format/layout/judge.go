package layout

import (
	"slices"
	"strconv"
	"strings"
)

// This file decides whether a row at either end of a table is data, a total or a note.
//
// The row is compared with all the other rows (evidence.go). Three things speak for a total: a label such as "Total",
// a blank where all other rows have a name, and numbers that are the sums of their columns. A name that only this row
// has speaks for data. The row's key and label choose one rule, which says whether the row is surely a total, or
// possibly one.
//
// Dropping data and counting a total twice are both wrong results, so a row is never guessed at: one that is only
// possibly a total is unclear, and stops the run. A row with a unique name or time is at most unclear.

// others are the rows that a row is compared with.
type others struct {
	Shape
	rows    int
	columns []column
}

func (o *others) add(row Row, times int) {
	o.rows += times
	for c := range o.columns {
		o.columns[c].add(row.Cells[c], kindOf(row.Cells[c]), times)
	}
}

// judge returns the role of a row that is not among the others. isLast says that it is the table's last.
func (o *others) judge(row Row, isLast bool) Role {
	if role := o.judgeNote(row); role != Data || len(row.Cells) != len(o.columns) {
		return role
	}
	e := o.examine(row)
	switch sure, possible := e.isTotal(isLast); {
	case sure && !e.isUnique:
		return Total
	case sure || possible:
		return unclear
	}
	return Data
}

func (e evidence) isTotal(isLast bool) (sure, possible bool) {
	switch {
	case e.key == uniqueKey:
		return false, e.mayBeNamedTotal()
	case e.label == noLabel:
		return e.isUnlabelledTotal(isLast)
	case e.label == weakLabel:
		return e.isWeaklyLabelledTotal()
	}
	return e.isLabelledTotal()
}

// mayBeNamedTotal is the rule for a row with a unique key, which is data unless it has all the signs of a total.
func (e evidence) mayBeNamedTotal() bool {
	return e.label != noLabel && e.hasStrongSums() && e.hasSeveralOthers() || e.label == scopedLabel && e.lacksName()
}

// isUnlabelledTotal is the rule for a row such as ",,300,50.50".
func (e evidence) isUnlabelledTotal(isLast bool) (sure, possible bool) {
	switch {
	case e.isUnique: // by its time, or by a name that is not its key
		addsUp := e.hasStrongSums() || e.key == missingKey && e.sums > 1 && e.isMostlySums()
		return false, addsUp && e.lacksName() && e.hasSeveralOthers()
	case e.key == missingKey:
		// A total may also cover rows that the report does not show.
		coversMore := isLast && e.exceedsSum && (e.hasSeveralOthers() || e.blanks == e.missingNames)
		return e.hasStrongSums(), e.isMostlySums() || e.hasLongSum() && e.hasSeveralOthers() || coversMore
	}
	// It is most likely data, such as a further item of an order.
	return false, e.blanks > 0 && (e.hasStrongSums() || e.sums > 1 && e.isAllSums())
}

// isWeaklyLabelledTotal is the rule for a label such as "Search total", which may be the row's name.
func (e evidence) isWeaklyLabelledTotal() (sure, possible bool) {
	addsUp := e.hasStrongSums() || e.isMostlySums() && e.hasLongSum()
	sure = addsUp && (e.hasSeveralOthers() || e.lacksName()) || e.missingNames > 1 && !e.hasName
	possible = e.isMostlySums() || !e.isUnique && (e.lacksName() || e.exceedsSum && !e.hasName)
	return sure, possible
}

// isLabelledTotal is the rule for "Total" or "Total: Account", for which a sum or a missing name is enough.
func (e evidence) isLabelledTotal() (sure, possible bool) {
	addsUp := e.hasLongSum() || e.isAllSums() || e.sums > 0 && e.lacksName()
	if e.key == sharedKey { // "Total" may be just a value beside that key.
		addsUp = addsUp && e.hasStrongSums()
	}
	sure = addsUp || e.lacksName() && (!e.hasName || e.label == scopedLabel)

	hasSomeSign := e.sums > 0 || e.lacksName() || e.exceedsSum && e.key != sharedKey
	namesNothing := !e.hasName && !e.isUnique || e.otherRows == 0
	return sure, hasSomeSign || namesNothing && (e.numbers > 0 || e.label == scopedLabel)
}

// judgeNote says whether a row is plainly a note, or may be one.
func (o *others) judgeNote(row Row) Role {
	if !o.mayBeNote(row) {
		return Data
	}
	hasFullWidth, row := len(row.Cells) == len(o.columns), o.withoutRowNumber(row)
	givesCount := slices.Contains(strings.Fields(strings.Join(row.Cells, " ")), strconv.Itoa(o.rows))
	hasCaption := row.isCaptioned() || strings.Contains(row.first(), ": ")
	switch {
	case row.isCopyright() || givesCount && row.speaksOfRows():
		return Note
	case hasFullWidth && !row.hasLabel() && (hasCaption || givesCount || row.speaksOfRows()):
		return unclearNote
	}
	return Data
}

// judgeAll takes the rows at both ends, adds those that are data to the others, and returns the roles that will not
// change, by line. Suspects stay out until they are cleared, since one total would hide the signs of another.
func (o *others) judgeAll(rows []Row) map[int64]Role {
	roles := map[int64]Role{}
	ordinary := slices.DeleteFunc(slices.Clone(rows), o.isSuspect)
	for _, row := range ordinary {
		o.add(row, 1)
	}
	for ; len(rows) > 0 && o.mayBeHeader(rows[0]) && o.judgeHeader(rows[0]) != Data; rows = rows[1:] {
		roles[rows[0].Line] = o.judgeHeader(rows[0])
	}
	// Suspects with unique keys are cleared first, so that the rest are compared with them. A note always stays out.
	for _, onlyUnique := range []bool{true, false} {
		staysOut := func(r Row) bool {
			_, judged := roles[r.Line]
			return judged || !o.isSuspect(r) || o.mayBeNote(r) ||
				onlyUnique && o.examine(r).key != uniqueKey || o.judge(r, false) != Data
		}
		for _, row := range slices.DeleteFunc(slices.Clone(rows), staysOut) {
			o.add(row, 1)
			roles[row.Line] = Data
		}
	}
	// Each ordinary row is taken out to be judged, and put back unless it is a total.
	for i, row := range ordinary {
		last, copies := len(ordinary)-1, 1
		if i == 0 && last > 0 && o.rows > 3 && slices.Equal(row.Cells, ordinary[last].Cells) {
			copies = 2 // the same total may stand at both ends
		}
		o.add(row, -copies)
		if roles[row.Line] = o.judge(row, i == last); roles[row.Line] == Total {
			copies--
		}
		o.add(row, copies)
	}
	return roles
}
