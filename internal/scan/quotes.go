package scan

import "math/bits"

// blankQuoted takes the delimiters that are inside quotes out of the ends, and judges the quotes. The variables named
// "was…" carry the last bit of a word into the next.
func (x *Index) blankQuoted(data []byte, separator byte) {
	words := x.words
	ends := x.ends[:len(words)]
	// The end of the text counts as a delimiter for now, so that a quote may close there.
	past := uint64(1) << (len(data) % wordSize) &^ 1
	ends[len(ends)-1] |= past

	var wasInside, wasClose, wasBare, carry, odd, hidden uint64
	wasEnd, looks := uint64(1), len(words)
	// Passing over words that no quote touches pays only if that is nearly all of them, as the processor must guess.
	rare := x.quotes < len(words)/4
	for i := 0; i < len(words); i++ {
		if rare && wasInside|wasClose == 0 && words[i].quote == 0 {
			for i+1 < len(words) && words[i+1].quote == 0 {
				i++
			}
			wasEnd = ends[i] >> 63
			continue
		}
		w, delimiters := &words[i], ends[i]
		inside := w.parity ^ wasInside
		if w.strays(inside, delimiters, wasEnd|wasClose) != 0 {
			inside, odd = x.dropStrays(data, separator, i, inside, wasEnd|wasClose), 1
		}
		outer, closes := delimiters&^inside, w.quote&^inside
		// Adding an opening quote's bit to its stretch carries up to the closing quote, unless a delimiter in the
		// stretch absorbs it. So the carry reaches exactly the quotes that protect nothing.
		var sum uint64
		sum, carry = bits.Add64(inside&^delimiters, w.quote&(outer<<1|wasEnd), carry)
		bare := sum & closes
		odd |= (bare<<1|wasBare)&delimiters | (closes<<1|wasClose)&^(delimiters|w.quote)
		hidden |= w.breaks & inside

		for quoted := delimiters & inside; quoted != 0 && !x.MayQuoteFraction; quoted &= quoted - 1 {
			looks--
			x.MayQuoteFraction = looks < 0 || IsDigit(data, i*wordSize+bits.TrailingZeros64(quoted)+1)
		}

		ends[i] = outer
		wasInside, wasEnd, wasClose, wasBare = uint64(int64(inside)>>63), outer>>63, closes>>63, bare>>63
	}
	ends[len(ends)-1] &^= past
	x.Minimal, x.Open, x.hidesBreaks = odd == 0, wasInside != 0, hidden != 0
}

// strays returns the quotes that would open a stretch anywhere but at a cell's start or after a closing quote.
func (w *masks) strays(inside, delimiters, wasEdge uint64) uint64 {
	return w.quote & inside &^ ((delimiters|w.quote)&^inside<<1 | wasEdge)
}

// dropStrays makes ordinary bytes of a word's stray quotes, and returns what is then inside quotes.
func (x *Index) dropStrays(data []byte, separator byte, word int, inside, wasEdge uint64) uint64 {
	w := &x.words[word]
	for allowed := uint64(0); ; {
		strays := w.strays(inside, x.ends[word], wasEdge) &^ allowed
		if strays == 0 {
			return inside
		}
		first, at := strays&-strays, word*wordSize+bits.TrailingZeros64(strays)
		if x.Spaced && at >= 2 && data[at-1] == ' ' && data[at-2] == separator {
			allowed |= first
		} else {
			w.quote, inside = w.quote&^first, inside^-first
		}
	}
}
