package scalar

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func checkKeys[T any](t *testing.T, values *rapid.Generator[T], key func([]byte, T) []byte, compare func(a, b T) int) {
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(values, 20, 20).Draw(t, "values")
		for _, a := range all {
			for _, b := range all {
				x, y, want := key(nil, a), key(nil, b), compare(a, b)
				if bytes.Compare(x, y) != want || want != 0 && bytes.HasPrefix(x, y) {
					t.Fatalf("%v and %v have the keys %x and %x", a, b, x, y)
				}
			}
		}
	})
}

func TestKeysKeepOrderAndNoneStartsAnother(t *testing.T) {
	checkKeys(t, anyNumber, AppendNumberKey, func(a, b Number) int { return rational(a).Cmp(rational(b)) })
	timeKey := func(dst []byte, at time.Time) []byte { return AppendDateKey(dst, ZonedOf(at), nil) }
	checkKeys(t, anyTime, timeKey, time.Time.Compare)
	checkKeys(t, rapid.StringMatching(`[\x00-\x02aé]{1,3}`), AppendTextKey, strings.Compare)
}

func naturalKey(dst []byte, text string) ([]byte, error) {
	if key, ok := AppendPlainKey(dst, text, time.UTC); ok {
		return key, nil
	}
	return PlainNotation.AppendKey(dst, text, time.UTC)
}

func TestNaturalOrder(t *testing.T) {
	rising := [][]string{
		{"-1e30"}, {"(2.50)", "-2.5"}, {"0", "-0.0"}, {"12%", "0.120000000000000000000"}, {"7", "007", "7.0"}, {"10"},
		{"1,234", "1234"}, {"20260105"}, {"1e30"},
		{"31.12.2025"}, {"2026-01-05", "Jan 5, 2026", "2026-01-05T01:00+01:00"}, {"2026-01-05 00:00:01"}, {"25/01/2026"},
		{"1e9999"}, {"Brand"}, {"brand"}, {"é"},
		{"", " --", "n/a", "NULL", "NaN"},
	}
	var previous []byte
	for _, equal := range rising {
		for i, text := range equal {
			key, err := naturalKey(nil, text)
			if order := bytes.Compare(previous, key); err != nil || i == 0 && order >= 0 || i > 0 && order != 0 {
				t.Errorf("%q has the key %x after %x, %v", text, key, previous, err)
			}
			previous = key
		}
	}
}

var commonCells = []string{"123", "-12.50", "120200002733322171", "2026-01-05", "CMP-0001", "Brand_US_1", "mobile"}

func TestCommonCellsAllocateNothing(t *testing.T) {
	cells := append([]string{"1.234", "1,234.50 €", "05.01.2026 10:30"}, commonCells...)
	key := make([]byte, 0, 64)
	for _, text := range cells {
		if testing.AllocsPerRun(10, func() { _, _ = naturalKey(key, text) }) > 0 {
			t.Errorf("%q allocates", text)
		}
	}
}

func BenchmarkNaturalKey(b *testing.B) {
	key := make([]byte, 0, 64)
	for _, text := range commonCells {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				_, _ = naturalKey(key, text)
			}
		})
	}
}
