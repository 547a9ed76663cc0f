package scan

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func text(t *rapid.T) []byte {
	return rapid.SliceOfN(rapid.SampledFrom([]byte("aaaa,,\"\"\n\r;\xc3")), 0, 300).Draw(t, "text")
}

func TestKernelMatchesPortableTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Repeat(text(t), 8)
		count := len(data) / wordSize
		data = data[:count*wordSize]
		got, want := make([]masks, count), make([]masks, count)
		gotEnds, wantEnds := make([]uint64, count), make([]uint64, count)
		gotSum := totals{lines: 3, wasCR: rapid.Uint64Max(1).Draw(t, "wasCR")}
		wantSum := gotSum
		classify(data, ',', got, gotEnds, &gotSum)
		classifyPortable(data, ',', want, wantEnds, &wantSum)
		gotSum.nonASCII, wantSum.nonASCII = min(gotSum.nonASCII, 1), min(wantSum.nonASCII, 1)
		if !slices.Equal(got, want) || !slices.Equal(gotEnds, wantEnds) || gotSum != wantSum {
			t.Fatalf("got %v, %v and %v, want %v, %v and %v", got, gotEnds, gotSum, want, wantEnds, wantSum)
		}
		ends := rapid.SliceOf(rapid.Uint64()).Draw(t, "ends")
		a, b := make([]uint32, (len(ends)+1)*wordSize), make([]uint32, (len(ends)+1)*wordSize)
		if a, b = a[:flatten(ends, a)], b[:flattenPortable(ends, b)]; !slices.Equal(a, b) {
			t.Fatalf("offsets are %v, want %v", a, b)
		}
	})
}

func TestStartsMatchAByteLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data := text(t)
		want, inside, mayOpen := []uint32{0}, false, true
		for i, c := range data {
			switch {
			case c == '"' && (inside || mayOpen):
				inside, mayOpen = !inside, true
			case !inside && (c == ',' || c == '\n' || c == '\r'):
				want, mayOpen = append(want, uint32(i+1)), true
			default:
				mayOpen = false
			}
		}
		var x Index
		x.Scan(data, ',')
		if got := x.Starts(make([]uint32, x.Room())); !slices.Equal(got, want) || x.Open != inside {
			t.Fatalf("starts are %v, want %v; open is %v", got, want, x.Open)
		}
		end := rapid.IntRange(0, len(data)).Draw(t, "end")
		wantBreaks := 0
		for _, start := range want[1:] {
			if int(start) <= end && data[start-1] != ',' {
				wantBreaks++
			}
		}
		wantLines := len(regexp.MustCompile("\r\n|\r|\n").FindAll(data[:end], -1))
		if lines, breaks := x.Count(end); lines != wantLines || breaks != wantBreaks {
			t.Fatalf("Count gives %d lines and %d breaks, want %d and %d", lines, breaks, wantLines, wantBreaks)
		}
	})
}

func TestMinimalQuoting(t *testing.T) {
	for line, want := range map[string]bool{
		`a,b`: true, `"a,b",c`: true, `"a""b"`: true, `""""`: true, "\"a\nb\"": true,
		`"a",b`: false, `"",b`: false, `5" disk`: false, `"a,b"c`: false,
	} {
		for padding := range 2 * wordSize {
			var x Index
			x.Scan(append(slices.Repeat([]byte{','}, padding), line+"\n"...), ',')
			if x.Minimal != want {
				t.Fatalf("%q at offset %d: Minimal is %v", line, padding, x.Minimal)
			}
		}
	}
}

func TestADigitAfterAQuotedCommaIsFoundAtAnyOffset(t *testing.T) {
	var x Index
	for cell, want := range map[string]bool{`"1,5"`: true, `"a "",5"`: true, `"1, 5",5`: false, `1,5`: false, `5",5`: false} {
		for before := range 3 * wordSize {
			data := []byte(strings.Repeat("x", before) + "," + cell + "\n")
			if x.Scan(data, ','); x.MayQuoteFraction != want {
				t.Fatalf("%s after %d bytes: want %v", cell, before, want)
			}
		}
	}
}
