// Package numeral measures numbers in the form that JSON, xlsx and Parquet all store without loss: -1234.50.
package numeral

import (
	"strings"

	"github.com/weft/weft/internal/scalar"
)

// Digits counts the digits before and after a number's point.
type Digits struct{ Whole, Places int }

// Total returns the number of all digits.
func (d Digits) Total() int { return d.Whole + d.Places }

// Max returns the digits that leave room for both.
func (d Digits) Max(other Digits) Digits {
	return Digits{max(d.Whole, other.Whole), max(d.Places, other.Places)}
}

// Measure reports whether a cell is written like -1234.50. 007, +1 and -0 are not.
func Measure(cell string) (d Digits, ok bool) {
	d, size := Prefix(cell)
	return d, size > 0 && size == len(cell) && (cell[0] != '-' || strings.Trim(cell, "-0.") != "")
}

// Prefix measures the number that text starts with, and returns its size, or 0 if there is none.
func Prefix(text string) (d Digits, size int) {
	rest := strings.TrimPrefix(text, "-")
	d.Whole = countDigits(rest)
	if d.Whole == 0 || d.Whole > 1 && rest[0] == '0' {
		return d, 0
	}
	rest = rest[d.Whole:]
	if len(rest) > 1 && rest[0] == '.' && scalar.IsDigit(rest[1]) {
		d.Places = countDigits(rest[1:])
		rest = rest[1+d.Places:]
	}
	return d, len(text) - len(rest)
}

func countDigits(text string) int {
	n := 0
	for n < len(text) && scalar.IsDigit(text[n]) {
		n++
	}
	return n
}
