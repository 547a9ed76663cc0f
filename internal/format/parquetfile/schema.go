package parquetfile

import (
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weft/weft/internal/typing"
)

const (
	shortDigits = 18 // the most in a decimal of 8 bytes
	longSize    = 16 // the bytes of a longer one
)

// storage is the Parquet type that a column is written in.
type storage struct {
	parquet.Type
	form
}

var (
	textStorage   = storage{Type: parquet.String().Type()}
	doubleStorage = storage{parquet.DoubleType, form{kind: asDouble}}
)

// storageOf picks the narrowest Parquet type that loses nothing.
func storageOf(t typing.Type) storage {
	var node parquet.Node
	switch {
	case !t.Plain: // a file stacked under a typed one has brought cells of its own
		return textStorage
	case t.Kind == typing.Boolean:
		node = parquet.Leaf(parquet.BooleanType)
	case t.Kind == typing.Integer:
		node = parquet.Int(64)
	case t.Kind == typing.Decimal && t.Precision <= shortDigits && !t.Fixed:
		node = parquet.Decimal(t.Scale, shortDigits, parquet.Int64Type)
	case t.Kind == typing.Decimal:
		node = parquet.Decimal(t.Scale, typing.MaxPrecision, parquet.FixedLenByteArrayType(longSize))
	case t.Kind == typing.Date:
		node = parquet.Date()
	case t.Kind == typing.Time && t.Nanos:
		node = parquet.TimestampAdjusted(parquet.Nanosecond, t.Zoned)
	case t.Kind == typing.Time:
		node = parquet.TimestampAdjusted(parquet.Microsecond, t.Zoned)
	default:
		return textStorage
	}
	return storage{node.Type(), formOf(node.Type(), true)}
}

func (s storage) element(name string) *format.SchemaElement {
	e := &format.SchemaElement{Name: name, Type: thrift.New(*s.PhysicalType()), RepetitionType: thrift.New(format.Optional)}
	if e.LogicalType.Value = logicalType(s.Type); s.ConvertedType() != nil {
		e.ConvertedType.Set(*s.ConvertedType())
	}
	if decimal, ok := e.LogicalType.Value.(*format.DecimalType); ok {
		e.Scale, e.Precision = thrift.New(decimal.Scale), thrift.New(decimal.Precision)
	}
	if s.Kind() == parquet.FixedLenByteArray {
		e.TypeLength.Set(longSize)
	}
	return e
}
