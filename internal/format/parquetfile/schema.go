package parquetfile

import (
	"math/big"
	"reflect"
	"time"
	"unsafe"

	"github.com/parquet-go/parquet-go"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// The most digits in a decimal of 8 and of 16 bytes.
const (
	shortDigits = 18
	longDigits  = 38
	longSize    = 16
)

// storage is a column's Parquet type, and how a cell that is not empty becomes a value of it.
type storage struct {
	node parquet.Node
	set  func(a *engine.Arena, v *parquet.Value, cell string) // nil for text
}

// fill sets one value for each cell.
func (s storage) fill(a *engine.Arena, values []parquet.Value, cells []string) {
	const present = 1 // the definition level of a value that is not null
	for row, cell := range cells {
		v := &values[row]
		switch {
		case cell == "":
			*v = parquet.NullValue()
			continue
		case s.set == nil:
			*v = parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(cell), len(cell)))
		default:
			s.set(a, v, cell)
		}
		v.SetDefinitionLevel(present)
	}
}

// storage picks the narrowest type that loses nothing. That is text, if no other will do.
func (s *shape) storage() storage {
	switch {
	case s.unfit:
	case s.Type == engine.BoolType:
		return storage{parquet.Leaf(parquet.BooleanType), func(_ *engine.Arena, v *parquet.Value, cell string) {
			*v = parquet.BooleanValue(cell == "true")
		}}
	case s.Type == engine.NumberType && s.digits.Total() <= longDigits:
		return s.numberStorage()
	case s.Type == engine.DateType && (!s.zoned || !s.local && !s.days) && (!s.nanos || !s.farYears):
		return s.dateStorage()
	}
	return storage{node: parquet.String()}
}

func numberOf(cell string) scalar.Number {
	n, _, _ := scalar.ParseNumber(cell, scalar.Point)
	return n
}

func (s *shape) numberStorage() storage {
	places := s.digits.Places
	short := func(_ *engine.Arena, v *parquet.Value, cell string) {
		n := numberOf(cell)
		if n.Scale() > places {
			n = n.Trim()
		}
		units, _ := n.Units()
		for range places - n.Scale() {
			units *= 10
		}
		*v = parquet.Int64Value(units)
	}
	switch {
	case places == 0 && !s.pastLong:
		return storage{parquet.Int(64), short}
	case s.digits.Total() <= shortDigits:
		return storage{parquet.Decimal(places, shortDigits, parquet.Int64Type), short}
	}
	node := parquet.Decimal(places, longDigits, parquet.FixedLenByteArrayType(longSize))
	wrap := new(big.Int).Lsh(big.NewInt(1), 8*longSize)
	return storage{node, func(a *engine.Arena, v *parquet.Value, cell string) {
		n := numberOf(cell).Trim()
		units := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places-n.Scale())), nil)
		units.Mul(units, n.BigUnits())
		if units.Sign() < 0 {
			units.Add(units, wrap)
		}
		*v = parquet.FixedLenByteArrayValue(units.FillBytes(a.Bytes(longSize)))
	}}
}

func (s *shape) dateStorage() storage {
	dateOf := func(cell string) scalar.Date {
		d, _, _ := scalar.ParseDate(cell, scalar.UnknownOrder)
		return d
	}
	if !s.local && !s.zoned {
		return storage{parquet.Date(), func(_ *engine.Arena, v *parquet.Value, cell string) {
			*v = parquet.Int32Value(int32(dateOf(cell).Days()))
		}}
	}
	unit := parquet.Microsecond
	if s.nanos {
		unit = parquet.Nanosecond
	}
	step := int64(unit.Duration())
	return storage{parquet.TimestampAdjusted(unit, s.zoned), func(_ *engine.Arena, v *parquet.Value, cell string) {
		seconds, nanos := dateOf(cell).Instant(time.UTC)
		*v = parquet.Int64Value(seconds*(int64(time.Second)/step) + int64(nanos)/step)
	}}
}

// schemaOf returns the columns, with a dictionary for those that repeat their values in a sample.
func schemaOf(header engine.Header, storages []storage, sample *engine.Batch) *parquet.Schema {
	root := orderedGroup{Group: parquet.Group{}}
	for c, column := range header {
		node := parquet.Encoded(storages[c].node, &parquet.Plain)
		if node.Type().Kind() != parquet.Boolean && repeats(sample.Texts(c)) {
			node = parquet.Encoded(storages[c].node, &parquet.RLEDictionary)
		}
		root.Group[column.Name] = parquet.Optional(node)
		root.fields = append(root.fields, field{root.Group[column.Name], column.Name})
	}
	return parquet.NewSchema("rows", root)
}

// repeats reports whether a dictionary is likely to pay.
func repeats(cells []string) bool {
	distinct := map[string]struct{}{}
	for _, cell := range cells {
		distinct[cell] = struct{}{}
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
