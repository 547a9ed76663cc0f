//go:build cgo

package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/cmd/weft/internal/database"
)

// readDuckDB has the database turn every cell into text, which is exact for all its types.
func readDuckDB(ctx context.Context, conn database.Conn, q query, out *result) error {
	if _, err := conn.Exec(ctx, "SET TimeZone = ?", q.zone.String()); err != nil {
		return err
	}
	var days []any
	for _, day := range q.days {
		days = append(days, day)
	}
	described, err := conn.Texts(ctx, "SELECT column_name, column_type FROM (DESCRIBE FROM (\n"+q.text+"\n))", days...)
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
	q.text = "SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM (\n" + q.text + "\n)"
	// Without a limit DuckDB keeps all that it has read in memory. A query that needs more gets DuckDB's own limit.
	for _, settings := range [][]string{{"SET threads = 2", "SET memory_limit = '32MB'"}, {"RESET threads", "RESET memory_limit"}} {
		for _, setting := range settings {
			if _, err := conn.Exec(ctx, setting); err != nil {
				return err
			}
		}
		if err = streamDuckDB(ctx, conn.(*database.DuckConn).Driver, q, out); err == nil || out.rows > 0 {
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

// streamDuckDB runs a query whose cells are all texts, and none NULL.
func streamDuckDB(ctx context.Context, conn duckdb.Connection, q query, out *result) error {
	var statement duckdb.PreparedStatement
	defer duckdb.DestroyPrepare(&statement)
	if duckdb.Prepare(conn, q.text, &statement) != duckdb.StateSuccess {
		return errors.New(duckdb.PrepareError(statement))
	}
	for i, day := range q.days {
		duckdb.BindVarchar(statement, duckdb.IdxT(i+1), day)
	}
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		duckdb.Interrupt(conn)
		close(interrupted)
	})
	defer func() {
		if !stop() {
			<-interrupted // before the connection is closed
		}
	}()
	var rows duckdb.Result
	defer duckdb.DestroyResult(&rows)
	for running := duckdb.ExecutePreparedStreaming(statement, &rows) == duckdb.StateSuccess; running; {
		chunk := duckdb.FetchChunk(rows)
		if running = chunk.Ptr != nil; running {
			if err := cmp.Or(copyChunk(chunk, out), context.Cause(ctx)); err != nil {
				return err
			}
		}
	}
	if message, _, _ := strings.Cut(duckdb.ResultError(&rows), "\n"); message != "" {
		return errors.New(message)
	}
	return context.Cause(ctx)
}

// duckText is a duckdb_string_t: a short text itself, or the start and the address of a longer one. The bindings would
// make a call into C for each.
type duckText struct {
	length uint32
	start  [4]byte
	rest   uintptr
}

func (t *duckText) String() string {
	if t.length <= 12 {
		return unsafe.String(&t.start[0], t.length)
	}
	return unsafe.String(*(**byte)(unsafe.Pointer(&t.rest)), t.length)
}

func copyChunk(chunk duckdb.DataChunk, out *result) error {
	defer duckdb.DestroyDataChunk(&chunk)
	size, cells := int(duckdb.DataChunkGetSize(chunk)), make([]string, len(out.columns))
	vectors := make([][]duckText, len(cells))
	for i := range vectors {
		vectors[i] = unsafe.Slice((*duckText)(duckdb.VectorGetData(duckdb.DataChunkGetVector(chunk, duckdb.IdxT(i)))), size)
	}
	for row := range size {
		for i, vector := range vectors {
			cells[i] = vector[row].String()
		}
		if err := out.add(cells); err != nil {
			return err
		}
	}
	return nil
}
