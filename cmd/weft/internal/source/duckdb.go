package source

import (
	"context"
	"fmt"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/database"
)

// readDuckDB asks twice: for the types, and for the rows as text.
func readDuckDB(ctx context.Context, conn database.Conn, q query, out *result) error {
	if _, err := conn.Exec(ctx, "SET TimeZone = ?", q.zone.String()); err != nil {
		return err
	}
	described, err := conn.Texts(ctx, "SELECT column_name, column_type FROM (DESCRIBE FROM (\n"+q.text+"\n))", q.days...)
	if err != nil {
		return err
	}
	var names []string
	var columns []column
	for _, row := range described {
		names, columns = append(names, row[0]), append(columns, duckColumn(row[1]))
	}
	if err := out.start(names, columns); err != nil {
		return err
	}
	// Without a limit DuckDB keeps all that it has read in memory. A query that needs more gets DuckDB's own limit.
	for _, settings := range [][]string{{"SET threads = 2", "SET memory_limit = '32MB'"}, {"RESET threads", "RESET memory_limit"}} {
		for _, setting := range settings {
			if _, err := conn.Exec(ctx, setting); err != nil {
				return err
			}
		}
		if err = conn.(database.Streamer).Stream(ctx, q.text, q.days, out.add); err == nil || out.rows > 0 {
			break
		}
	}
	return err
}

func duckColumn(name string) column {
	var digits, places int64
	if _, err := fmt.Sscanf(name, "DECIMAL(%d,%d)", &digits, &places); err == nil && strings.HasSuffix(name, ")") {
		return decimalColumn(places)
	}
	switch name {
	case "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "UTINYINT", "USMALLINT", "UINTEGER":
		return integerColumn
	case "UBIGINT", "HUGEINT", "UHUGEINT":
		return decimalColumn(0)
	case "FLOAT", "DOUBLE":
		return column{numberColumn.kept, func(dst []byte, cell string) []byte { return append(dst, strings.TrimSuffix(cell, ".0")...) }}
	case "BOOLEAN":
		return booleanColumn
	case "DATE":
		return dateColumn
	case "TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS", "TIMESTAMP WITH TIME ZONE":
		return timeColumn
	}
	return textColumn
}
