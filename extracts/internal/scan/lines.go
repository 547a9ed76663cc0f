package scan

import (
	"math/bits"
	"slices"
)

// Cut forgets the text from size on, which must be the end of a record. The flags stay as they were.
func (x *Index) Cut(size int) {
	count := (size + wordSize - 1) / wordSize
	x.words, x.ends = x.words[:count], x.ends[:count]
	if rest := size % wordSize; rest > 0 {
		x.ends[count-1] &= 1<<rest - 1
	}
}

// LastBreak returns the offset of the last CR or LF outside quotes that comes before end, or -1.
func (x *Index) LastBreak(end int) int {
	keep := ^uint64(0) >> (-end & (wordSize - 1))
	for i := (end+wordSize-1)/wordSize - 1; i >= 0; i-- {
		if breaks := x.ends[i] & (x.words[i].lf | x.words[i].cr) & keep; breaks != 0 {
			return i*wordSize + bits.Len64(breaks) - 1
		}
		keep = ^uint64(0)
	}
	return -1
}

// Count returns the number of lines before end as an editor counts them, and the number of CRs and LFs there that
// are outside quotes.
func (x *Index) Count(end int) (lines, breaks int) {
	var wasCR uint64
	words := x.words[:end/wordSize]
	ends := x.ends[:len(words)]
	for i := range words {
		w := &words[i]
		lines += bits.OnesCount64(w.lineEnds(wasCR))
		breaks += bits.OnesCount64((w.cr | w.lf) & ends[i])
		wasCR = w.cr >> 63
	}
	if keep := uint64(1)<<(end%wordSize) - 1; keep != 0 {
		w := &x.words[len(words)]
		lines += bits.OnesCount64(w.lineEnds(wasCR) & keep)
		breaks += bits.OnesCount64((w.cr | w.lf) & x.ends[len(words)] & keep)
	}
	return lines, breaks
}

// Marks has one bit per byte of some text.
type Marks []uint64

// Special marks the quotes, commas, CRs and LFs of data, and the place after its end.
// It uses the index's memory, in place of a scan.
func (x *Index) Special(data []byte) Marks {
	x.classify(data, ',')
	marks := slices.Grow(x.ends[:0], len(x.words)+1)
	for _, w := range x.words {
		marks = append(marks, w.quote|w.separator|w.lf|w.cr)
	}
	marks = append(marks, 1)
	x.ends = marks
	return marks
}

// Next returns the first marked offset at or after from.
func (m Marks) Next(from uint32) uint32 {
	i := from / wordSize
	word := m[i] >> (from % wordSize)
	for word == 0 {
		i++
		from, word = i*wordSize, m[i]
	}
	return from + uint32(bits.TrailingZeros64(word))
}

// LineCounter counts the lines before rising offsets.
type LineCounter struct {
	words []masks
	next  uint32 // the first word that lines does not cover
	lines int
	wasCR uint64
}

// LineCounter returns a counter that is at the start of the text.
func (x *Index) LineCounter() LineCounter { return LineCounter{words: x.words} }

// Before returns the number of line ends before an offset of the text.
func (c *LineCounter) Before(offset uint32) int {
	for ; c.next < offset/wordSize; c.next++ {
		w := &c.words[c.next]
		c.lines += bits.OnesCount64(w.lineEnds(c.wasCR))
		c.wasCR = w.cr >> 63
	}
	return c.lines + bits.OnesCount64(c.words[c.next].lineEnds(c.wasCR)&(1<<(offset%wordSize)-1))
}

// lineEnds marks each CR, and each LF that does not follow one.
func (w *masks) lineEnds(wasCR uint64) uint64 { return w.cr | w.lf&^(w.cr<<1|wasCR) }
