package destination

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/engine"
)

// insertRows is [dialect.copy] by prepared statements of about this many parameters. Value gives the argument for a
// cell that is not empty.
func insertRows(s *session, table string, rows *typedRows, parameters int, value func(*column, string) any) (added int64, err error) {
	// The run notices a cancellation between batches. Watching for one in each statement would cost more than that does.
	ctx, conn, width := context.WithoutCancel(s.run.Context()), s.conn.(*database.SQLConn).Driver, len(rows.columns)
	statement := func(arguments int) string {
		row := ",(" + strings.Repeat(",?", width)[1:] + ")"
		return "INSERT INTO " + table + " (" + sqlNames(rows.columns) + ") VALUES " + strings.Repeat(row, arguments/width)[1:]
	}
	full := max(parameters/width, 1) * width
	prepared, err := conn.PrepareContext(ctx, statement(full))
	if err != nil {
		return 0, err
	}
	defer prepared.Close()
	insert := func(arguments []any) (sql.Result, error) {
		if len(arguments) == full {
			return prepared.ExecContext(ctx, arguments...)
		}
		return conn.ExecContext(ctx, statement(len(arguments)), arguments...)
	}
	var turn engine.Turn
	err = rows.rows.Each(s.run, func(b *engine.Batch) error {
		cells, err := rows.cells(b)
		if err != nil {
			return err
		}
		arguments := make([]any, b.Len*width)
		for i, column := range cells {
			for row, cell := range column {
				if cell != "" {
					arguments[row*width+i] = value(&rows.columns[i], cell)
				}
			}
		}
		return turn.Do(b, func() error {
			for some := range slices.Chunk(arguments, full) {
				result, err := insert(some)
				if err != nil {
					return err
				}
				n, _ := result.RowsAffected() // both drivers always know it
				added += n
			}
			return nil
		})
	})
	return added, err
}
