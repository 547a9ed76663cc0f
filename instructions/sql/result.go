//go:build cgo

package sql

import (
	"errors"
	"math"
	"strconv"
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/duck"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// reader turns one column of the result into cells.
type reader struct {
	typ  engine.Type
	read func(b *engine.Batch, vector duckdb.Vector) (engine.Column, error)
}

// readerFor returns the reader of a type, if there is one. Other types have to be cast to text first.
func readerFor(logical duckdb.LogicalType, zone *time.Location) (reader, bool) {
	id, scale := duckdb.GetTypeId(logical), 0
	if id == duckdb.TypeDecimal {
		id, scale = duckdb.DecimalInternalType(logical), int(duckdb.DecimalScale(logical))
	}
	switch id {
	case duckdb.TypeVarchar:
		return textReader(engine.TextType, (*duck.String).Text), true
	case duckdb.TypeBoolean:
		return textReader(engine.BoolType, func(flag *bool) string { return strconv.FormatBool(*flag) }), true
	case duckdb.TypeTinyInt:
		return integerReader[int8](scale), true
	case duckdb.TypeSmallInt:
		return integerReader[int16](scale), true
	case duckdb.TypeInteger:
		return integerReader[int32](scale), true
	case duckdb.TypeBigInt:
		return integerReader[int64](scale), true
	case duckdb.TypeUTinyInt:
		return integerReader[uint8](0), true
	case duckdb.TypeUSmallInt:
		return integerReader[uint16](0), true
	case duckdb.TypeUInteger:
		return integerReader[uint32](0), true
	case duckdb.TypeUBigInt:
		return numberReader(func(n *uint64) scalar.Number { return huge{low: *n}.number(0) }), true
	case duckdb.TypeHugeInt:
		return numberReader(func(n *huge) scalar.Number { return n.number(scale) }), true
	case duckdb.TypeFloat:
		return floatReader[float32](32), true
	case duckdb.TypeDouble:
		return floatReader[float64](64), true
	case duckdb.TypeDate:
		return dateReader(unixDay, time.UTC, scalar.DayOf), true
	case duckdb.TypeTimestamp:
		return dateReader(time.UnixMicro, time.UTC, scalar.LocalOf), true
	case duckdb.TypeTimestampTZ:
		return dateReader(time.UnixMicro, zone, scalar.ZonedOf), true
	}
	return reader{}, false
}

func readChunk(a *engine.Arena, chunk duckdb.DataChunk, readers []reader) (*engine.Batch, error) {
	b := engine.NewBatch(a, int(duckdb.DataChunkGetSize(chunk)))
	for i, r := range readers {
		column, err := r.read(b, duckdb.DataChunkGetVector(chunk, duckdb.IdxT(i)))
		if err != nil {
			return nil, err
		}
		b.Add(column)
	}
	return b, nil
}

// readValues converts the values of a vector. NULL gives the zero value, which is an empty cell.
func readValues[T, Cell any](b *engine.Batch, vector duckdb.Vector, convert func(*T) Cell) []Cell {
	values, valid, cells := duck.Values[T](vector, b.Len), validityOf(vector, b.Len), engine.Make[Cell](b.Arena, b.Len)
	for row := range cells {
		if !valid.isNull(row) {
			cells[row] = convert(&values[row])
		}
	}
	return cells
}

func textReader[T any](typ engine.Type, text func(*T) string) reader {
	return reader{typ, func(b *engine.Batch, vector duckdb.Vector) (engine.Column, error) {
		return b.TextColumn(readValues(b, vector, text)), nil
	}}
}

func numberReader[T any](number func(*T) scalar.Number) reader {
	return reader{engine.NumberType, func(b *engine.Batch, vector duckdb.Vector) (engine.Column, error) {
		return b.NumberColumn(readValues(b, vector, number)), nil
	}}
}

func integerReader[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](scale int) reader {
	return numberReader(func(units *T) scalar.Number { return scalar.NewNumber(int64(*units), scale) })
}

// floatReader leaves infinity and NaN empty, as weft does with a division by zero.
func floatReader[T float32 | float64](bits int) reader {
	return reader{engine.NumberType, func(b *engine.Batch, vector duckdb.Vector) (engine.Column, error) {
		text := b.Arena.Builder()
		return engine.PlainColumn(readValues(b, vector, func(value *T) string {
			switch f := float64(*value); {
			case math.IsInf(f, 0) || math.IsNaN(f):
				return ""
			case f == 0: // also -0
				return "0"
			default:
				text.Bytes = strconv.AppendFloat(text.Bytes, f, 'f', -1, bits)
				return text.Done()
			}
		})), nil
	}}
}

func unixDay(days int32) time.Time { return time.Unix(int64(days)*24*60*60, 0) }

var errOutsideCalendar = errors.New("the query gives a date outside the years 1 to 9999; cast it to VARCHAR")

func dateReader[T any](instant func(T) time.Time, zone *time.Location, date func(time.Time) scalar.Date) reader {
	return reader{engine.DateType, func(b *engine.Batch, vector duckdb.Vector) (_ engine.Column, err error) {
		dates := readValues(b, vector, func(value *T) scalar.Date {
			t := instant(*value).In(zone)
			if !scalar.InCalendar(t) {
				err = errOutsideCalendar
			}
			return date(t)
		})
		return b.DateColumn(dates), err
	}}
}
