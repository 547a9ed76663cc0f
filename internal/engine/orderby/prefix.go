package orderby

import (
	"math"
	"math/bits"

	"github.com/weft/weft/internal/mem"
)

// Most bits of real keys are the same in every row: "CMP-", the year, the upper half of each digit. So rows are
// sorted by a 64-bit prefix made of only the bits that vary, and their keys are read again only where prefixes tie.

// windowWords is how many eight-byte words of the keys one prefix draws on.
const windowWords = 8

// keyShape records which bits vary among some keys, in the window that starts depth bytes into them.
type keyShape struct {
	depth             int
	ones, zeros       [windowWords]uint64 // the bits that some key has set, and has clear
	shortest, longest int
}

func newKeyShape(depth int) keyShape { return keyShape{depth: depth, shortest: math.MaxInt} }

func (s *keyShape) add(key string) {
	s.shortest, s.longest = min(s.shortest, len(key)), max(s.longest, len(key))
	rest := key[min(s.depth, len(key)):]
	for w := 0; w < windowWords && 8*w < len(rest); w++ {
		word := firstWord(rest[8*w:])
		s.ones[w] |= word
		s.zeros[w] |= ^word
	}
}

func (s *keyShape) merge(other *keyShape) {
	s.shortest, s.longest = min(s.shortest, other.shortest), max(s.longest, other.longest)
	for w := range windowWords {
		s.ones[w] |= other.ones[w]
		s.zeros[w] |= other.zeros[w]
	}
}

// firstWord returns the first eight bytes of a key as a number that compares like them. Those that it lacks are zero.
func firstWord(key string) uint64 { return bits.ReverseBytes64(mem.Head(key)) }

// settled stands in for a depth when the prefixes hold all that varies, so that equal prefixes mean equal keys.
const settled = -1

// prefixLayout says which bits of a key make its prefix.
type prefixLayout struct {
	words []wordLayout
	// depth is how many bytes two keys with one prefix are known to share, or settled.
	depth int
	// lengthMask makes room for the key's length in a settled prefix, which tells "a" from "a\x00".
	lengthMask uint64
}

type wordLayout struct {
	at   int
	runs []bitRun
}

// bitRun moves some neighbouring bits of a word to their place in the prefix.
type bitRun struct {
	mask   uint64
	rotate int
}

func (s *keyShape) layout() *prefixLayout {
	l, room := &prefixLayout{depth: s.depth + 8*windowWords}, 64
	for w := range windowWords {
		word := wordLayout{at: s.depth + 8*w}
		varying := s.ones[w] & s.zeros[w]
		if word.at >= s.shortest {
			varying = s.ones[w]
		}
		for varying != 0 && room > 0 {
			top := bits.Len64(varying)
			width := min(bits.LeadingZeros64(^(varying << (64 - top))), room)
			mask := (uint64(1)<<width - 1) << (top - width)
			word.runs = append(word.runs, bitRun{mask, room - top})
			varying, room = varying&^mask, room-width
		}
		if word.runs != nil {
			l.words = append(l.words, word)
		}
		if varying != 0 {
			l.depth = word.at + bits.LeadingZeros64(varying)/8
			return l
		}
	}
	if lengthBits := bits.Len(uint(s.longest ^ s.shortest)); s.longest <= l.depth && lengthBits <= room {
		l.depth, l.lengthMask = settled, 1<<lengthBits-1
	}
	return l
}

func (l *prefixLayout) prefix(key string) uint64 {
	prefix := uint64(len(key)) & l.lengthMask
	for i := range l.words {
		w := &l.words[i]
		if w.at >= len(key) {
			break
		}
		word := firstWord(key[w.at:])
		for _, run := range w.runs {
			prefix |= bits.RotateLeft64(word&run.mask, run.rotate)
		}
	}
	return prefix
}
