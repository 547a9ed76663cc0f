package source

import (
	"context"
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

// readMySQL gives a TIMESTAMP in UTC, which is the connection's zone.
func readMySQL(ctx context.Context, conn database.Conn, q query, out *result) error {
	// The server would otherwise drop a reader that waits a minute for its disk.
	if _, err := conn.Exec(ctx, "SET net_write_timeout = 3600"); err != nil {
		return err
	}
	return withRows(ctx, conn, q, func(rows driver.Rows) error {
		if err := out.start(rows.Columns(), columnsOf(rows, mysqlColumn)); err != nil {
			return err
		}
		return copyRows(rows, out, func(cells []byte, value []byte) []byte { return append(cells, value...) })
	})
}

func mysqlColumn(rows driver.Rows, i int, name string) column {
	switch {
	case name == "UNSIGNED BIGINT":
		return decimalColumn(0)
	case name == "BIT":
		return column{engine.FixedInteger, appendBits}
	case name == "GEOMETRY" || strings.HasSuffix(name, "BLOB") || strings.HasSuffix(name, "BINARY"):
		return column{engine.FixedText, func(dst []byte, cell string) []byte { return hex.AppendEncode(dst, []byte(cell)) }}
	case name == "YEAR" || strings.HasSuffix(name, "INT"):
		return integerColumn
	case name == "DECIMAL":
		_, places, _ := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(i)
		return decimalColumn(places)
	case name == "FLOAT" || name == "DOUBLE":
		return numberColumn
	case name == "DATE":
		return dateColumn
	case name == "DATETIME":
		return timeColumn
	case name == "TIMESTAMP":
		return column{engine.FixedTime, func(dst []byte, cell string) []byte { return append(appendTime(dst, cell), 'Z') }}
	}
	return textColumn
}

func appendBits(dst []byte, cell string) []byte {
	var n uint64
	for i := range len(cell) {
		n = n<<8 | uint64(cell[i])
	}
	return strconv.AppendUint(dst, n, 10)
}

// readSQLite asks twice: for the declared types, and for the rows without them. The driver would rewrite the text of a
// column that is declared a date, and a unary plus changes nothing but hides that.
func readSQLite(ctx context.Context, conn database.Conn, q query, out *result) error {
	if _, err := conn.Exec(ctx, "BEGIN"); err != nil { // so that both see the same tables
		return err
	}
	text := q.text
	q.text = "SELECT * FROM (\n" + text + "\n) LIMIT 0"
	err := withRows(ctx, conn, q, func(rows driver.Rows) error { return out.start(rows.Columns(), columnsOf(rows, sqliteColumn)) })
	if err != nil {
		return err
	}
	names := make([]string, len(out.columns))
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	q.text = "WITH weft_result(" + strings.Join(names, ", ") + ") AS (\n" + text + "\n) SELECT +" + strings.Join(names, ", +") + " FROM weft_result"
	return withRows(ctx, conn, q, func(rows driver.Rows) error { return copyRows(rows, out, hex.AppendEncode) })
}

// sqliteColumn follows SQLite's rules for a column's affinity. Dates and times may be stored in any way, so their cells
// must tell.
func sqliteColumn(_ driver.Rows, _ int, name string) column {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	switch {
	case has("INT"):
		return integerColumn
	case has("CHAR", "CLOB", "TEXT", "BLOB"):
		return textColumn
	case has("REAL", "FLOA", "DOUBLE", "DEC", "NUM"):
		return numberColumn
	case has("BOOL"):
		return booleanColumn
	}
	return anyColumn
}

func columnsOf(rows driver.Rows, of func(rows driver.Rows, i int, typeName string) column) (columns []column) {
	for i := range rows.Columns() {
		columns = append(columns, of(rows, i, rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i)))
	}
	return columns
}

// withRows runs a query on the driver itself, which spares the copy that database/sql makes of each cell.
func withRows(ctx context.Context, conn database.Conn, q query, read func(driver.Rows) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return conn.(*database.SQLConn).Driver.Raw(func(raw any) error {
		statement, err := raw.(driver.ConnPrepareContext).PrepareContext(ctx, q.text)
		if err != nil {
			return err
		}
		defer statement.Close()
		var days []driver.NamedValue
		for i, day := range q.days {
			days = append(days, driver.NamedValue{Ordinal: i + 1, Value: day})
		}
		rows, err := statement.(driver.StmtQueryContext).QueryContext(ctx, days)
		if err != nil {
			return err
		}
		defer rows.Close()
		if err = read(rows); err != nil {
			cancel() // or closing the rows would read them all
		}
		return err
	})
}

func copyRows(rows driver.Rows, out *result, appendBytes func(dst, value []byte) []byte) error {
	values, cells := make([]driver.Value, len(out.columns)), make([]string, len(out.columns))
	for texts := []byte(nil); ; texts = texts[:0] {
		if err := rows.Next(values); err == io.EOF { //nolint:errorlint // a broken connection may wrap it
			return nil
		} else if err != nil {
			return err
		}
		for i, value := range values {
			start := len(texts)
			switch value := value.(type) {
			case nil:
			case []byte:
				texts = appendBytes(texts, value)
			case string:
				texts = append(texts, value...)
			case int64:
				texts = strconv.AppendInt(texts, value, 10)
			case float32:
				texts = strconv.AppendFloat(texts, float64(value), 'f', -1, 32)
			case float64:
				texts = strconv.AppendFloat(texts, value, 'f', -1, 64)
			default:
				texts = fmt.Append(texts, value)
			}
			cells[i] = mem.View(texts[start:])
		}
		if err := out.add(cells); err != nil {
			return err
		}
	}
}
