package layout

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// others are the rows that a row at either end is compared with, to answer one question: is it one of the table's own?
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

// lead is the first thing in a row, from the left, that says what the row is about. Tables put their keys first.
type lead int

const (
	byOwnName    lead = iota + 1 // a name or an ID that no other row has
	bySharedName                 // one that only some of the other rows have
	byLabelOrGap
)

// evidence is how a row differs from the others.
type evidence struct {
	label label
	lead  lead
	// named says that it has a name that not all rows have; own that no other row has that name or time.
	named, own bool
	// holes are blanks in columns that all other rows fill, and gaps those of them in columns of names.
	holes, gaps int
	// numbers counts those that are not zero, sums those that their columns add up to, and digits those of the sums.
	numbers, sums, digits int
	larger                bool // some number exceeds its column's sum
}

func (o *others) examine(row Row) (e evidence) {
	label, at := o.label(row)
	if at >= 0 && (row.hasLabel() || o.columns[at].kinds[word] == 0) {
		e.label = label
	}
	for c, cell := range row.Cells {
		col, k := &o.columns[c], kindOf(cell)
		digits, larger := col.compare(cell, e.label != noLabel)
		// What is the sum of several others, or more, is an ID only if its column's name says so.
		isID := col.mayBeID(cell) && col.ids == col.kinds[number] &&
			(o.rows < 2 || digits == 0 && !larger || col.saysID && e.label == noLabel)
		switch {
		case c == at && e.label != noLabel:
			e.lead = cmp.Or(e.lead, byLabelOrGap)
		case c == 0 && o.counted, k == measure && (c > 0 || e.label != noLabel),
			e.label == scopedLabel && strings.HasSuffix(row.Cells[at], " "+cell):
		case k == blank && col.kinds[blank] == 0 && o.rows > 0:
			if e.holes++; col.holdsNames() {
				e.gaps, e.lead = e.gaps+1, cmp.Or(e.lead, byLabelOrGap)
			}
		case k == blank:
		case k != number || isID || col.kinds[word] > 0 && e.lead == 0 && e.label == noLabel:
			e.addName(col, cell, k == date, o.rows)
		case strings.ContainsAny(cell, "123456789"):
			e.numbers, e.sums, e.digits, e.larger = e.numbers+1, e.sums+min(digits, 1), e.digits+digits, e.larger || larger
		}
	}
	return e
}

func (e *evidence) addName(col *column, cell string, isTime bool, rows int) {
	many := len(col.names) > maxNames
	isNew, tellsApart := many || col.names[cell] == nil, many || 2*len(col.names) > rows-col.kinds[blank]
	switch {
	case isTime: // totals carry the dates of their report, so a time never leads
		e.own = e.own || isNew && tellsApart
	case isNew:
		e.own, e.named, e.lead = e.own || tellsApart || e.lead == 0, true, cmp.Or(e.lead, byOwnName)
	case len(col.names) > 1 || rows == 1:
		e.named, e.lead = true, cmp.Or(e.lead, bySharedName)
	}
}

// judge says what a row is: a total takes strong evidence and no name of its own, and what is only possible is unclear.
func (o *others) judge(row Row, last bool) Role {
	if role := o.note(row); role != Data || len(row.Cells) != len(o.columns) {
		return role
	}
	e := o.examine(row)
	strong := e.sums >= 2 && e.digits >= 5 // one sum, or a few small ones, can be chance
	mostly, long := e.sums > 0 && 2*e.sums >= e.numbers, e.digits > e.sums
	var sure, possible bool
	switch {
	case e.lead == byOwnName: // data, unless it also has all the marks of a total
		possible = e.label != noLabel && strong && o.rows > 1 || e.label == scopedLabel && e.gaps > 0
	case e.label == noLabel && e.own: // its own time, or a name that does not lead
		possible = e.gaps > 0 && (strong || e.lead == byLabelOrGap && e.sums > 1 && mostly) && o.rows > 1
	case e.label == noLabel && e.lead == byLabelOrGap: // it has no name where all others have one
		sure, possible = strong, mostly || long && o.rows > 1 || last && e.larger && (o.rows > 1 || e.holes == e.gaps)
	case e.label == noLabel: // such as a further item of an order
		possible = e.holes > 0 && (strong || e.sums > 1 && e.sums == e.numbers)
	case e.label == weakLabel: // the label may be its name
		sure = (strong || mostly && long) && (o.rows > 1 || e.gaps > 0) || e.gaps > 1 && !e.named
		possible = e.gaps > 0 && !e.own || mostly || e.larger && !e.own && !e.named
	default: // a plain label, which with a sum or a gap is enough
		sure = (long || e.sums > 0 && (e.sums == e.numbers || e.gaps > 0)) && (e.lead != bySharedName || strong) ||
			e.gaps > 0 && (!e.named || e.label == scopedLabel)
		possible = e.sums+e.gaps > 0 || e.larger && e.lead != bySharedName ||
			(e.numbers > 0 || e.label == scopedLabel) && (!e.named && !e.own || o.rows == 0)
	}
	switch {
	case sure && !e.own:
		return Total
	case sure || possible:
		return unclear
	}
	return Data
}

// note says whether a row is plainly a note, or may be one.
func (o *others) note(row Row) Role {
	if !o.mayBeNote(row) {
		return Data
	}
	full, row := len(row.Cells) == len(o.columns), o.uncounted(row)
	givesCount := slices.Contains(strings.Fields(strings.Join(row.Cells, " ")), strconv.Itoa(o.rows))
	switch {
	case row.isCopyright() || givesCount && row.speaksOfRows():
		return Note
	case full && !row.hasLabel() && (row.isCaptioned() || givesCount || row.speaksOfRows() || strings.Contains(row.first(), ": ")):
		return unclearNote
	}
	return Data
}

// judgeAll adds the rows at both ends that are data, and returns the roles that will not change. Suspects stay out
// until they are cleared, since one total would hide the gaps and the sums of another.
func (o *others) judgeAll(rows []Row) map[int64]Role {
	roles := map[int64]Role{}
	plain := slices.DeleteFunc(slices.Clone(rows), o.isSuspect)
	for _, row := range plain {
		o.add(row, 1)
	}
	for ; len(rows) > 0 && o.mayBeHeader(rows[0]) && o.judgeHeader(rows[0]) != Data; rows = rows[1:] {
		roles[rows[0].Line] = o.judgeHeader(rows[0])
	}
	// Rows with their own names are cleared first, so that the rest are compared with them. A note always stays out.
	for _, named := range []bool{true, false} {
		for _, row := range slices.DeleteFunc(slices.Clone(rows), func(r Row) bool {
			_, cleared := roles[r.Line]
			return cleared || !o.isSuspect(r) || o.mayBeNote(r) || named && o.examine(r).lead != byOwnName || o.judge(r, false) != Data
		}) {
			o.add(row, 1)
			roles[row.Line] = Data
		}
	}
	for i, row := range plain {
		last, copies := len(plain)-1, 1
		if i == 0 && last > 0 && o.rows > 3 && slices.Equal(row.Cells, plain[last].Cells) {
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
