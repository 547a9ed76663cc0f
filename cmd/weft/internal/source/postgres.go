package source

import (
	"cmp"
	"context"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/mem"
)

// readPostgres takes the cells as the server's text, which is exact. Its settings last only for the transaction, so a
// connection pooler hands them to nobody else.
func readPostgres(ctx context.Context, conn database.Conn, q query, out *result) error {
	if _, err := conn.Exec(ctx, "BEGIN READ ONLY"); err != nil {
		return err
	}
	if _, err := conn.Exec(ctx, "SELECT set_config('DateStyle', 'ISO', true), set_config('extra_float_digits', '3', true), "+
		"set_config('TimeZone', $1, true)", q.zone.String()); err != nil {
		return err
	}
	rows := conn.(*database.PostgresConn).Run(ctx, q.text, q.days)
	var names []string
	var columns []column
	for _, field := range rows.FieldDescriptions() {
		names, columns = append(names, field.Name), append(columns, postgresColumn(field))
	}
	err := out.start(names, columns)
	cells := make([]string, len(names))
	for err == nil && rows.NextRow() {
		for i, value := range rows.Values() {
			cells[i] = mem.View(value)
		}
		if err = out.add(cells); err != nil {
			return err // closing the rows would read them all
		}
	}
	_, failure := rows.Close()
	return cmp.Or(failure, err)
}

func postgresColumn(field pgconn.FieldDescription) column {
	switch field.DataTypeOID {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID, pgtype.OIDOID:
		return integerColumn
	case pgtype.NumericOID:
		// The modifier is -1, or 4 more than a number whose last 11 bits are the scale, with a sign.
		if field.TypeModifier < 0 {
			return numberColumn
		}
		return decimalColumn(int64(max((field.TypeModifier-4)<<21>>21, 0)))
	case pgtype.Float4OID, pgtype.Float8OID:
		return numberColumn
	case pgtype.BoolOID:
		return booleanColumn
	case pgtype.DateOID:
		return dateColumn
	case pgtype.TimestampOID, pgtype.TimestamptzOID:
		return timeColumn
	}
	return textColumn
}
