//go:build unix

package scan

import (
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
	"pgregory.net/rapid"
)

// fenced returns a function that copies a text to near the start or the end of a page whose neighbours fault when they
// are touched. The rest of the page is bytes that the kernels look for.
func fenced(t *testing.T) func(*rapid.T, string) string {
	size := os.Getpagesize()
	pages, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(pages) })
	page := pages[size : 2*size]
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return func(t *rapid.T, text string) string {
		debug.SetPanicOnFault(true)
		copy(page, strings.Repeat(`"\{`, size))
		at := rapid.IntRange(0, wordSize).Draw(t, "gap")
		if rapid.Bool().Draw(t, "atEnd") {
			at = size - len(text) - at
		}
		return unsafe.String(&page[min(at, size-1)], copy(page[at:], text))
	}
}

func textOf(t *rapid.T, alphabet string) string {
	size := rapid.IntRange(0, 100).Draw(t, "size")
	return string(rapid.SliceOfN(rapid.SampledFrom([]byte(alphabet)), size, size).Draw(t, "text"))
}

func TestJSONMasksMatchAByteLoop(t *testing.T) {
	place := fenced(t)
	rapid.Check(t, func(t *rapid.T) {
		text := place(t, textOf(t, "a\"\\[]{}|;=\x00\x1f \xa2\xdb\x80"))
		var want JSONMasks
		for i, c := range []byte(text[:min(len(text), JSONWindow)]) {
			switch {
			case c == '"':
				want.Quotes |= 1 << i
			case c == '\\' || c < ' ':
				want.Escapes |= 1 << i
			case strings.IndexByte("[]{}", c) >= 0:
				want.Brackets |= 1 << i
			}
		}
		if got, portable := JSON(text), jsonPortable(text); got != want || portable != want {
			t.Fatalf("got %x and %x, want %x", got, portable, want)
		}
	})
}

func TestHalveQuotesUndoesDoubling(t *testing.T) {
	place := fenced(t)
	rapid.Check(t, func(t *rapid.T) {
		want := textOf(t, "\"\"ab\x00\xa2")
		text := place(t, strings.ReplaceAll(want, `"`, `""`))
		for _, halve := range []func([]byte, string) int{HalveQuotes, halveQuotesPortable} {
			room := len(text) + HalvingRoom
			dst := []byte(strings.Repeat("!", room+1))
			if got := string(dst[:halve(dst[:room], text)]); got != want || dst[room] != '!' {
				t.Fatalf("got %q in %q, want %q", got, dst, want)
			}
		}
	})
}
