package scan

import "golang.org/x/sys/cpu"

var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT

func classify(data []byte, separator byte, words []masks) bool {
	if hasAVX2 {
		return classifyAVX2(data, separator, words)
	}
	return classifyPortable(data, separator, words)
}

func flatten(ends []uint64, offsets []uint32) int {
	if hasAVX2 {
		return flattenBMI(ends, offsets)
	}
	return flattenPortable(ends, offsets)
}

//go:noescape
func classifyAVX2(data []byte, separator byte, words []masks) bool

// flattenBMI may write up to 64 offsets past the last real one.
//
//go:noescape
func flattenBMI(ends []uint64, offsets []uint32) int
