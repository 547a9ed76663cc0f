package destination

import (
	"errors"
	"strconv"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/typing"
)

// In SQLite, a column that is declared as a number rounds what does not fit floating point. So numbers go in columns
// without a type, which keep each value as it is given.
var sqlite = &dialect{
	kind:        database.SQLite,
	ignoresCase: true, ignoresTableCase: true,
	utcSuffix: "+00:00",
	types: typeNames{
		text: "TEXT", date: "TEXT", time: "TEXT", zonedTime: "TEXT", key: "TEXT", anyNumber: true, looseTypes: true,
	},
	begin: func(s *session) error { return s.do("BEGIN IMMEDIATE", s.createRecordTable()) },
	describe: `SELECT c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE $1 = '' AND t.name = $2 COLLATE NOCASE AND t.type = 'table' ORDER BY c.cid`,
	typeOf: parseSQLiteType,
	alter: func(_ *session, from, to column, _ bool) error {
		if from.SQL != "" && from.SQL != to.SQL && (from.Kind != typing.Date || to.Kind != typing.Time) {
			return errors.New("SQLite cannot change a column's type")
		}
		return nil
	},
	index: "CREATE INDEX IF NOT EXISTS %s ON %s (%s)",
	copy: func(s *session, table string, rows *typedRows) (int64, error) {
		return insertRows(s, table, rows, 100, sqliteValue)
	},
}

func parseSQLiteType(sql string) columnType {
	t := parseType(sql)
	switch {
	case sql == "":
		return columnType{Kind: typing.Decimal, Whole: anyDigits, Places: anyDigits}
	case t.Kind == typing.Integer:
		t = parseType("bigint")
	case t.Kind == typing.Decimal || strings.EqualFold(sql, "real") || strings.EqualFold(sql, "float"):
		t = parseType("double")
	}
	t.SQL, t.Length = sql, 0
	return t
}

// sqliteValue gives a number as an integer, or as floating point if that gives its digits back, or else as text.
func sqliteValue(c *column, cell string) any {
	if !c.isNumber() && c.Kind != typing.Boolean {
		return cell
	}
	if strings.IndexByte(cell, '.') >= 0 && fitsFloat(cell) {
		f, _ := strconv.ParseFloat(cell, 64)
		return f
	}
	if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return n
	}
	return cell
}
