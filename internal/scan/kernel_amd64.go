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
