package engine

import (
	"strconv"
	"strings"
)

// Fixed is a type as the schema instruction spells it. It lasts until a step rewrites the column's cells.
type Fixed string

// The fixed types, but for decimal(N).
const (
	FixedText    Fixed = "text"
	FixedInteger Fixed = "integer"
	FixedDate    Fixed = "date"
	FixedTime    Fixed = "time"
	FixedBoolean Fixed = "boolean"
)

// Places returns the N of decimal(N), and whether the type is of that form.
func (f Fixed) Places() (int, bool) {
	rest, opens := strings.CutPrefix(string(f), "decimal(")
	rest, closes := strings.CutSuffix(rest, ")")
	places, err := strconv.ParseUint(rest, 10, 8)
	return int(places), opens && closes && err == nil
}

// Type returns how a script reads cells of the type, or Untyped if there is no such type.
func (f Fixed) Type() Type {
	if _, decimal := f.Places(); decimal {
		return NumberType
	}
	return map[Fixed]Type{
		FixedText: TextType, FixedInteger: NumberType, FixedDate: DateType, FixedTime: DateType, FixedBoolean: BoolType,
	}[f]
}
