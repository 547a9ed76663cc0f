package engine

import (
	"bytes"

	"github.com/weft/weft/internal/scalar"
)

const rangeSamples = 16

// KeyRanges returns the range of each column that the batch seems to be sorted by, and the zero value for the
// others: their ranges would take long to find and would rule nothing out.
func (b *Batch) KeyRanges() []KeyRange {
	ranges, sample := make([]KeyRange, len(b.Columns)), b.sample(min(rangeSamples, b.Len))
	// The sample is copied, or else cutting its cells out of held rows would index all of those.
	sample.Columns = b.Decoded(sample.Encoded(Positions(len(b.Columns))...), len(b.Columns))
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
		if key, ok = scalar.AppendRangeKey(key[:0], text); !ok {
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
		if key, ok = scalar.AppendRangeKey(key[:0], text); !ok {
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
