package parquetfile

import (
	"encoding/binary"
	"math/big"
	"reflect"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

const (
	shortDigits = 18 // the most in a decimal of 8 bytes
	longSize    = 16 // the bytes of a longer one
)

// storage is a column's Parquet type, and how a cell that is not empty becomes a value of it.
type storage struct {
	node parquet.Node
	set  func(a *engine.Arena, v *parquet.Value, cell string) // nil for text
}

// fill sets the values from the first of some columns, and returns the others.
func (s storage) fill(a *engine.Arena, values []parquet.Value, columns block) block {
	const present = 1 // the definition level of a value that is not null
	var cell []byte
	at := 0
	for row := range values {
		v := &values[row]
		switch cell, at = columns.cell(at); {
		case len(cell) == 0:
			*v = parquet.NullValue()
			continue
		case s.set == nil:
			*v = parquet.ByteArrayValue(cell)
		default:
			s.set(a, v, mem.View(cell))
		}
		v.SetDefinitionLevel(present)
	}
	return columns[at:]
}

// storageOf picks the narrowest Parquet type that loses nothing.
func storageOf(t typing.Type) storage {
	switch {
	case !t.Plain: // a file stacked under a typed one has brought cells of its own
	case t.Kind == typing.Boolean:
		return storage{parquet.Leaf(parquet.BooleanType), func(_ *engine.Arena, v *parquet.Value, cell string) {
			*v = parquet.BooleanValue(cell == "true")
		}}
	case t.IsNumber():
		return numberStorage(t)
	case t.Kind == typing.Date || t.Kind == typing.Time:
		return dateStorage(t)
	}
	return storage{node: parquet.String()}
}

func numberOf(cell string) scalar.Number {
	n, ok := scalar.ParsePlainNumber(cell, scalar.Point)
	if !ok {
		n, _, _ = scalar.ParseNumber(cell, scalar.Point)
	}
	return n
}

func numberStorage(t typing.Type) storage {
	places := t.Scale
	short := func(_ *engine.Arena, v *parquet.Value, cell string) {
		n := numberOf(cell)
		units, _ := n.Units()
		for range places - n.Scale() {
			units *= 10
		}
		*v = parquet.Int64Value(units)
	}
	switch {
	case t.Kind == typing.Integer:
		return storage{parquet.Int(64), short}
	case t.Precision <= shortDigits && !t.Fixed:
		return storage{parquet.Decimal(places, shortDigits, parquet.Int64Type), short}
	}
	node := parquet.Decimal(places, typing.MaxPrecision, parquet.FixedLenByteArrayType(longSize))
	if t.Precision <= shortDigits {
		return storage{node, func(a *engine.Arena, v *parquet.Value, cell string) {
			short(a, v, cell)
			sign, units := uint64(v.Int64()>>63), v.Uint64()
			*v = parquet.FixedLenByteArrayValue(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(a.Bytes(longSize)[:0], sign), units))
		}}
	}
	wrap := new(big.Int).Lsh(big.NewInt(1), 8*longSize)
	return storage{node, func(a *engine.Arena, v *parquet.Value, cell string) {
		n := numberOf(cell)
		units := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places-n.Scale())), nil)
		units.Mul(units, n.BigUnits())
		if units.Sign() < 0 {
			units.Add(units, wrap)
		}
		*v = parquet.FixedLenByteArrayValue(units.FillBytes(a.Bytes(longSize)))
	}}
}

func dateStorage(t typing.Type) storage {
	dateOf := func(cell string) scalar.Date {
		d, _, _ := scalar.ParseDate(cell, scalar.UnknownOrder)
		return d
	}
	if t.Kind == typing.Date {
		return storage{parquet.Date(), func(_ *engine.Arena, v *parquet.Value, cell string) {
			*v = parquet.Int32Value(int32(dateOf(cell).Days()))
		}}
	}
	unit := parquet.Microsecond
	if t.Nanos {
		unit = parquet.Nanosecond
	}
	step := int64(unit.Duration())
	return storage{parquet.TimestampAdjusted(unit, t.Zoned), func(_ *engine.Arena, v *parquet.Value, cell string) {
		seconds, nanos := dateOf(cell).Instant(time.UTC)
		*v = parquet.Int64Value(seconds*(int64(time.Second)/step) + int64(nanos)/step)
	}}
}

// schemaOf returns the columns, with a dictionary for those that repeat their values in a sample.
func schemaOf(header engine.Header, storages []storage, sample block) *parquet.Schema {
	rows, columns := sample.rows()
	cells := make([]parquet.Value, rows)
	root := orderedGroup{Group: parquet.Group{}}
	for c, column := range header {
		columns = storage{}.fill(nil, cells, columns)
		node := parquet.Encoded(storages[c].node, &parquet.Plain)
		if node.Type().Kind() != parquet.Boolean && repeats(cells) {
			node = parquet.Encoded(storages[c].node, &parquet.RLEDictionary)
		}
		root.Group[column.Name] = parquet.Optional(node)
		root.fields = append(root.fields, field{root.Group[column.Name], column.Name})
	}
	return parquet.NewSchema("rows", root)
}

// repeats reports whether a dictionary is likely to pay.
func repeats(cells []parquet.Value) bool {
	distinct := map[string]struct{}{}
	for _, cell := range cells {
		distinct[mem.View(cell.ByteArray())] = struct{}{}
	}
	return 2*len(distinct) < len(cells)
}

// orderedGroup keeps its fields in order, where a [parquet.Group] sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

type field struct {
	parquet.Node
	name string
}

func (f field) Name() string { return f.name }

// Value is for writing Go structs, which is never done here.
func (f field) Value(reflect.Value) reflect.Value { return reflect.Value{} }
