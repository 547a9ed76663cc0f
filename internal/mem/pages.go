package mem

import (
	"os"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// The kernel's work on pages is a third of the time of a large sort or join, so it is asked for in bulk and shared
// between the cores. Tables that are read all over ask for huge pages, which spares most page walks. Held rows do not:
// a virtual machine hands free huge pages back to its host, and getting them again made a sort a fifth slower.

// Supply has the kernel provide the pages of memory that is about to be filled.
func Supply(bytes []byte) {
	if pages := wholePages(bytes); pages != nil {
		supply(pages)
	}
}

// MakeLarge is make for a table that will be filled all over.
func MakeLarge[T any](n int) []T {
	const hugePage = 2 << 20
	values := make([]T, n)
	if bytes := BytesOf(values); len(bytes) >= 2*hugePage {
		preferHuge(wholePages(bytes))
	}
	onEveryCore([][]byte{BytesOf(values)}, supply)
	return values
}

// Discard gives memory back to the kernel now, rather than at some later garbage collection or at the exit. It must
// hold no pointers, and must not be read again.
func Discard(buffers ...[]byte) {
	for _, bytes := range buffers {
		if wholePages(bytes) == nil {
			clear(bytes) // so that a late reader fails on small inputs too
		}
	}
	onEveryCore(buffers, giveBack)
}

// BytesOf returns the memory of some values.
func BytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), uintptr(len(values))*unsafe.Sizeof(values[0]))
}

// wholePages returns the pages that lie within bytes, or nil if they are not worth a system call.
func wholePages(bytes []byte) []byte {
	page := os.Getpagesize()
	if len(bytes) < 8*page {
		return nil
	}
	bytes = bytes[-uintptr(unsafe.Pointer(&bytes[0]))%uintptr(page):]
	return bytes[:len(bytes)/page*page]
}

// Workers is the sum of the workers of all open runs. No more cores than that get or give back pages.
var Workers atomic.Int64

func onEveryCore(buffers [][]byte, do func(pages []byte)) {
	const pieceSize = 2 << 20
	var pieces [][]byte
	for _, bytes := range buffers {
		pieces = slices.AppendSeq(pieces, slices.Chunk(wholePages(bytes), pieceSize))
	}
	var taken atomic.Int64
	work := func() {
		for i := taken.Add(1); i <= int64(len(pieces)); i = taken.Add(1) {
			do(pieces[i-1])
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), int(Workers.Load()), len(pieces)) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}
