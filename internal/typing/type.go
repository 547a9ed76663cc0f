// Package typing finds a column's type from what its cells mean, for the places that need one type per column: sql,
// Parquet, xlsx and databases.
//
// A [Profile] records what some cells have in common. Profiles merge in any order, so the type does not depend on how
// the rows were split into batches. A column is text unless one other type holds every cell exactly.
package typing

// Kind is a type without its size.
type Kind uint8

// The kinds.
const (
	Empty Kind = iota // no cell has a value, so any type would do
	Text
	Integer // whole numbers that fit in 64 bits
	Decimal
	Date
	Time // a date with a time of day
	Boolean
)

// MaxPrecision is the most digits of a decimal in DuckDB, Parquet readers and most databases.
const MaxPrecision = 38

// Type is the narrowest type that holds every cell of a column.
type Type struct {
	Kind Kind
	// Precision is how many digits the numbers need, and Scale is how many of those follow the point.
	Precision, Scale int
	// Longest is the most digits in any one number.
	Longest int
	// Unit is the currency or percent sign that numbers are written with, if any.
	Unit string
	// Zoned says that times have offsets, and Nanos that some are finer than a microsecond.
	Zoned, Nanos bool
	// Plain says that every cell is empty or written as a program would: -1234.5, 1.2e-7, ISO 8601, true.
	// Such cells can be read without their notation.
	Plain bool
	// Fixed says that schema chose the type. Precision is still what the cells need, so a type that must stay the same
	// from one run to the next takes MaxPrecision.
	Fixed bool
}

// IsNumber reports whether the type is Integer or Decimal.
func (t Type) IsNumber() bool { return t.Kind == Integer || t.Kind == Decimal }
