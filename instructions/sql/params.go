//go:build cgo

package sql

import (
	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/scalar"
)

// bindParams binds each $name. Like a cell, a parameter is NULL if it is empty, and a number or a date if it is one
// in plain form, unless the query uses it as text. DuckDB's own cast would round 10.5 beside whole numbers.
func bindParams(statement duckdb.PreparedStatement, params map[string]string) {
	for i := duckdb.IdxT(1); i <= duckdb.NParams(statement); i++ {
		text := params[duckdb.ParameterName(statement, i)]
		if text == "" {
			duckdb.BindNull(statement, i)
			continue
		}
		t := typeOfCell(text)
		if duckdb.ParamType(statement, i) == duckdb.TypeVarchar {
			t = columnType{kind: textKind}
		}
		n, _, _ := scalar.ParseNumber(text, scalar.Point)
		d, _, _ := scalar.ParseDate(text, scalar.UnknownOrder)
		switch t.duckType() {
		case duckdb.TypeBigInt:
			units, _ := n.Units()
			duckdb.BindInt64(statement, i, units)
		case duckdb.TypeDecimal:
			units := hugeUnits(n, t.scale)
			width := uint8(t.whole + t.scale)
			duckdb.BindDecimal(statement, i, duckdb.NewDecimal(width, uint8(t.scale), duckdb.NewHugeInt(units.low, units.high)))
		case duckdb.TypeDate:
			duckdb.BindDate(statement, i, duckdb.NewDate(int32(d.Days())))
		case duckdb.TypeTimestamp:
			duckdb.BindTimestamp(statement, i, duckdb.NewTimestamp(microseconds(d)))
		default:
			duckdb.BindVarcharLength(statement, i, text, duckdb.IdxT(len(text)))
		}
	}
}
