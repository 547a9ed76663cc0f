package scalar

import (
	"errors"
	"math/big"
	"strings"
	"testing"
)

func TestNumberSpellings(t *testing.T) {
	for _, c := range []struct {
		text, want string
		shown      DecimalMark
	}{
		{"123", "123", 0}, {"-12.50", "-12.50", Point}, {"+7", "7", 0}, {"007", "7", 0}, {" 12 ", "12", 0},
		{"−3", "-3", 0}, {"-0", "0", 0}, {"12.", "12", 0}, {".5", "0.5", Point}, {",5", "0.5", Comma},
		{"0.123", "0.123", Point}, {"1234.567", "1234.567", Point}, {"0,123", "0.123", Comma}, {".123", "0.123", Point},
		{"1,234.5", "1234.5", Point}, {"1.234,5", "1234.5", Comma}, {"1 234,5", "1234.5", Comma}, {"12,5", "12.5", Comma},
		{"1\u202f234,567", "1234.567", Comma}, {"1 234", "1234", 0}, {"1'234.50", "1234.50", Point},
		{"1,234,567", "1234567", Point}, {"1.234.567", "1234567", Comma}, {"1,23,456", "123456", Point},
		{"1,234.567", "1234.567", Point}, {"1.2e3", "1200", Point}, {"1.234E-2", "0.01234", Point}, {"1e+2", "100", 0},
		{"(12.50)", "-12.50", Point}, {"($12.50)", "-12.50", Point}, {"-$5", "-5", 0}, {"$-5", "-5", 0},
		{"8.943,93 €", "8943.93", Comma}, {"R$ 1,5", "1.5", Comma}, {"US$3", "3", 0}, {"£3", "3", 0},
		{"EUR 5,25", "5.25", Comma}, {"12 USD", "12", 0}, {"-CHF5.25", "-5.25", Point}, {"12,50 zł", "12.50", Comma},
		{"1 200,00 kr.", "1200.00", Comma}, {"kr. -12", "-12", 0}, {"zł1.5", "1.5", Point}, {"500円", "500", 0}, {"PHP 8.50", "8.50", Point},
		{"12%", "0.12", 0}, {"12,5\u00a0%", "0.125", Comma},
		{"123456789012345678901234.5", "123456789012345678901234.5", Point},
		{"9223372036854775808", "9223372036854775808", 0}, {"-9223372036854775808", "-9223372036854775808", 0},
		{"", "", 0}, {" --", "", 0}, {"—", "", 0}, {"N/A", "", 0}, {"null", "", 0}, {"NaN ", "", 0},
	} {
		for _, mark := range []DecimalMark{UnknownMark, Point, Comma} {
			n, shown, err := ParseNumber(c.text, mark)
			if got := string(n.AppendFixed(nil, n.Scale())); got != c.want || shown != c.shown || err != nil {
				t.Errorf("ParseNumber(%q, %q) = %s, %q, %v; want %s, %q", c.text, mark, got, shown, err, c.want, c.shown)
			}
		}
	}
}

func TestDoubtfulNumbers(t *testing.T) {
	for text, want := range map[string][2]string{
		"1.234": {"1.234", "1234"}, "1,234": {"1234", "1.234"}, "-123.450": {"-123.45", "-123450"},
		"95,769%": {"957.69", "0.95769"}, "$2.206": {"2.206", "2206"},
	} {
		if _, _, err := ParseNumber(text, UnknownMark); !errors.Is(err, ErrAmbiguous) {
			t.Errorf("%q without a mark: %v", text, err)
		}
		for i, mark := range []DecimalMark{Point, Comma} {
			if n, shown, err := ParseNumber(text, mark); n.String() != want[i] || shown != UnknownMark || err != nil {
				t.Errorf("ParseNumber(%q, %q) = %s, %q, %v; want %s", text, mark, n, shown, err, want[i])
			}
		}
	}
}

func TestWhatIsNoNumber(t *testing.T) {
	for _, text := range []string{
		"0x10", "Inf", "< 10%", "CMP-0001", "Brand_US_1", "2026-01-05", "05.01.2026", "1.2.3", "1,2,3", "1,234,56",
		"1.234.56", "1,234.567,8", "12 34", "1 234 5", "--5", "-(5)", "(5", "5)", "$5%", "$", ".", "-.", "e5", "1e", "1e+",
		"1_000", "5-", "1,", "1,234.", "١٢", "12 ABC", "TOP 10", "USD100", "5kr", "EUR 5 €", "eur 5", "kr.5",
		"0,123,456", "1\x00234",
	} {
		if n, _, err := ParseNumber(text, Point); !errors.Is(err, ErrNotNumber) {
			t.Errorf("ParseNumber(%q) = %s, %v", text, n, err)
		}
	}
	for _, text := range []string{"1e999999999", "1e-999999999", "1e1000", "1e-1000", strings.Repeat("9", 1<<20)} {
		if _, _, err := ParseNumber(text, Point); !errors.Is(err, ErrTooManyDigits) {
			t.Errorf("ParseNumber(%.20q): %v", text, err)
		}
	}
}

func FuzzParseNumber(f *testing.F) {
	for _, seed := range []string{"-12.50", "1.234,5 €", "(1,234)", "US$1 234.5e-3", "12%", " --", "1e999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, shown, err := ParseNumber(text, Point)
		if err != nil {
			return
		}
		// The short cut for plain numbers must never disagree with the full parser.
		if full, fullShown, err := parseSpelledNumber(text, Point); err != nil || full.Cmp(n) != 0 || fullShown != shown {
			t.Errorf("%q is %s showing %q, or %s showing %q, %v", text, n, shown, full, fullShown, err)
		}
		if again, _, err := ParseNumber(n.String(), Point); err != nil || again.Cmp(n) != 0 {
			t.Errorf("%q prints as %s, which reads as %s, %v", text, n, again, err)
		}
		if respelled, err := AppendRespelled(nil, text, Point); err == nil {
			if again, _, err := ParseNumber(string(respelled), Point); err == nil && again.Cmp(n) != 0 {
				t.Errorf("%q is %s, but is respelled as %q", text, n, respelled)
			}
		} else if !n.IsEmpty() {
			t.Errorf("%q is %s, but cannot be respelled: %v", text, n, err)
		}
		if want, ok := new(big.Rat).SetString(text); ok && rational(n).Cmp(want) != 0 {
			t.Errorf("%q = %s, want %s", text, n, want)
		}
	})
}
