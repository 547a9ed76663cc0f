package matching

import (
	"math/bits"
	"math/rand/v2"

	"github.com/weft/weft/internal/mem"
)

// The seeds are random, so that no input is slow by design. No result depends on a hash.
var seedA, seedB = rand.Uint64() | 1, rand.Uint64() | 1

// hashTexts sets each hash to that of a text, combined with the hash before it, without regard to the case of ASCII
// letters. It reports whether the texts are all ASCII, and whether they are also single words that start with a letter.
// All that falls out of loading each byte once, which is why no library's hash is used.
func hashTexts(hashes, before []uint64, texts []string) (ascii, words bool) {
	const pastSpace = '!' * mem.Ones // taking it from ASCII sets a top bit only if there is a space or a control character
	hashes, before = hashes[:len(texts)], before[:len(texts)]
	var all, blanks, lastInitial uint64
	for i, text := range texts {
		hash := seedB ^ uint64(len(text))
		var first uint64
		if len(text) <= 8 {
			first = mem.Head(text)
			blanks |= (first - pastSpace) & (1<<(8*uint(len(text))) - 1)
		} else {
			for at := 8; at < len(text)-8; at += 8 {
				word := mem.Word(text, at)
				hash, all, blanks = mix(lower(word)^seedA, hash), all|word, blanks|(word-pastSpace)
			}
			last := mem.Word(text, len(text)-8)
			first, hash, all = mem.Word(text, 0), hash^lower(last), all|last
			blanks |= (first - pastSpace) | (last - pastSpace)
		}
		lastInitial = max(lastInitial, uint64(byte(first|0x20)-'a'))
		hashes[i], all = Combine(before[i], mix(lower(first)^seedA, hash)), all|first
	}
	return all&mem.Highs == 0, (all|blanks)&mem.Highs == 0 && lastInitial <= 'z'-'a'
}

// lower sets the bit that tells a from A in each byte that is ASCII.
func lower(word uint64) uint64 { return word | (^word&mem.Highs)>>2 }

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// Combine adds one part of a key to the hash of the parts before it.
func Combine(hash, part uint64) uint64 { return mix(hash^part^seedB, 0x9E3779B97F4A7C15) }
