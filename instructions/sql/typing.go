//go:build cgo

package sql

import (
	"fmt"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/typing"
)

// leastWidth is the narrowest DECIMAL that an input gets. DuckDB keeps the product of two narrower ones within 18
// digits, where it soon overflows. A wider one would leave less room for places; see exact.go.
const leastWidth = 19

// duckType returns the SQL type of a column.
func duckType(t typing.Type) duckdb.Type {
	switch {
	case t.Nanos: // a TIMESTAMP would cut them off
		return duckdb.TypeVarchar
	case t.Zoned:
		return duckdb.TypeTimestampTZ
	}
	return [...]duckdb.Type{
		typing.Empty: duckdb.TypeVarchar, typing.Text: duckdb.TypeVarchar,
		typing.Integer: duckdb.TypeBigInt, typing.Decimal: duckdb.TypeDecimal,
		typing.Date: duckdb.TypeDate, typing.Time: duckdb.TypeTimestamp, typing.Boolean: duckdb.TypeBoolean,
	}[t.Kind]
}

// logicalType is duckType with a decimal's size. Destroy the result.
func logicalType(t typing.Type) duckdb.LogicalType {
	if t.Kind == typing.Decimal {
		return duckdb.CreateDecimalType(uint8(max(t.Precision, leastWidth)), uint8(t.Scale))
	}
	return duckdb.CreateLogicalType(duckType(t))
}

// typeName is duckType as SQL writes it, with a decimal of at least some width.
func typeName(t typing.Type, width int) string {
	return map[duckdb.Type]string{
		duckdb.TypeVarchar: "VARCHAR", duckdb.TypeBoolean: "BOOLEAN", duckdb.TypeBigInt: "BIGINT",
		duckdb.TypeDecimal: fmt.Sprintf("DECIMAL(%d, %d)", max(t.Precision, width), t.Scale),
		duckdb.TypeDate:    "DATE", duckdb.TypeTimestamp: "TIMESTAMP", duckdb.TypeTimestampTZ: "TIMESTAMPTZ",
	}[duckType(t)]
}
