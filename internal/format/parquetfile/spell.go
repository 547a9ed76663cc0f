package parquetfile

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// speller appends a value in plain form. Copying a value would take longer than spelling it.
type speller func(dst []byte, v *parquet.Value) []byte

const secondsPerDay = 24 * 60 * 60

// logicalType returns nil for a type without annotation.
func logicalType(t parquet.Type) format.LogicalTypeValue {
	if annotation := t.LogicalType(); annotation != nil {
		return annotation.Value
	}
	return nil
}

// spellerOf returns no speller for text. trimmed is as in a [form].
func spellerOf(t parquet.Type, trimmed bool) (engine.Type, speller) {
	if f := formOf(t, trimmed); f.kind != asText && t.Kind() != parquet.FixedLenByteArray {
		return f.cellType(), func(dst []byte, v *parquet.Value) []byte { return f.spell(dst, integerOf(v)) }
	}
	switch l := logicalType(t).(type) {
	case *format.DecimalType:
		return engine.NumberType, func(dst []byte, v *parquet.Value) []byte {
			return appendDecimal(dst, decimalOf(v, int(l.Scale)), trimmed)
		}
	case *format.TimeType:
		return engine.Untyped, func(dst []byte, v *parquet.Value) []byte {
			t := timeOf(integerOf(v), placesOf(l.Unit)).UTC()
			// Databases allow 24:00:00 for the end of a day.
			return t.AppendFormat(fmt.Appendf(dst, "%02d", t.Unix()/(60*60)), ":04:05.999999999")
		}
	case *format.Float16Type:
		return engine.NumberType, func(dst []byte, v *parquet.Value) []byte {
			return appendFloat(dst, halfFloat(binary.LittleEndian.Uint16(v.ByteArray())), 32)
		}
	case *format.IntType:
		return engine.NumberType, spellUnsigned
	case *format.NullType:
		return engine.Untyped, func(dst []byte, _ *parquet.Value) []byte { return dst }
	case *format.UUIDType:
		return engine.Untyped, func(dst []byte, v *parquet.Value) []byte {
			id := v.ByteArray()
			return fmt.Appendf(dst, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
		}
	}
	if converted := t.ConvertedType(); converted != nil && *converted == deprecated.Interval {
		return engine.Untyped, spellInterval
	}
	switch t.Kind() {
	case parquet.Float:
		return engine.NumberType, func(dst []byte, v *parquet.Value) []byte { return appendFloat(dst, float64(v.Float()), 32) }
	case parquet.Int96:
		return engine.DateType, spellOldTimestamp
	case parquet.FixedLenByteArray:
		return engine.Untyped, func(dst []byte, v *parquet.Value) []byte { return hex.AppendEncode(dst, v.ByteArray()) }
	}
	return engine.Untyped, nil
}

// spellInterval writes months, days and milliseconds as an ISO 8601 duration.
func spellInterval(dst []byte, v *parquet.Value) []byte {
	part := func(i int) int64 { return int64(binary.LittleEndian.Uint32(v.ByteArray()[4*i:])) }
	return fmt.Appendf(dst, "P%dM%dDT%sS", part(0), part(1), scalar.NewNumber(part(2), 3).String())
}

// integerOf also gives the bits of a double or a boolean.
func integerOf(v *parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func spellUnsigned(dst []byte, v *parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(dst, v.Uint64(), 10)
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	if math.IsInf(f, 1) {
		return append(dst, "Inf"...)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bits)
}

// halfFloat reads IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction. Moved to their places in a
// float32, they give the same number but for the bias of the exponent, which is 127 there and 15 here.
func halfFloat(bits uint16) float64 {
	single := uint32(bits&0x8000)<<16 | uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 { // an exponent of all ones stands for infinity or NaN in both
		single |= 0x7f800000
	}
	return math.Ldexp(float64(math.Float32frombits(single)), 127-15)
}

// decimalOf reads an integer, or bytes in big-endian two's complement.
func decimalOf(v *parquet.Value, scale int) scalar.Number {
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		return scalar.NewNumber(integerOf(v), scale)
	}
	bytes := v.ByteArray()
	if units, fits := shortInteger(bytes); fits {
		return scalar.NewNumber(units, scale)
	}
	units := new(big.Int).SetBytes(bytes)
	if bytes[0] >= 0x80 {
		units.Sub(units, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
	}
	return scalar.NewBigNumber(units, scale)
}

func shortInteger(bigEndian []byte) (n int64, fits bool) {
	if len(bigEndian) > 0 && bigEndian[0] >= 0x80 {
		n = -1
	}
	for _, b := range bigEndian {
		if n<<8>>8 != n {
			return 0, false
		}
		n = n<<8 | int64(b)
	}
	return n, true
}

func appendDecimal(dst []byte, n scalar.Number, trimmed bool) []byte {
	if trimmed || n.Scale() == 0 {
		return n.Append(dst)
	}
	return n.AppendFixed(dst, n.Scale())
}

// spellOldTimestamp reads the nanoseconds and the Julian day that Spark and Impala write.
func spellOldTimestamp(dst []byte, v *parquet.Value) []byte {
	const julianDayOfEpoch = 2440588
	bytes := v.ByteArray()
	day := int64(binary.LittleEndian.Uint32(bytes[8:])) - julianDayOfEpoch
	return appendDate(dst, time.Unix(day*secondsPerDay, int64(binary.LittleEndian.Uint64(bytes))), scalar.LocalOf)
}

func appendDate(dst []byte, t time.Time, as func(time.Time) scalar.Date) []byte {
	if t = t.UTC(); !scalar.InCalendar(t) {
		// Scripts cannot read such a year as a date, but the cell keeps its value.
		return t.AppendFormat(dst, time.RFC3339Nano)
	}
	return as(t).Append(dst)
}
