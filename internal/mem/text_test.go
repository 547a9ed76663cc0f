//go:build unix

package mem

import (
	"encoding/binary"
	"os"
	"runtime/debug"
	"testing"

	"golang.org/x/sys/unix"
)

// guardedPage returns a page of memory between two that fault when they are touched.
func guardedPage(t *testing.T) []byte {
	size := os.Getpagesize()
	pages, err := unix.Mmap(-1, 0, 3*size, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = unix.Munmap(pages) })
	page := pages[size : 2*size : 2*size]
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		t.Fatal(err)
	}
	return page
}

func TestFixedSizeReadsStayOnTheirPage(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	source, target := guardedPage(t), guardedPage(t)
	for i := range source {
		source[i] = byte(1 + i%251)
	}
	for size := range 48 {
		for margin := range 40 {
			for _, start := range []int{margin, len(source) - margin - size} {
				text := View(source[start : start+size])
				var padded [8]byte
				copy(padded[:], text)
				if got, want := Head(text), binary.LittleEndian.Uint64(padded[:]); got != want {
					t.Fatalf("Head(%q) = %x, want %x", text, got, want)
				}
				room := func(n int) []byte { return target[len(target)-n:] }
				rows := make([]string, 2)
				lines := JoinRows(room, [][]string{{"a", text}, {text, ""}}, 1, rows)
				if string(lines) != "a,"+text+"\n"+text+",\n" || rows[0] != "a,"+text || rows[1] != text+"," {
					t.Fatalf("JoinRows gives %q and %q for %q", lines, rows, text)
				}
				if bare := JoinRows(room, [][]string{{"a"}, {text}}, 0, rows[:1]); string(bare) != "a"+text || rows[0] != "a"+text {
					t.Fatalf("JoinRows gives %q and %q for %q", bare, rows[0], text)
				}
				for _, room := range []int{size, 64} {
					dst := target[len(target)-room:]
					if n := CopyText(dst, text); string(dst[:n]) != text {
						t.Fatalf("CopyText gives %q, want %q", dst[:n], text)
					}
				}
			}
		}
	}
}
