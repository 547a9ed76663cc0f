package layout

import "strings"

// A row at either end is compared with all the others. Three signs speak for a total: a label, a blank where all
// others have a name, and numbers that reach the sums of their columns. Each has odds against a row of data showing it
// by chance, and the row is a total if their product is beyond doubt. No sign gets there alone, nor does a row with a
// name. Dropping data and counting a total twice are both wrong results, so a row with two weaker signs stops the run.
const (
	beyondDoubt = 1000
	strongSums  = 100 // as sums of three digits in two columns are
	// Being the only one of n rows with a blank, or the largest, has odds of about n. But long tables have odd rows too.
	oddRow = 8
)

// evidence is how a row differs from the other rows of its table.
type evidence struct {
	label label
	// hasName says that something in the row tells it from other rows. hasOwnKey says that no other row has that name,
	// and that it comes before any label or missing name: tables put their keys first.
	hasName, hasOwnKey bool
	hasGap             bool    // it is blank in a column that all other rows fill
	blankOdds          int     // 1 unless such a column holds names
	reached, short     int     // how many of its numbers reach their sums, and how many fall short
	terms              int     // in the sums that it reaches
	sumOdds            float64 // of all its numbers together
}

func (e evidence) role() Role {
	// Ratios fall short of their sums, but so does data, and each further number is one more try at a match.
	sumOdds := max(e.sumOdds/float64((1+e.short)*(1+e.short)), 1)
	odds := float64(int(e.label)*e.blankOdds*min(1+e.terms, oddRow)) * sumOdds
	hasLabel, lacksName, reaches := e.label != noLabel, e.blankOdds > 1, e.terms > 0 || e.reached > 0 && e.short == 0
	hasTwoSigns := hasLabel && (lacksName || reaches) || lacksName && reaches
	// A weak label may be the row's name, unless there is more against it.
	saysTotal := e.label > weakLabel || hasLabel && sumOdds >= strongSums
	switch {
	case !e.hasName && odds >= beyondDoubt && (saysTotal || lacksName):
		return Total
	case !e.hasName && (saysTotal || hasTwoSigns), !e.hasOwnKey && saysTotal && hasTwoSigns:
		return unclear
	case sumOdds >= strongSums && (hasLabel || e.hasGap && !e.hasOwnKey): // a total with a date or a remark, perhaps
		return unclear
	}
	return Data
}

// examine compares a row with the others, cell by cell from the left.
func (o *others) examine(row Row) evidence {
	label, labelAt := o.label(row)
	switch col := &o.columns[labelAt]; {
	case label == weakLabel && col.isTyped(): // among dates or IDs it cannot be a name
		label = plainLabel
	case label == unsureLabel && col.kinds[word] > 0:
		label = noLabel
	case col.names[row.Cells[labelAt]] > 0:
		label = min(label, unsureLabel)
	}
	e, hasLabel := evidence{label: label, blankOdds: 1, sumOdds: 1}, label != noLabel
	for c, cell := range row.Cells {
		col := &o.columns[c]
		k, odds := col.kindOf(cell), col.odds(cell, label > weakLabel)
		mayBeKey := e.blankOdds == 1 && (c < labelAt || !hasLabel)
		// A number that is the sum of several others, or more, is an ID only if its column's name says so.
		isID := k == id && col.kinds[number] == 0 && (odds == 0 || o.rows < 2 || col.saysID && !hasLabel)
		switch {
		case c == labelAt && hasLabel, c == 0 && o.hasRowNumbers, k == measure && (c > 0 || hasLabel): // no sign either way
		case label == scopedLabel && strings.HasSuffix(row.Cells[labelAt], " "+cell): // "Search" beside "Total: Search"
		case k == blank && (col.kinds[blank] > 0 || o.rows == 0): // other rows lack it too
		case k == blank && !col.holdsNames():
			e.hasGap = true
		case k == blank:
			if label == weakLabel && labelAt == 0 && e.blankOdds > 1 { // "Search total,-,-,104", which may be only a part
				e.label = plainLabel
			}
			// After n names, a blank has a chance of 1 in n+2.
			e.hasGap, e.blankOdds = true, min(e.blankOdds*(2+len(col.names)), oddRow)
		case k > id || isID || col.kinds[word] > 0 && mayBeKey && !hasLabel:
			// Totals carry the dates of their report, so a time is never the key.
			e.addName(col, cell, o.rows, mayBeKey && k != date)
		case odds == 0:
			e.short++
		default:
			e.reached, e.terms, e.sumOdds = e.reached+1, e.terms+col.sums[0].terms, e.sumOdds*odds
		}
	}
	return e
}

func (e *evidence) addName(col *column, cell string, otherRows int, mayBeKey bool) {
	isOwn := len(col.names) > maxNames || col.names[cell] == 0 && 2*len(col.names) > otherRows-col.kinds[blank]
	isConstant := col.names[cell] > 0 && len(col.names) == 1 && (otherRows > 1 || e.label != noLabel)
	e.hasName = e.hasName || isOwn || mayBeKey && !isConstant
	e.hasOwnKey = e.hasOwnKey || isOwn && mayBeKey
}
