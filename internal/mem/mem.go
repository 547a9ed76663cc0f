// Package mem has the low-level uses of memory that the engine's speed rests on: reads of a fixed size, hints to the
// processor and the kernel, and lists that grow without moving. None of them changes a result.
package mem

import "unsafe"

// View returns bytes as a string without a copy. They must not change while the string is in use.
func View(bytes []byte) string { return unsafe.String(unsafe.SliceData(bytes), len(bytes)) }

// Head returns the first eight bytes of a text as a little-endian number, with zeros past the end of the text.
func Head(text string) uint64 {
	if text == "" {
		return 0
	}
	return Peek(text) & (1<<(8*uint(len(text))) - 1)
}
