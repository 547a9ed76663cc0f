package typing

import (
	"errors"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/scalar"
)

// traits is a set of things that at least one cell is.
type traits uint32

const (
	text traits = 1 << iota
	number
	date // with or without a time
	boolean

	notPlain
	nullWord // n/a, null or NaN, which may also be a name or a status

	declared   // the script or the file's format says what the column is
	codeLike   // a number such as +43, 1e3 or TOP 10
	amountLike // a number with a decimal mark, a group separator or a minus
	notLongID  // a number that is unlike 1234567890.1700000010
	pastInt64

	day
	localTime
	zonedTime
	nanos
	farYear // outside the years that 64 bits of nanoseconds reach

	fixed // by schema
	fixedDecimal
	fixedTime
)

// longIDDigits is the fewest digits on each side of the point in an ID such as Google Analytics' client ID.
const longIDDigits = 9

// int64Digits is how many digits always fit in 64 bits.
const int64Digits = 18

// Profile is what the cells seen so far have in common. The zero value has seen none.
type Profile struct {
	seen    traits
	digits  numeral.Digits
	longest int
	unit    string
}

// NewProfile returns the profile of a column that is declared to have a type, before any cell is seen.
func NewProfile(t engine.Type) Profile {
	return Profile{seen: map[engine.Type]traits{
		engine.TextType: text, engine.NumberType: number | declared, engine.DateType: date, engine.BoolType: boolean,
	}[t]}
}

// fixedProfile returns the profile of a column that has a fixed type. Cells that do not fit, as those of a table that
// was stacked under it may not, still widen the type.
func fixedProfile(f engine.Fixed) Profile {
	p := NewProfile(f.Type())
	p.seen |= fixed
	if places, ok := f.Places(); ok {
		p.seen, p.digits = p.seen|fixedDecimal, numeral.Digits{Whole: 1, Places: places}
	} else if f == engine.FixedTime {
		p.seen |= fixedTime
	}
	return p
}

func (p *Profile) has(t traits) bool { return p.seen&t != 0 }

// isText reports whether the column is text whatever cells may follow.
func (p *Profile) isText() bool {
	kinds := p.seen & (number | date | boolean)
	return p.has(text) || kinds&(kinds-1) != 0
}

// Merge adds the cells that another profile has seen.
func (p *Profile) Merge(other Profile) {
	p.seen |= other.seen
	p.digits, p.longest = p.digits.Max(other.digits), max(p.longest, other.longest)
	p.addUnit(other.unit)
}

// Type returns the type of the cells.
func (p *Profile) Type() Type {
	t := Type{Plain: !p.has(notPlain), Fixed: p.has(fixed)}
	switch {
	case p.isText():
		return Type{Kind: Text, Fixed: t.Fixed}
	case p.has(number):
		isID := !p.has(notLongID) || p.has(codeLike) && !p.has(amountLike)
		if isID && !p.has(declared) || p.digits.Total() > MaxPrecision {
			return Type{Kind: Text}
		}
		t.Precision, t.Scale, t.Longest, t.Unit = max(p.digits.Total(), 1), p.digits.Places, p.longest, p.unit
		if t.Kind = Integer; t.Scale > 0 || p.has(pastInt64|fixedDecimal) {
			t.Kind = Decimal
		}
	case p.has(zonedTime) && p.has(localTime|day), p.has(nanos) && p.has(farYear):
		return Type{Kind: Text}
	case p.has(localTime | zonedTime | fixedTime):
		t.Kind, t.Zoned, t.Nanos = Time, p.has(zonedTime), p.has(nanos)
	case p.has(date):
		t.Kind = Date
	case p.has(boolean):
		t.Kind = Boolean
	case p.has(nullWord):
		return Type{Kind: Text}
	}
	return t
}

// Add adds the cells of one of a batch's columns.
func (p *Profile) Add(b *engine.Batch, column int) {
	if !p.isText() {
		p.AddCells(b.Columns[column], b.Texts(column))
	}
}

// AddCells is [Profile.Add] for a column's texts.
func (p *Profile) AddCells(column engine.Column, cells []string) {
	for row, cell := range cells {
		digits, size := numeral.Prefix(cell)
		switch {
		case cell == "":
		// Only its file can tell whether 2.206 has a fraction.
		case size == len(cell) && (digits.Places != 3 || digits.Whole > 3 || p.has(declared)):
			p.addNumber(cell, digits)
		case p.has(day) && isPlainDay(cell):
		default:
			if p.addSpelled(column, row, cell); p.isText() {
				return
			}
		}
	}
}

