// Package mem has the tricks with memory that the engine's speed rests on: views and copies that skip a check, hints
// to the processor and the kernel, and lists that grow without moving. None of them changes a result.
package mem

import (
	"unsafe"
)

// View returns bytes as a string without a copy. They must not change while the string is in use.
func View(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// Slice is text[from:to] without the checks, for offsets that are known to be right. to must be before the text's end.
func Slice(text string, from, to uint32) string {
	return unsafe.String((*byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), from)), to-from)
}
