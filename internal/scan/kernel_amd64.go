package scan

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT && cpu.X86.HasPCLMULQDQ

func classify(data []byte, separator byte, words []masks, delimiters []uint64, sum *totals) {
	if hasAVX2 {
		classifyAVX2(data, separator, words, delimiters, sum)
	} else {
		classifyPortable(data, separator, words, delimiters, sum)
	}
}

func flatten(ends []uint64, offsets []uint32) int {
	if hasAVX2 {
		return flattenBMI(ends, offsets)
	}
	return flattenPortable(ends, offsets)
}

//go:noescape
func classifyAVX2(data []byte, separator byte, words []masks, delimiters []uint64, sum *totals)

// flattenBMI may write up to 64 offsets past the last real one.
//
//go:noescape
func flattenBMI(ends []uint64, offsets []uint32) int

// JSON returns the masks of the start of a text.
func JSON(text string) (m JSONMasks) {
	if !hasAVX2 || text == "" {
		return jsonPortable(text)
	}
	m.Quotes, m.Escapes, m.Brackets = jsonAVX2(text)
	return m
}

// jsonAVX2 reads around a short text, but only in memory pages that the text is in. The text must not be empty.
//
//go:noescape
func jsonAVX2(text string) (quotes, escapes, brackets uint64)

func halveQuotes(dst []byte, text string) int {
	if hasAVX2 && len(text) >= HalvingRoom {
		return halveQuotesAVX2(dst, text, &quoteShuffles)
	}
	return halveQuotesPortable(dst, text)
}

// quoteShuffles lists which of 16 bytes to keep, given one bit for each odd offset that has a quote.
var quoteShuffles = func() (shuffles [256][16]byte) {
	for quotes := range shuffles {
		kept := shuffles[quotes][:0]
		for at := range byte(16) {
			if at%2 == 0 || quotes>>(at/2)&1 == 0 {
				kept = append(kept, at)
			}
		}
	}
	return shuffles
}()

//go:noescape
func halveQuotesAVX2(dst []byte, text string, shuffles *[256][16]byte) int