// isPlainDay is true of the days that tell nothing new once a column has one.
func isPlainDay(cell string) bool {
	_, ok := scalar.ParsePlainDay(cell)
	return ok && cell > "1678" && cell < "2262"
}

func (p *Profile) addNumber(plain string, digits numeral.Digits) {
	p.seen |= number
	p.digits, p.longest = p.digits.Max(digits), max(p.longest, digits.Total())
	if digits.Places > 0 || plain[0] == '-' {
		p.seen |= amountLike
	}
	if min(digits.Whole, digits.Places) < longIDDigits {
		p.seen |= notLongID
	}
	if digits.Whole > int64Digits {
		n, _, _ := scalar.ParseNumber(plain, scalar.Point)
		if _, fits := n.Int(); !fits {
			p.seen |= pastInt64
		}
	}
}

// addSpelled adds a cell that is not a plain number.
//
// A cell such as 2.206 or 01/05/2026 is a number or a date even if its file does not tell which one. That is an error
// only for whoever goes on to read its value.
func (p *Profile) addSpelled(column engine.Column, row int, cell string) {
	n, _, err := scalar.ParseNumber(cell, scalar.UnknownMark)
	if errors.Is(err, scalar.ErrAmbiguous) {
		if n, err = column.Number(row, cell); err != nil {
			n, err = scalar.NewNumber(999_999_999, 3), nil // has room for either reading
		}
	}
	switch {
	case err == nil && !n.IsEmpty():
		p.addSpelledNumber(cell, n)
	case err == nil && scalar.IsBlank(cell):
		p.seen |= notPlain
	case err == nil:
		p.seen |= notPlain | nullWord
	case cell == "true" || cell == "false":
		p.seen |= boolean
	case strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false"):
		p.seen |= boolean | notPlain
	default:
		p.addDate(cell)
	}
}

func (p *Profile) addSpelledNumber(cell string, n scalar.Number) {
	first, last := strings.IndexFunc(cell, unicode.IsDigit), strings.LastIndexFunc(cell, unicode.IsDigit)
	before, after := cell[:first], cell[last+1:]
	if cell[first] == '0' && first < last && scalar.IsDigit(cell[first+1]) && !strings.ContainsAny(before, ".,") {
		p.seen |= text // 007
		return
	}
	var room [MaxPrecision + len("-.")]byte
	plain := string(n.AppendFixed(room[:0], n.Scale()))
	digits, _ := numeral.Prefix(plain)
	p.addNumber(plain, digits)
	if cell == plain {
		return
	}
	unit := strings.TrimFunc(before+after, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("+-−().,", r) })
	p.addUnit(unit)
	if strings.ContainsAny(cell, ".,") {
		p.seen |= amountLike
	}
	if before == "+" || strings.ContainsFunc(cell, unicode.IsLetter) && !strings.Contains(unit, "$") {
		p.seen |= codeLike
	}
	if scientific := strings.ContainsAny(cell, "eE") && strings.Trim(cell, "0123456789+-.eE") == ""; !scientific {
		p.seen |= notPlain
	}
}

// addUnit makes a column of several currencies text, since its numbers would no longer tell them apart.
func (p *Profile) addUnit(unit string) {
	switch {
	case p.unit == "":
		p.unit = strings.Clone(unit)
	case unit != "" && unit != p.unit:
		p.seen |= text
	}
}

func (p *Profile) addDate(cell string) {
	d, _, err := scalar.ParseDate(cell, scalar.UnknownOrder)
	if errors.Is(err, scalar.ErrAmbiguous) {
		d, _, err = scalar.ParseDate(cell, scalar.DayFirst)
	}
	switch {
	case err != nil:
		p.seen |= text
		return
	case d.IsDay():
		p.seen |= date | day
	case d.HasOffset():
		p.seen |= date | zonedTime
	default:
		p.seen |= date | localTime
	}
	if !scalar.HasDayShape(cell[:min(len(cell), len(time.DateOnly))]) {
		p.seen |= notPlain
	}
	seconds, fraction := d.Instant(time.UTC)
	if fraction%1000 != 0 {
		p.seen |= nanos
	}
	if max(seconds, -seconds) >= math.MaxInt64/int64(time.Second) {
		p.seen |= farYear
	}
}
