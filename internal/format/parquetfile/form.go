package parquetfile

import (
	"math"
	"math/bits"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// form says how an int64 stands for a cell. A value that no step reads goes from file to file as that, and never
// becomes text. The zero value is for cells that have no such form.
type form struct {
	kind   formKind
	places uint8 // of a number, or of a time's seconds
	// trimmed says that a number was padded with zeros only to be stored.
	trimmed bool
}

type formKind uint8

const (
	asText formKind = iota
	asNumber
	asDouble // by its bits
	asDay
	asLocalTime
	asZonedTime
	asBoolean
)

var plainForms = map[parquet.Kind]formKind{parquet.Boolean: asBoolean, parquet.Int32: asNumber, parquet.Int64: asNumber, parquet.Double: asDouble}

func formOf(t parquet.Type, trimmed bool) form {
	switch l := logicalType(t).(type) {
	case *format.DecimalType:
		if t.Kind() != parquet.ByteArray && l.Scale >= 0 && l.Scale <= typing.MaxPrecision {
			return form{asNumber, uint8(l.Scale), trimmed}
		}
	case *format.DateType:
		return form{kind: asDay}
	case *format.TimestampType:
		if l.IsAdjustedToUTC {
			return form{kind: asZonedTime, places: placesOf(l.Unit)}
		}
		return form{kind: asLocalTime, places: placesOf(l.Unit)}
	case *format.IntType:
		if l.IsSigned {
			return form{kind: asNumber}
		}
	case nil:
		return form{kind: plainForms[t.Kind()]}
	}
	return form{}
}

func placesOf(unit format.TimeUnit) uint8 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 3
	case *format.MicroSeconds:
		return 6
	}
	return 9
}

func powerOfTen(exponent uint8) int64 { return int64(math.Pow10(int(exponent))) }

func timeOf(value int64, places uint8) time.Time {
	perSecond := powerOfTen(places)
	return time.Unix(value/perSecond, value%perSecond*powerOfTen(9-places))
}

func (f form) cellType() engine.Type {
	switch f.kind {
	case asNumber, asDouble:
		return engine.NumberType
	case asBoolean:
		return engine.BoolType
	}
	return engine.DateType
}

// spell appends a value's cell.
func (f form) spell(dst []byte, value int64) []byte {
	switch f.kind {
	case asDouble:
		return appendFloat(dst, math.Float64frombits(uint64(value)), 64)
	case asBoolean:
		return strconv.AppendBool(dst, value != 0)
	case asDay:
		return appendDate(dst, time.Unix(value*secondsPerDay, 0), scalar.DayOf)
	case asLocalTime:
		return appendDate(dst, timeOf(value, f.places), scalar.LocalOf)
	case asZonedTime:
		return appendDate(dst, timeOf(value, f.places), scalar.ZonedOf)
	}
	return appendDecimal(dst, scalar.NewNumber(value, int(f.places)), f.trimmed)
}

// parse returns the value of a cell that is known to fit the form.
func (f form) parse(cell string) int64 {
	switch f.kind {
	case asNumber:
		_, low := unitsOf(cell, int(f.places))
		return int64(low)
	case asDouble:
		value, _ := strconv.ParseFloat(cell, 64)
		return int64(math.Float64bits(value))
	case asBoolean:
		if cell == "true" {
			return 1
		}
		return 0
	}
	d, _, _ := scalar.ParseDate(cell, scalar.UnknownOrder)
	if f.kind == asDay {
		return d.Days()
	}
	seconds, nanos := d.Instant(time.UTC)
	return seconds*powerOfTen(f.places) + int64(nanos)/powerOfTen(9-f.places)
}

// unitsOf returns a number times 10^places, which must be whole, in 128 bits of two's complement.
func unitsOf(cell string, places int) (high, low uint64) {
	digits, size := numeral.Prefix(cell)
	if size < len(cell) { // 1.2e-7
		n, _, _ := scalar.ParseNumber(cell, scalar.Point)
		return unitsOf(string(n.AppendFixed(nil, places)), places)
	}
	add := func(digit byte) {
		over, tens := bits.Mul64(low, 10)
		sum, carry := bits.Add64(tens, uint64(digit), 0)
		high, low = high*10+over+carry, sum
	}
	for i := range len(cell) {
		if scalar.IsDigit(cell[i]) {
			add(cell[i] - '0')
		}
	}
	for range places - digits.Places {
		add(0)
	}
	if cell[0] != '-' {
		return high, low
	}
	low, borrow := bits.Sub64(0, low, 0)
	return -high - borrow, low
}
