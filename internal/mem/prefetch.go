package mem

import "unsafe"

// Prefetch starts to bring size bytes at each pointer into the cache, and does not wait for them. A pointer may be nil.
// It changes no result: it lets the misses of scattered rows overlap with each other and with other work.
func Prefetch[T any](pointers []*T, size int) {
	prefetch(unsafe.Slice((**byte)(unsafe.Pointer(unsafe.SliceData(pointers))), len(pointers)), size)
}
