package destination

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/typing"
)

// column is a column of a table.
type column struct {
	Name string `json:"name"`
	columnType
	// Fixed is the type that schema gave it.
	Fixed engine.Fixed `json:"schema,omitempty"`
	// Unit is the currency or percent sign that its numbers were written with.
	Unit string `json:"unit,omitempty"`
	// Blank says that it has never had a value, so that its type is only a stand-in.
	Blank bool `json:"blank,omitempty"`
}

func (c column) sqlName() string    { return database.QuoteName(c.Name) }
func (c column) definition() string { return c.sqlName() + " " + c.SQL }

// columnType is a type of a database, and which values it holds exactly.
type columnType struct {
	SQL string `json:"sql"`
	// Kind is Empty for a type that weft does not load.
	Kind typing.Kind `json:"kind"`
	// Whole and Places are the most digits before and after the point. Places also limits the fraction of a second.
	Whole  int `json:"whole,omitempty"`
	Places int `json:"places,omitempty"`
	// Bits is the size of an integer, and Length the most characters of a text, if that is limited.
	Bits   int `json:"bits,omitempty"`
	Length int `json:"length,omitempty"`
	// Float holds only numbers of up to floatDigits digits.
	Float bool `json:"float,omitempty"`
	Zoned bool `json:"zoned,omitempty"`
}

const (
	anyDigits   = 1000 // more than a cell can have and be a number
	floatDigits = 15   // a number of this many comes back from 64 bits of floating point
	microPlaces = 6
	// usualPlaces leaves a decimal room for the micros in which ad platforms count money.
	usualPlaces = 6
)

// typeNames are a database's types.
type typeNames struct {
	text, integer, date, time, zonedTime, boolean string
	// anyNumber says that the type number holds every number. Otherwise decimals have at most these digits.
	anyNumber            bool
	number               string
	maxDigits, maxPlaces int
	// looseTypes says that the SQL does not decide the type: the record does.
	looseTypes bool
	// key is a text that can be a primary key. The options follow the columns of a new table.
	key, tableOptions, temporaryOptions string
}

// parseType reads a type as any of the databases describes it.
func parseType(sql string) columnType {
	name, rest, _ := strings.Cut(strings.ToLower(sql), "(")
	arguments, after, _ := strings.Cut(rest, ")")
	first, second, _ := strings.Cut(arguments, ",")
	size, err := strconv.Atoi(strings.TrimSpace(first))
	isSized := err == nil
	places, _ := strconv.Atoi(strings.TrimSpace(second))
	t := columnType{SQL: sql}
	switch name = strings.TrimSpace(name + after); name {
	case "text", "longtext", "mediumtext", "varchar", "character varying":
		t.Kind, t.Length = typing.Text, size
	case "bigint", "integer", "int", "smallint":
		t.Kind, t.Bits = typing.Integer, map[string]int{"bigint": 64, "integer": 32, "int": 32, "smallint": 16}[name]
		t.Whole = len(strconv.FormatUint(1<<(t.Bits-1), 10))
	case "numeric", "decimal":
		if t.Kind, t.Whole, t.Places = typing.Decimal, size-places, places; !isSized {
			t.Whole, t.Places = anyDigits, anyDigits
		} else if places < 0 { // it would round to tens
			t.Kind = typing.Empty
		}
	case "double", "double precision":
		if !isSized {
			t.Kind, t.Whole, t.Places, t.Float = typing.Decimal, anyDigits, anyDigits, true
		}
	case "date":
		t.Kind = typing.Date
	case "timestamp", "timestamp without time zone", "datetime", "timestamp with time zone", "timestamptz":
		if t.Kind, t.Places, t.Zoned = typing.Time, size, strings.HasSuffix(name, "with time zone") || name == "timestamptz"; !isSized {
			t.Places = microPlaces
		}
	case "boolean":
		t.Kind = typing.Boolean
	}
	return t
}

func (t columnType) isNumber() bool { return t.Kind == typing.Integer || t.Kind == typing.Decimal }

// isLike reports whether the type is of the sort that some cells have, whatever their sizes.
func (t columnType) isLike(cells typing.Type) bool {
	return t.Kind == cells.Kind || t.isNumber() && cells.IsNumber() || t.Kind == typing.Time && cells.Kind == typing.Date
}

// holds reports whether the type suits cells of another. Single cells may still be too long or too fine.
func (t columnType) holds(cells typing.Type) bool {
	switch {
	case cells.Kind == typing.Empty || t.Kind == typing.Text:
		return true
	case t.Kind == typing.Integer:
		return cells.Kind == typing.Integer && (t.Bits == 64 || cells.Precision < t.Whole)
	case t.Kind == typing.Decimal:
		return cells.IsNumber() && cells.Scale <= t.Places && cells.Precision-cells.Scale <= max(t.Whole, 1)
	}
	return t.isLike(cells) && t.Zoned == cells.Zoned && !cells.Nanos
}

// typeFor returns the type of a new column. It is wide, unless schema has chosen it.
func (d *dialect) typeFor(cells typing.Type) columnType {
	n := &d.types
	sql, whole := n.text, cells.Precision-cells.Scale
	switch {
	case cells.Kind == typing.Empty && n.looseTypes:
		return columnType{SQL: n.number, Kind: typing.Text}
	case cells.IsNumber() && n.anyNumber && (!cells.Fixed || n.looseTypes):
		sql = n.number
	case cells.Kind == typing.Integer:
		sql = n.integer
	case cells.Kind == typing.Decimal && cells.Scale <= n.maxPlaces:
		places := cells.Scale
		if !cells.Fixed {
			places = max(places, min(usualPlaces, typing.MaxPrecision-whole))
		}
		sql = fmt.Sprintf("DECIMAL(%d,%d)", typing.MaxPrecision, places)
	case cells.Kind == typing.Date:
		sql = n.date
	case cells.Kind == typing.Time && cells.Nanos:
	case cells.Kind == typing.Time && cells.Zoned:
		sql = n.zonedTime
	case cells.Kind == typing.Time:
		sql = n.time
	case cells.Kind == typing.Boolean:
		sql = n.boolean
	}
	t := d.typeOf(sql)
	if n.looseTypes && !cells.IsNumber() && !cells.Nanos {
		t = columnType{SQL: sql, Kind: cells.Kind, Zoned: cells.Zoned, Places: microPlaces}
	}
	return t
}

// widen returns a type for the values of another and for some more cells, if there is one.
func (d *dialect) widen(t columnType, cells typing.Type) (wider columnType, ok bool) {
	switch {
	case t.Kind == typing.Date && cells.Kind == typing.Time:
		return d.typeFor(cells), !cells.Zoned && !cells.Nanos
	case !t.isNumber() || !cells.IsNumber():
		return t, false
	case t.Kind == typing.Integer && cells.Kind == typing.Integer:
		return d.typeOf(d.types.integer), true
	case d.types.anyNumber:
		return d.typeOf(d.types.number), true
	}
	// If the old values then lack room before the point, the database refuses.
	whole, places := cells.Precision-cells.Scale, max(t.Places, cells.Scale)
	if t.Kind == typing.Integer && !cells.Fixed {
		places = max(places, min(usualPlaces, d.types.maxDigits-whole))
	}
	digits := min(max(max(whole, t.Whole)+places, typing.MaxPrecision), d.types.maxDigits)
	return d.typeOf(fmt.Sprintf("DECIMAL(%d,%d)", digits, places)), whole+places <= digits && places <= d.types.maxPlaces
}
