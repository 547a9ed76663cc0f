package scalar

import (
	"encoding/binary"
	"math/bits"

	"github.com/weft/weft/internal/mem"
)

// Most numbers have at most eight digits. These are read and written as one word, a digit to a byte and the first in
// the lowest, since a loop over the digits ends at a place that the processor cannot foresee.

// ParsePlainNumbers is [ParsePlainNumber] for each text, up to the first that is not plain. It returns how many it read.
func ParsePlainNumbers(numbers []Number, texts []string, mark DecimalMark) int {
	for i := 0; ; i++ {
		if i += parseShortNumbers(numbers[i:], texts[i:]); i == len(texts) {
			return i
		}
		var plain bool
		if numbers[i], plain = ParsePlainNumber(texts[i], mark); !plain {
			return i
		}
	}
}

// parseShortNumbers reads 123 and 123.45 of up to eight bytes, and returns how many texts were such. Three places are
// left to the caller, since they may be a group of thousands. Having no calls, the loop stays in the registers.
//
//go:noinline
func parseShortNumbers(numbers []Number, texts []string) int {
	numbers = numbers[:len(texts)]
	for i, text := range texts {
		if uint(len(text)-1) >= 8 {
			return i
		}
		absent := uint(64-8*len(text)) & 63 // bits below the first digit
		digits, places := (mem.Peek(text)^zeroChars)<<absent, 0
		if others := nonDigits(digits); others != 0 {
			// The first byte that is no digit must be the only one, and a point between digits.
			point := uint(bits.TrailingZeros64(others)) & 56
			places = 7 - int(point/8)
			if others&(others-1) != 0 || byte(digits>>point) != '.'^'0' || point == absent || places == 0 || places == 3 {
				return i
			}
			// The digits before it move up into its place.
			digits = digits&-(others<<1) | digits&(others>>7-1)<<8
		}
		numbers[i] = small(valueOf(digits), int32(places))
	}
	return len(texts)
}

// valueOf returns the number that eight digits spell.
func valueOf(digits uint64) int64 {
	pairs := (digits*10 + digits>>8) & 0x00FF00FF00FF00FF
	fours := (pairs*100 + pairs>>16) & 0x0000FFFF0000FFFF
	return int64(uint32(fours*10000 + fours>>32))
}

// ShortText is room for the text of a number of up to eight digits.
type ShortText [16]byte

// Spell returns [Number.String] as a view of the room, unless n is long, negative or empty.
func (room *ShortText) Spell(n *Number) (text string, short bool) {
	if !n.isSmall() || uint64(n.units) >= 1e8 || n.scale >= 8 {
		return "", false
	}
	// The multiplications and shifts divide each part of the word by 100, and then by 10.
	high := uint64(uint32(n.units) / 10000)
	fours := high | (uint64(n.units)-10000*high)<<32
	hundreds := fours * 10486 >> 20 & 0x0000007F0000007F
	pairs := hundreds | (fours-100*hundreds)<<16
	tens := pairs * 103 >> 10 & 0x000F000F000F000F
	digits := tens | (pairs-10*tens)<<8

	// All eight digits are written around the point, and the zeros at either end are then left out.
	point := 8 - uint(n.scale)&7
	binary.LittleEndian.PutUint64(room[:], digits|zeroChars)
	binary.LittleEndian.PutUint64(room[point:], (digits|zeroChars)>>((8*point-8)&63)&^0xFF|'.')
	units := uint64(1) << ((8*point - 8) & 63) // the digit before the point always shows
	first, end := uint(bits.TrailingZeros64(digits|units))/8, uint(bits.Len64(digits|units)+7)/8
	if end > point {
		end++
	}
	return mem.View(room[first:end]), true
}
