package scan

import "math/bits"

// Cut forgets the cells from size on, which must be the end of a record. The flags and the counts stay as they were.
func (x *Index) Cut(size int) {
	x.ends = x.ends[:(size+wordSize-1)/wordSize]
	if rest := size % wordSize; rest > 0 {
		x.ends[len(x.ends)-1] &= 1<<rest - 1
	}
}

// LastBreak returns the offset of the last CR or LF outside quotes that comes before end, or -1.
func (x *Index) LastBreak(end int) int {
	keep := ^uint64(0) >> (-end & (wordSize - 1))
	for i := (end+wordSize-1)/wordSize - 1; i >= 0; i-- {
		if breaks := x.ends[i] & x.words[i].breaks & keep; breaks != 0 {
			return i*wordSize + bits.Len64(breaks) - 1
		}
		keep = ^uint64(0)
	}
	return -1
}

// Count returns the number of lines before end as an editor counts them, and the number of CRs and LFs there that
// are outside quotes.
func (x *Index) Count(end int) (lines, breaks int) {
	// The end is mostly near that of the text, so it is quickest to take the rest off the totals.
	lines, breaks = x.lines, x.breaks
	rest := ^uint64(0) << (end % wordSize)
	for _, w := range x.words[end/wordSize:] {
		lines -= bits.OnesCount64(w.lineEnds & rest)
		breaks -= bits.OnesCount64(w.breaks & rest)
		rest = ^uint64(0)
	}
	for i := 0; x.hidesBreaks && i*wordSize < end; i++ {
		before := uint64(1)<<min(end-i*wordSize, wordSize) - 1
		breaks -= bits.OnesCount64(x.words[i].breaks &^ x.ends[i] & before)
	}
	return lines, breaks
}

// Marks has one bit per byte of some text.
type Marks []uint64

// Special marks the quotes, commas, CRs and LFs of data, and the place after its end.
// It uses the index's memory, in place of a scan.
func (x *Index) Special(data []byte) Marks {
	x.classify(data, ',')
	for i := range x.words {
		x.ends[i] |= x.words[i].quote
	}
	x.ends = append(x.ends, 1)
	return x.ends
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

// Counter counts the marks before offsets that mostly rise.
type Counter struct {
	marks Marks
	next  int // the first word that count does not cover
	count int
}

// Cells returns a counter of the ends of cells.
func (x *Index) Cells() Counter { return Counter{marks: x.ends} }

// Lines returns a counter of line ends, which replaces any earlier one.
func (x *Index) Lines() Counter {
	x.lineEnds = x.lineEnds[:0]
	for i := range x.words {
		x.lineEnds = append(x.lineEnds, x.words[i].lineEnds)
	}
	return Counter{marks: x.lineEnds}
}

// Before returns the number of marks before an offset of the text.
func (c *Counter) Before(offset int) int {
	word := offset / wordSize
	for ; c.next < word; c.next++ {
		c.count += bits.OnesCount64(c.marks[c.next])
	}
	for ; c.next > word; c.next-- {
		c.count -= bits.OnesCount64(c.marks[c.next-1])
	}
	return c.count + bits.OnesCount64(c.marks[word]&(1<<(uint(offset)%wordSize)-1))
}
