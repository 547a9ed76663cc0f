package mem

import (
	"encoding/binary"
	"unsafe"
)

// Cells are short and of uneven length, and code that branches on the length makes the processor guess wrong about
// half the time. So these functions read a piece of fixed size, also past the end of the text, as long as it lies in
// the same memory page and therefore can be read.

const minPage = 4096

// piece is moved in halves, which the compiler gives one instruction each.
type piece [2][16]byte

// Peek returns the first eight bytes of a text that is not empty, the first in the lowest place. In place of any that
// it lacks there may be anything.
//
//go:nocheckptr
//go:norace
func Peek(text string) uint64 {
	start := unsafe.Pointer(unsafe.StringData(text))
	if uintptr(start)%minPage > minPage-8 && len(text) < 8 {
		return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(start, len(text)-8))[:]) >> (-8 * len(text) & 63)
	}
	return binary.LittleEndian.Uint64((*[8]byte)(start)[:])
}

// Head is [Peek] for any text, with zeros in place of the bytes that it lacks.
func Head(text string) uint64 {
	if text == "" {
		return 0
	}
	return Peek(text) & (1<<(8*uint(len(text))) - 1)
}

// CopyText is copy for cells that are put one after another: it may overwrite what follows the text in dst.
//
//go:nocheckptr
//go:norace
func CopyText(dst []byte, text string) int {
	const size = 32
	src := unsafe.Pointer(unsafe.StringData(text))
	if uint(len(text)-1) < size && len(dst) >= size && uintptr(src)%minPage <= minPage-size {
		to, from := (*piece)(unsafe.Pointer(&dst[0])), (*piece)(src)
		to[0] = from[0]
		to[1] = from[1]
		return len(text)
	}
	return copy(dst, text)
}

// Slack is how many bytes [JoinRows] may write past its result.
const Slack = 32

// JoinRows sets each row to its pieces, which it copies into data one after another. data must have room for them
// all, a byte after each, and [Slack].
//
//go:nocheckptr
//go:norace
func JoinRows(rows []string, data []byte, pieces [][]string, commas bool) {
	gap := 0
	if commas {
		gap = 1
	}
	to := unsafe.Pointer(&data[0])
	for i := range rows {
		start := to
		for _, run := range pieces {
			text := run[i]
			from := unsafe.Pointer(unsafe.StringData(text))
			if uint(len(text)-1) < 32 && uintptr(from)%minPage <= minPage-32 {
				(*piece)(to)[0] = (*piece)(from)[0]
				(*piece)(to)[1] = (*piece)(from)[1]
			} else {
				copy(unsafe.Slice((*byte)(to), len(text)), text)
			}
			*(*byte)(unsafe.Add(to, len(text))) = ','
			to = unsafe.Add(to, len(text)+gap)
		}
		rows[i] = unsafe.String((*byte)(start), int(uintptr(to)-uintptr(start))-gap)
	}
}

// Equal is a == b, and faster for keys of one kind whose lengths vary.
func Equal(a, b string) bool {
	last := len(a) - 8
	switch {
	case len(a) != len(b) || last > 24:
		return a == b
	case last < 0:
		return Head(a) == Head(b)
	}
	x, y := unsafe.Pointer(unsafe.StringData(a)), unsafe.Pointer(unsafe.StringData(b))
	differ := func(at int) uint64 {
		return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(x, at))[:]) ^
			binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(y, at))[:])
	}
	return differ(0)|differ(Min(8, last))|differ(Min(16, last))|differ(last) == 0
}

// Min is min for an offset. The compiler makes a branch of min if a load depends on the result.
func Min(a, b int) int { return b + (a-b)&((a-b)>>63) }
