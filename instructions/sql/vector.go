//go:build cgo

package sql

import (
	"math/big"
	"slices"
	"strings"
	"unsafe"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/duck"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// Vectors are read and written in place, in the layout that DuckDB's C API documents: a call per cell would cost more
// than the query.

// validity has a bit per row that is clear for NULL. It is nil if there is no NULL.
type validity []uint64

func validityOf(vector duckdb.Vector, rows int) validity {
	if words := duckdb.VectorGetValidity(vector); words != nil {
		return unsafe.Slice((*uint64)(words), (rows+63)/64)
	}
	return nil
}

func (v validity) isNull(row int) bool { return v != nil && v[row/64]>>(row%64)&1 == 0 }

// huge is a duckdb_hugeint.
type huge struct {
	low  uint64
	high int64
}

// hugeUnits returns n × 10^scale, which must be whole and fit.
func hugeUnits(n scalar.Number, scale int) huge {
	if n.Scale() < scale {
		// Adding a zero gives the sum its scale, and cannot fail.
		n, _ = n.Add(scalar.NewNumber(0, scale))
	}
	if units, ok := n.Units(); ok {
		return huge{uint64(units), units >> 63}
	}
	units := n.BigUnits()
	high := new(big.Int).Rsh(units, 64)
	low := units.Sub(units, new(big.Int).Lsh(high, 64))
	return huge{low.Uint64(), high.Int64()}
}

func (h huge) number(scale int) scalar.Number {
	if int64(h.low)>>63 == h.high {
		return scalar.NewNumber(int64(h.low), scale)
	}
	units := big.NewInt(h.high)
	return scalar.NewBigNumber(units.Add(units.Lsh(units, 64), new(big.Int).SetUint64(h.low)), scale)
}

func microseconds(d scalar.Date) int64 {
	seconds, nanos := d.Instant(nil)
	return seconds*1e6 + int64(nanos)/1e3
}

// fillVector writes a column of a batch. Cells without a value are NULL.
func fillVector(vector duckdb.Vector, t typing.Type, b *engine.Batch, column int, name string) error {
	switch id := duckType(t); id {
	case duckdb.TypeBigInt, duckdb.TypeDecimal:
		numbers, err := b.Numbers(column, name)
		if id == duckdb.TypeBigInt {
			fillValues(vector, numbers, scalar.Number.IsEmpty, func(n scalar.Number) int64 {
				units, _ := n.Units()
				return units
			})
		} else {
			fillValues(vector, numbers, scalar.Number.IsEmpty, func(n scalar.Number) huge { return hugeUnits(n, t.Scale) })
		}
		return err
	case duckdb.TypeDate, duckdb.TypeTimestamp, duckdb.TypeTimestampTZ:
		dates, err := b.Dates(column, name)
		if id == duckdb.TypeDate {
			fillValues(vector, dates, scalar.Date.IsEmpty, func(d scalar.Date) int32 { return int32(d.Days()) })
		} else {
			fillValues(vector, dates, scalar.Date.IsEmpty, microseconds)
		}
		return err
	case duckdb.TypeBoolean:
		fillValues(vector, b.Texts(column), scalar.IsMissing, func(text string) bool { return strings.EqualFold(text, "true") })
	default:
		texts := b.Texts(column)
		fillStrings(vector, texts, b.Arena)
		setNulls(vector, texts, func(text string) bool { return text == "" })
	}
	return nil
}

func fillValues[Cell, T any](vector duckdb.Vector, cells []Cell, isNull func(Cell) bool, convert func(Cell) T) {
	values := duck.Values[T](vector, len(cells))
	for row, cell := range cells {
		if !isNull(cell) {
			values[row] = convert(cell)
		}
	}
	setNulls(vector, cells, isNull)
}

func setNulls[Cell any](vector duckdb.Vector, cells []Cell, isNull func(Cell) bool) {
	if !slices.ContainsFunc(cells, isNull) {
		return
	}
	duckdb.VectorEnsureValidityWritable(vector)
	valid := validityOf(vector, len(cells))
	for row, cell := range cells {
		if isNull(cell) {
			valid[row/64] &^= 1 << (row % 64)
		}
	}
}

// fillStrings hands the long texts over as one, so that the vector owns their memory, and then points into that.
func fillStrings(vector duckdb.Vector, texts []string, a *engine.Arena) {
	values := duck.Values[duck.String](vector, len(texts))
	const inPlace = len(values[0].Bytes)
	for first := 0; first < len(texts); {
		end, size := first, 0
		for ; end < len(texts) && size < mostHandedOver; end++ {
			size += len(texts[end])
		}
		long := a.Bytes(size)[:0]
		for _, text := range texts[first:end] {
			if len(text) > inPlace {
				long = append(long, text...)
			}
		}
		var address uintptr
		if len(long) > 0 {
			duckdb.UnsafeVectorAssignStringElementLen(vector, duckdb.IdxT(first), long)
			address = *values[first].Address()
		}
		for ; first < end; first++ {
			text, s := texts[first], &values[first]
			*s = duck.String{Length: uint32(len(text))}
			copy(s.Bytes[:], text)
			if len(text) > inPlace {
				*s.Address() = address
				address += uintptr(len(text))
			}
		}
	}
}

// mostHandedOver keeps texts that are handed over as one far below DuckDB's limit of 4 GiB for a string.
const mostHandedOver = 16 << 20
