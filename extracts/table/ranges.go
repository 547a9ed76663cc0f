package table

import (
	"bytes"
	"errors"
	"strings"
	"time"
)

const (
	rangeSamples = 16
	maxRangeText = 64
)

// AppendRangeKey appends the place of a cell in the order of key ranges. Cells that any join could take for equal
// have the same place. It returns false for a cell whose meaning depends on its file or on a time zone.
func AppendRangeKey(dst []byte, text string) ([]byte, bool) {
	const blank, numeric, textual = 0, 1, 2
	text = strings.TrimSpace(text)
	if IsBlank(text) {
		return append(dst, blank), true
	}
	if IsNumeral(text) {
		n, _, err := ParseNumber(text, UnknownMark)
		if errors.Is(err, ErrDoubtful) {
			return dst, false
		}
		if err == nil {
			return AppendNumberKey(append(dst, numeric), n), true
		}
	}
	d, _, err := ParseDate(text, UnknownOrder)
	if errors.Is(err, ErrDoubtful) || d.HasOffset() {
		return dst, false
	}
	if err == nil && !d.IsEmpty() {
		// A day has the place of the number 20260105, which it equals as a key.
		t := d.Time(time.UTC)
		year, month, day := t.Date()
		dst = AppendNumberKey(append(dst, numeric), NewNumber(int64(year*10000+int(month)*100+day), 0))
		if hour, minute, second := t.Clock(); hour+minute+second > 0 {
			dst = append(dst, byte(hour), byte(minute), byte(second))
		}
		return dst, true
	}
	limit := len(dst) + maxRangeText
	dst, _ = AppendFolded(append(dst, textual), text)
	return dst[:min(len(dst), limit)], true
}

// KeyRanges returns the range of each column that the batch seems to be sorted by, and the zero value for the
// others: their ranges would take long to find and would rule nothing out.
func (b *Batch) KeyRanges() []KeyRange {
	ranges := make([]KeyRange, len(b.Columns))
	rows := MakeDirty[int32](b.Arena, min(rangeSamples, b.Len))
	for i := range rows {
		rows[i] = int32(i * b.Len / len(rows))
	}
	sample := b.Take(rows)
	for c := range ranges {
		if isMonotonic(sample.Texts(c)) {
			ranges[c] = rangeOf(b.Texts(c))
		}
	}
	return ranges
}

func isMonotonic(texts []string) bool {
	var previous, key []byte
	var rises, falls, ok bool
	for i, text := range texts {
		if key, ok = AppendRangeKey(key[:0], text); !ok {
			return false
		}
		if order := bytes.Compare(previous, key); i > 0 {
			rises, falls = rises || order < 0, falls || order > 0
		}
		if rises && falls {
			return false
		}
		previous, key = key, previous
	}
	return true
}

func rangeOf(texts []string) (r KeyRange) {
	var key []byte
	for i, text := range texts {
		if i > 0 && text == texts[i-1] {
			continue
		}
		var ok bool
		if key, ok = AppendRangeKey(key[:0], text); !ok {
			return KeyRange{}
		}
		if i == 0 || bytes.Compare(key, r.Min) < 0 {
			r.Min = append(r.Min[:0], key...)
		}
		if bytes.Compare(key, r.Max) > 0 {
			r.Max = append(r.Max[:0], key...)
		}
	}
	return r
}
