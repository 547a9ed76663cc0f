package destination

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// deleteRows removes the rows that the load replaces. It sets c.all if it finds other rows than the record has.
func (l *load) deleteRows(before found, c *change, columns []column) (err error) {
	layout := l.data.Layout
	switch {
	case before.adopting:
		return l.deleteAdopted(*c, columns)
	case layout.Split == ByExtract:
		// Rows of pruned extracts exist nowhere else, so this mode never empties a table.
		_, err = l.deleteParts(slices.Concat(c.remove, c.send), columns)
		return err
	case c.all:
	case layout.Split == ByDay:
		var found bool
		if found, err = l.deleteParts(slices.Concat(c.remove, c.send), columns); !found {
			c.all = true
		}
	case len(layout.Columns) > 0 && c.count > 0:
		err = l.deleteByKeys(l.rows(*c), columns)
	}
	replaced := countRows(before.Parts) + c.count - countRows(l.data.Parts)
	if c.all = c.all || l.receipt.Removed != replaced; c.all && err == nil {
		err = l.delete("DELETE FROM " + l.table())
	}
	return err
}

func (l *load) delete(statement string, arguments ...any) error {
	n, err := l.exec(statement, arguments...)
	l.receipt.Removed += n
	return err
}

// deleteAdopted empties a table that is taken over, unless it has rows that the stream has nothing in place of.
func (l *load) deleteAdopted(c change, columns []column) (err error) {
	layout, found := l.data.Layout, false
	if layout.Split == Whole {
		return l.delete("DELETE FROM " + l.table())
	}
	if layout.Split != ByLayer && len(layout.Columns) == 1 {
		found, err = l.deleteParts(l.data.Parts, columns)
	}
	if err == nil && !found && len(layout.Columns) > 0 {
		err = l.deleteByKeys(l.rows(c), columns)
	}
	if err != nil {
		return err
	}
	text, err := l.text("SELECT count(*) FROM " + l.table())
	if err != nil {
		return err
	}
	left, _ := strconv.ParseInt(text, 10, 64)
	switch {
	case len(layout.Columns) == 0 && left <= countRows(l.data.Parts):
		return l.delete("DELETE FROM " + l.table())
	case len(layout.Columns) == 0:
		return fmt.Errorf("it has %s, which is more than the stream has; fetch the rest first, or empty the table", phrase.Count(left, "row"))
	case left > countRows(c.kept):
		return fmt.Errorf("it has %s with values of %s that the stream lacks; fetch those first, or delete them from the table",
			phrase.Count(left-countRows(c.kept), "row"), phrase.QuoteAll(layout.Columns, "and"))
	}
	return nil
}

func countRows(parts []Part) (rows int64) {
	for _, p := range parts {
		rows += p.Rows
	}
	return rows
}

// deleteParts removes the rows of some days or extracts. It reports false if the column's type cannot find them.
func (l *load) deleteParts(parts []Part, columns []column) (bool, error) {
	by := columns[l.find(columns, l.data.Layout.Columns[0])]
	names := make([]string, len(parts))
	for i, p := range parts {
		names[i] = p.Name
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	var bounds []any // pairs of the first value and the one past the last
	for _, name := range slices.Compact(names) {
		from, to, err := l.boundsOf(name, by)
		switch {
		case from == nil:
			return false, err
		case len(bounds) > 0 && bounds[len(bounds)-1] == from:
			bounds[len(bounds)-1] = to
		default:
			bounds = append(bounds, from, to)
		}
	}
	const boundsPerStatement = 200
	for some := range slices.Chunk(bounds, boundsPerStatement) {
		var ranges []string
		for i := 1; i < len(some); i += 2 {
			ranges = append(ranges, fmt.Sprintf("%s >= %s AND %[1]s < %[3]s", by.sqlName(), l.parameter(i), l.parameter(i+1)))
		}
		if err := l.delete("DELETE FROM "+l.table()+" WHERE "+strings.Join(ranges, " OR "), some...); err != nil {
			return false, err
		}
	}
	return true, nil
}

// boundsOf returns the first value of a part in a column and the one past its last, or nil if there are none such.
func (l *load) boundsOf(part string, by column) (from, to any, err error) {
	if l.data.Layout.Split == ByExtract && !by.isNumber() {
		return nil, nil, fmt.Errorf("its column %s is %s; make it a number", ExtractColumn, by.SQL)
	}
	day, err := time.Parse(time.DateOnly, part)
	switch {
	case by.isNumber(): // an extract, or a day such as 20260105
		n, err := strconv.ParseInt(strings.ReplaceAll(part, "-", ""), 10, 64)
		return n, n + 1, err
	case err != nil || by.Kind != typing.Date && by.Kind != typing.Time:
		return nil, nil, err
	case !by.Zoned:
		return part, day.AddDate(0, 0, 1).Format(time.DateOnly), nil
	}
	zone, err := time.LoadLocation(l.data.Layout.Zone)
	if err != nil {
		return nil, nil, err
	}
	start := func(day time.Time) string {
		return scalar.DayOf(day).Time(zone).UTC().Format(time.DateTime) + l.utcSuffix
	}
	return start(day), start(day.AddDate(0, 0, 1)), nil
}

// deleteByKeys removes the rows that have the keys of some others. The keys go through a temporary table.
func (l *load) deleteByKeys(rows engine.Rows, columns []column) error {
	var positions []int
	for _, name := range l.data.Layout.Columns {
		positions = append(positions, rows.Header.Exact(name))
	}
	keys, keyTable := l.typed(rows.Pick(positions), columns), database.QuoteName(ownPrefix+"keys")
	define := column.definition
	if l.keyColumn != nil {
		define = l.keyColumn
	}
	err := l.do("CREATE TEMPORARY TABLE " + keyTable + " (" + sqlList(keys.columns, define) + ")" + l.types.temporaryOptions)
	if err != nil {
		return err
	}
	if _, err := l.copy(l.session, keyTable, keys); err != nil {
		return err
	}
	statement := cmp.Or(l.deleteKeys, "DELETE FROM %[1]s WHERE (%[3]s) IN (SELECT %[3]s FROM %[2]s)")
	return l.delete(fmt.Sprintf(statement, l.table(), keyTable, sqlNames(keys.columns)))
}
