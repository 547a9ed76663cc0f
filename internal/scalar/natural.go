package scalar

import (
	"encoding/binary"
	"math/big"
	"math/bits"
	"time"

	"github.com/weft/weft/internal/mem"
)

// The natural order is numbers by value, then dates by time, then other text by code point, then empty cells.
// A key is bytes that compare in that order. No key is the start of another, so keys can be strung together, and
// inverted to reverse the order. The first byte says what follows.
const (
	zeroKey = 0x20 // plus or minus the size of the whole part, for other numbers
	// DateKey and TextKey start the keys of dates and of other text.
	DateKey = 0x30
	TextKey = 0x40
	// EmptyKey is the whole key of an empty cell.
	EmptyKey = 0xFF

	longWhole = 9 // in place of a size: a length follows
)

// AppendPlainKey is [Notation.AppendKey] for the commonest cells, which need no notation.
func AppendPlainKey(dst []byte, text string, zone *time.Location) (key []byte, ok bool) {
	if text != "" && IsLetter(text[0]) {
		if mayBeNumber(text) || MayNameMonth(text) {
			return dst, false
		}
		return AppendTextKey(dst, text), true
	}
	if d, ok := ParsePlainDay(text); ok {
		return AppendDateKey(dst, d, zone), true
	}
	if n, ok := ParsePlainNumber(text, UnknownMark); ok {
		return AppendNumberKey(dst, n), true
	}
	return dst, false
}

// AppendKey appends the key of a cell. Eight digits are a number, and what stands for a missing number, such
// as dashes or n/a, is empty: as text it would be above every number. It fails only for a number or date that its
// file leaves in doubt.
func (nt *Notation) AppendKey(dst []byte, text string, zone *time.Location) ([]byte, error) {
	n, _, err := ParseNumber(text, UnknownMark)
	if isError(err, ErrAmbiguous) {
		if n, err = nt.Number(text); err != nil {
			return dst, err
		}
	}
	if err == nil {
		return AppendNumberKey(dst, n), nil
	}
	d, shown, err := ParseDate(text, UnknownOrder)
	if isError(err, ErrNotDate) {
		return AppendTextKey(dst, text), nil
	}
	if err != nil || shown != UnknownOrder {
		d, err = nt.Date(text)
	}
	return AppendDateKey(dst, d, zone), err
}

// AppendNumberKey appends the key of a number: its whole part in binary, doubled and plus one if a fraction follows,
// and then the fraction in base 100, each digit doubled and plus one if another follows. A negative number has the
// same bytes inverted.
func AppendNumberKey(dst []byte, n Number) []byte {
	if !n.filled {
		return append(dst, EmptyKey)
	}
	start := len(dst)
	if n.large == nil && n.scale <= maxSmallDigits {
		dst = appendSmallKey(dst, magnitude(n.units), n.scale)
	} else {
		dst = appendLongKey(dst, n.Abs().Trim())
	}
	if n.units < 0 {
		dst[start] = 2*zeroKey - dst[start]
		for i := start + 1; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

func appendSmallKey(dst []byte, units uint64, scale int32) []byte {
	if scale == 0 {
		return appendWholeKey(dst, units<<1)
	}
	unit := uint64(powersOfTen[scale])
	fraction := units % unit
	dst = appendWholeKey(dst, units/unit<<1|min(fraction, 1))
	const pairUnit = 1e16 // of the first two of 18 digits
	for fraction *= uint64(powersOfTen[maxSmallDigits-scale]); fraction > 0; {
		pair := fraction / pairUnit
		fraction = fraction % pairUnit * 100
		dst = append(dst, byte(pair<<1|min(fraction, 1)))
	}
	return dst
}

func appendWholeKey(dst []byte, whole uint64) []byte {
	size := (bits.Len64(whole) + 7) / 8
	dst = binary.BigEndian.AppendUint64(append(dst, zeroKey+byte(size)), whole<<(64-8*size))
	return dst[:len(dst)-8+size]
}

func appendLongKey(dst []byte, n Number) []byte {
	whole := new(big.Int).Lsh(n.Floor().BigUnits(), 1)
	whole.SetBit(whole, 0, uint(min(n.scale, 1)))
	if whole.IsUint64() {
		dst = appendWholeKey(dst, whole.Uint64())
	} else {
		bytes := whole.Bytes()
		dst = append(binary.BigEndian.AppendUint16(append(dst, zeroKey+longWhole), uint16(len(bytes))), bytes...)
	}
	text := n.String()
	for fraction := text[len(text)-n.Scale():] + "0"; len(fraction) >= 2; fraction = fraction[2:] {
		pair := ((fraction[0]-'0')*10 + fraction[1] - '0') << 1
		if len(fraction) >= 4 {
			pair |= 1
		}
		dst = append(dst, pair)
	}
	return dst
}

// AppendDateKey appends the key of a date: its day in UTC, then its second and its nanoseconds unless they are zero.
func AppendDateKey(dst []byte, d Date, zone *time.Location) []byte {
	if d.IsEmpty() {
		return append(dst, EmptyKey)
	}
	const firstDay = -1 << 22 // over 11,000 years before 1970
	seconds, nanos := d.Instant(zone)
	days, second := splitDays(seconds)
	// As in a number, the last bit of each part says whether another follows.
	clock := uint32(second<<1) | uint32(min(nanos, 1))
	dst = binary.BigEndian.AppendUint32(dst, DateKey<<24|uint32(days-firstDay)<<1|min(clock, 1))
	if clock > 0 {
		dst = append(dst, byte(clock>>16), byte(clock>>8), byte(clock))
	}
	if nanos > 0 {
		dst = binary.BigEndian.AppendUint32(dst, uint32(nanos))
	}
	return dst
}

// AppendTextKey appends the key of a text: its bytes, with 0 and 1 escaped, and then a 0.
func AppendTextKey(dst []byte, text string) []byte {
	if text == "" {
		return append(dst, EmptyKey)
	}
	dst = append(dst, TextKey)
	copied, i := 0, 0
	for i+8 <= len(text) && (mem.Word(text, i)-2*mem.Ones)&^mem.Word(text, i)&mem.Highs == 0 {
		i += 8
	}
	for ; i < len(text); i++ {
		if text[i] <= 1 {
			dst, copied = append(append(dst, text[copied:i]...), 1, text[i]+1), i+1
		}
	}
	return append(append(dst, text[copied:]...), 0)
}
