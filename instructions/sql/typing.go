//go:build cgo

package sql

import (
	"strings"
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// kind is what all the cells of a column are.
type kind uint8

const (
	emptyKind kind = iota
	numberKind
	dayKind
	timeKind
	boolKind
	textKind
)

const (
	bigintDigits  = 18
	decimalDigits = 38
)

// columnType is the narrowest SQL type that holds some cells without loss.
type columnType struct {
	kind         kind
	whole, scale int // the most digits of a number before and after its point
}

// merge returns the type that holds the cells of both.
func (t columnType) merge(u columnType) columnType {
	merged := columnType{max(t.kind, u.kind), max(t.whole, u.whole), max(t.scale, u.scale)}
	if t.kind != u.kind && min(t.kind, u.kind) != emptyKind || merged.whole+merged.scale > decimalDigits {
		return columnType{kind: textKind}
	}
	return merged
}

func (t columnType) duckType() duckdb.Type {
	if t.kind == numberKind && t.scale == 0 && t.whole <= bigintDigits {
		return duckdb.TypeBigInt
	}
	return [...]duckdb.Type{
		emptyKind: duckdb.TypeVarchar, numberKind: duckdb.TypeDecimal, dayKind: duckdb.TypeDate,
		timeKind: duckdb.TypeTimestamp, boolKind: duckdb.TypeBoolean, textKind: duckdb.TypeVarchar,
	}[t.kind]
}

// logicalType returns the type for DuckDB. Decimals get the full width, or their products would soon overflow.
func (t columnType) logicalType() duckdb.LogicalType {
	if t.duckType() == duckdb.TypeDecimal {
		return duckdb.CreateDecimalType(decimalDigits, uint8(t.scale))
	}
	return duckdb.CreateLogicalType(t.duckType())
}

// declaredType returns what a column's type says before any cell is seen.
func declaredType(t engine.Type) columnType {
	switch t {
	case engine.TextType:
		return columnType{kind: textKind}
	case engine.BoolType:
		return columnType{kind: boolKind}
	}
	return columnType{}
}

// widen returns the type that also holds the cells of a column.
func (t columnType) widen(b *engine.Batch, column int) columnType {
	if t.kind == textKind || t.kind == boolKind {
		return t
	}
	previous := ""
	for row, text := range b.Texts(column) {
		if text == previous {
			continue
		}
		cell := typeOfCell(text)
		if cell.scale == 3 && !readsWithPoint(b.Columns[column], row, text) {
			cell = columnType{kind: textKind}
		}
		t, previous = t.merge(cell), text
		if t.kind == textKind {
			break
		}
	}
	return t
}

// readsWithPoint reports whether the point of a cell such as 2.206 is a decimal mark. In a German file it is not.
func readsWithPoint(column engine.Column, row int, text string) bool {
	n, err := column.Number(row, text)
	return err == nil && n.Scale() > 0
}

// typeOfCell returns the type of a cell in plain form: -1234.50, 2026-01-05 or 2026-01-05T10:30:00. Any other is
// text, so 007 and +43 keep their spelling.
func typeOfCell(text string) columnType {
	if text == "" {
		return columnType{}
	}
	digits := strings.TrimPrefix(text, "-")
	whole, scale := countDigits(digits), 0
	end := whole
	if whole < len(digits) && digits[whole] == '.' {
		if scale = countDigits(digits[whole+1:]); scale > 0 {
			end += 1 + scale
		}
	}
	if end == len(digits) && (whole == 1 || whole > 1 && digits[0] != '0') && whole+scale <= decimalDigits {
		return columnType{numberKind, whole, scale}
	}
	if len(text) >= len(time.DateOnly) && scalar.HasDayShape(text[:len(time.DateOnly)]) {
		switch d, _, err := scalar.ParseDate(text, scalar.UnknownOrder); {
		case err != nil:
		case d.IsDay() && len(text) == len(time.DateOnly):
			return columnType{kind: dayKind}
		case isPlainTime(text, d):
			return columnType{kind: timeKind}
		}
	}
	return columnType{kind: textKind}
}

// isPlainTime reports whether a date is written with seconds, in 24 hours, and with nothing that a TIMESTAMP lacks.
func isPlainTime(text string, d scalar.Date) bool {
	const seconds = len(time.DateTime)
	return !d.HasOffset() && len(text) >= seconds && len(text) <= seconds+len(".123456") && text[13] == ':' &&
		text[16] == ':' && (len(text) == seconds || countDigits(text[seconds+1:]) == len(text)-seconds-1)
}

func countDigits(text string) int {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}
