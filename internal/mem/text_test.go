package mem

import (
	"encoding/binary"
	"strings"
	"testing"
	"unsafe"
)

// eachText calls check with texts of many lengths, at every distance from the end of a memory page.
func eachText(check func(text string)) {
	data := make([]byte, 3*minPage)
	for i := range data {
		data[i] = byte(1 + i%251)
	}
	edge := 2*minPage - int(uintptr(unsafe.Pointer(&data[0]))%minPage)
	for size := range 48 {
		for start := edge - 50; start <= edge; start++ {
			check(View(data[start : start+size]))
		}
	}
}

func TestShortCutsAgreeWithPlainCode(t *testing.T) {
	eachText(func(text string) {
		var padded [8]byte
		copy(padded[:], text)
		if got, want := Head(text), binary.LittleEndian.Uint64(padded[:]); got != want {
			t.Fatalf("Head(%q) = %x, want %x", text, got, want)
		}

		for _, room := range []int{len(text), 64} {
			dst := make([]byte, room)
			if n := CopyText(dst, text); string(dst[:n]) != text {
				t.Fatalf("CopyText gives %q, want %q", dst[:n], text)
			}
		}

		if !Equal(text, strings.Clone(text)) || Equal(text, text+"\x00") {
			t.Fatalf("Equal is wrong about %q", text)
		}
		for i := range len(text) {
			if Equal(text, text[:i]+"\xff"+text[i+1:]) {
				t.Fatalf("Equal overlooks byte %d of %d", i, len(text))
			}
		}

		rows, pieces := make([]string, 2), [][]string{{text, ""}, {"x", text}}
		JoinRows(rows, make([]byte, 2*len(text)+5+Slack), pieces, true)
		if rows[0] != text+",x" || rows[1] != ","+text {
			t.Fatalf("JoinRows gives %q for %q", rows, text)
		}
	})
}
