package parquetfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/parquet-go/parquet-go/variant"
)

// A variant is a value like those of JSON. Its group has the names of its objects' fields in "metadata". The value is
// in "value" in a binary form, or in ordinary columns under "typed_value", which is called shredding. An object can
// have some fields in each. Each field or item under "typed_value" is again such a pair.

var errVariant = errors.New("a variant's columns are not laid out as the format says")

func isVariant(c *parquet.Column) bool {
	_, ok := logicalType(c.Type()).(*format.VariantType)
	return ok
}

// variant appends a variant as JSON. Fields are sorted by name, so that the text does not depend on the shredding.
func (a *assembler) variant(dst []byte, c *parquet.Column) []byte {
	encoded, ok := a.bytesOf(c.Column("metadata"))
	if !ok {
		a.fail(errVariant)
	}
	names, err := variant.DecodeMetadata(encoded)
	a.fail(err)
	text := jsontext.Value(a.shreddedOrNull(nil, c, names))
	if a.err == nil && bytes.IndexByte(text, '{') >= 0 {
		a.fail(text.Format(jsontext.ReorderRawObjects(true)))
	}
	return append(dst, text...)
}

// bytesOf takes the next value of a binary leaf, unless it is null or there is no such column.
func (a *assembler) bytesOf(c *parquet.Column) ([]byte, bool) {
	if c == nil || !c.Leaf() {
		return nil, false
	}
	v := a.take(c)
	if v.IsNull() || v.Kind() != parquet.ByteArray {
		return nil, false
	}
	return bytes.Clone(v.ByteArray()), true
}

func (a *assembler) shreddedOrNull(dst []byte, c *parquet.Column, names variant.Metadata) []byte {
	if with := a.shredded(dst, c, names); len(with) > len(dst) {
		return with
	}
	return append(dst, "null"...)
}

// shredded appends the value of a pair of "value" and "typed_value", or nothing if both are null.
func (a *assembler) shredded(dst []byte, c *parquet.Column, names variant.Metadata) []byte {
	var rest variant.Value
	encoded, hasRest := a.bytesOf(c.Column("value"))
	if hasRest {
		var err error
		rest, err = variant.Decode(names, encoded)
		a.fail(err)
	}
	switch typed := c.Column("typed_value"); {
	case typed == nil && c.Column("value") == nil:
		a.fail(errVariant)
	case typed == nil || a.skipsAbsent(typed):
		if hasRest {
			return a.decoded(dst, rest)
		}
	case typed.Leaf():
		return a.value(dst, typed)
	case isList(typed):
		element := func(dst []byte, item *parquet.Column) []byte { return a.shreddedOrNull(dst, item.Columns()[0], names) }
		return append(a.items(append(dst, '['), typed.Columns()[0], element), ']')
	default:
		dst = append(dst, '{')
		for _, field := range typed.Columns() {
			named := appendKey(dst, field.Name())
			if with := a.shredded(named, field, names); len(with) > len(named) {
				dst = with
			}
		}
		return append(a.decodedFields(dst, rest.ObjectValue()), '}')
	}
	return dst
}

// appendKey appends the name of a field to an object that is open.
func appendKey(dst []byte, name string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(appendQuoted(dst, name), ':')
}

func (a *assembler) decodedFields(dst []byte, object variant.Object) []byte {
	for _, field := range object.Fields {
		dst = a.decoded(appendKey(dst, field.Name), field.Value)
		if a.err != nil {
			break
		}
	}
	return dst
}

// decoded appends a value that was in the binary form.
func (a *assembler) decoded(dst []byte, v variant.Value) []byte {
	a.checkSize(dst)
	switch {
	case a.err != nil:
		return dst
	case v.Basic() == variant.BasicObject:
		return append(a.decodedFields(append(dst, '{'), v.ObjectValue()), '}')
	case v.Basic() == variant.BasicArray:
		dst = append(dst, '[')
		for i, item := range v.ArrayValue().Elements {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = a.decoded(dst, item)
		}
		return append(dst, ']')
	}
	t, value, err := asStored(v)
	if err == nil {
		var c column
		c.Native, c.spell = spellerOf(t, false)
		dst, err = c.appendJSON(dst, &value)
	}
	a.fail(err)
	return dst
}

// asStored returns a single value as a column would hold it, so that it reads the same whether shredded or not.
func asStored(v variant.Value) (parquet.Type, parquet.Value, error) {
	if v.Basic() == variant.BasicShortString {
		return parquet.ByteArrayType, parquet.ByteArrayValue([]byte(v.Str())), nil
	}
	t, value := parquet.Int64Type, parquet.Int64Value(v.Int())
	switch kind := v.Type(); kind {
	case variant.PrimitiveInt8, variant.PrimitiveInt16, variant.PrimitiveInt32, variant.PrimitiveInt64:
	case variant.PrimitiveNull:
		value = parquet.NullValue()
	case variant.PrimitiveTrue, variant.PrimitiveFalse:
		t, value = parquet.BooleanType, parquet.BooleanValue(kind == variant.PrimitiveTrue)
	case variant.PrimitiveFloat:
		t, value = parquet.FloatType, parquet.FloatValue(float32(v.FloatValue()))
	case variant.PrimitiveDouble:
		t, value = parquet.DoubleType, parquet.DoubleValue(v.FloatValue())
	case variant.PrimitiveDecimal4, variant.PrimitiveDecimal8, variant.PrimitiveDecimal16:
		const digits, size = 38, 16
		t = parquet.Decimal(int(v.Scale()), digits, parquet.FixedLenByteArrayType(size)).Type()
		if kind == variant.PrimitiveDecimal16 {
			littleEndian := v.Decimal16Value()
			slices.Reverse(littleEndian[:])
			value = parquet.FixedLenByteArrayValue(littleEndian[:])
		}
	case variant.PrimitiveDate:
		t, value = parquet.Date().Type(), parquet.Int32Value(int32(v.Int()))
	case variant.PrimitiveTime:
		t = parquet.Time(parquet.Microsecond).Type()
	case variant.PrimitiveTimestamp, variant.PrimitiveTimestampNTZ:
		t = parquet.TimestampAdjusted(parquet.Microsecond, kind == variant.PrimitiveTimestamp).Type()
	case variant.PrimitiveTimestampNanos, variant.PrimitiveTimestampNTZNanos:
		t = parquet.TimestampAdjusted(parquet.Nanosecond, kind == variant.PrimitiveTimestampNanos).Type()
	case variant.PrimitiveUUID:
		id := v.UUIDValue()
		t, value = parquet.UUID().Type(), parquet.FixedLenByteArrayValue(id[:])
	case variant.PrimitiveString:
		t, value = parquet.ByteArrayType, parquet.ByteArrayValue([]byte(v.Str()))
	case variant.PrimitiveBinary:
		t, value = parquet.ByteArrayType, parquet.ByteArrayValue(v.Bytes())
	default:
		return nil, value, fmt.Errorf("a variant has the unknown type %d", kind)
	}
	return t, value, nil
}
