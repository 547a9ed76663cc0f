package layout

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// others are the rows that a row is compared with.
type others struct {
	Shape
	rows    int
	columns []column
	judged  map[int64]Role // by line: the rows that have joined them, and the header's
}

func (o *others) add(row Row, times int) {
	o.rows += times
	for c := range o.columns {
		o.columns[c].add(row.Cells[c], times)
	}
}

func (o *others) judge(row Row) Role {
	switch role, isJudged := o.judged[row.Line]; {
	case isJudged:
		return role
	case len(row.Cells) != len(o.columns):
		return o.judgeNote(row)
	}
	return cmp.Or(o.judgeNote(row), o.examine(row).role())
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

// join adds those rows at the table's ends that are data. Suspects stay out until they are cleared, since one total
// would hide the signs of another.
func (o *others) join(rows []Row) *others {
	ordinary := slices.DeleteFunc(slices.Clone(rows), o.isSuspect)
	for _, row := range ordinary {
		o.add(row, 1)
	}
	for ; len(rows) > 0 && o.mayBeHeader(rows[0]) && o.judgeHeader(rows[0]) != Data; rows = rows[1:] {
		o.judged[rows[0].Line] = o.judgeHeader(rows[0])
	}
	// Those with names are cleared first, so that the rest are compared with them. A note always stays out.
	for _, onlyNamed := range []bool{true, false} {
		staysOut := func(r Row) bool {
			_, isJudged := o.judged[r.Line]
			return isJudged || !o.isSuspect(r) || o.mayBeNote(r) || onlyNamed && !o.examine(r).hasName || o.judge(r) != Data
		}
		for _, row := range slices.DeleteFunc(slices.Clone(rows), staysOut) {
			o.add(row, 1)
			o.judged[row.Line] = Data
		}
	}
	// Each ordinary row is taken out to be judged, and put back unless it is a total.
	for i, row := range ordinary {
		last, copies := len(ordinary)-1, 1
		if i == 0 && last > 0 && o.rows > 3 && slices.Equal(row.Cells, ordinary[last].Cells) {
			copies = 2 // the same total may stand at both ends
		}
		o.add(row, -copies)
		if o.judged[row.Line] = o.judge(row); o.judged[row.Line] == Total {
			copies--
		}
		o.add(row, copies)
	}
	return o
}
