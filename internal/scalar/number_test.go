package scalar

import (
	"errors"
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// anyNumber favours the edges of int64, where the two paths of each operation meet.
var anyNumber = rapid.Custom(func(t *rapid.T) Number {
	units := big.NewInt(rapid.OneOf(
		rapid.Int64Range(-1000, 1000), rapid.Int64(),
		rapid.Int64Range(math.MaxInt64-2, math.MaxInt64), rapid.Int64Range(math.MinInt64, math.MinInt64+2),
	).Draw(t, "units"))
	units.Mul(units, big.NewInt(rapid.SampledFrom([]int64{1, 1, 1, 1, 2, 10, 1000, 1e18}).Draw(t, "factor")))
	return NewBigNumber(units, rapid.SampledFrom([]int{0, 0, 0, 1, 2, 2, 3, 12, 17, 18, 19, 40}).Draw(t, "scale"))
})

func rational(n Number) *big.Rat { return new(big.Rat).SetFrac(n.BigUnits(), bigPowerOfTen(n.Scale())) }

// rounded uses FloatString, which also rounds half away from zero.
func rounded(r *big.Rat, places int) *big.Rat {
	r, _ = new(big.Rat).SetString(r.FloatString(places))
	return r
}

func floored(r *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(r.Num(), r.Denom())) }

func TestArithmeticAgreesWithRationals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		numbers := rapid.SliceOfN(anyNumber, 8, 8).Draw(t, "numbers")
		for _, n := range numbers {
			for _, m := range numbers {
				checkArithmetic(t, n, m)
			}
		}
	})
}

func checkArithmetic(t *rapid.T, n, m Number) {
	x, y := rational(n), rational(m)
	check := func(name string, operation func(Number) (Number, error), want *big.Rat) {
		if got, err := operation(m); err != nil || got.IsEmpty() || rational(got).Cmp(want) != 0 {
			t.Fatalf("%s %s %s = %s, %v; want %s", n, name, m, got, err, want.FloatString(80))
		}
	}
	check("+", n.Add, new(big.Rat).Add(x, y))
	check("-", n.Sub, new(big.Rat).Sub(x, y))
	check("*", n.Mul, new(big.Rat).Mul(x, y))
	if y.Sign() != 0 {
		quotient := new(big.Rat).Quo(x, y)
		check("/", n.Div, rounded(quotient, DivisionPlaces))
		check("//", n.FloorDiv, floored(quotient))
		check("%", n.Mod, new(big.Rat).Sub(x, new(big.Rat).Mul(y, floored(quotient))))
	}
	if n.Cmp(m) != x.Cmp(y) {
		t.Fatalf("Cmp(%s, %s) = %d", n, m, n.Cmp(m))
	}
}

func TestRoundingAndPrintingAgreeWithRationals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, n := range rapid.SliceOfN(anyNumber, 20, 20).Draw(t, "numbers") {
			x, places := rational(n), rapid.IntRange(0, 22).Draw(t, "places")
			hundred := big.NewRat(100, 1)
			for name, pair := range map[string][2]*big.Rat{
				"Round":     {rational(n.Round(places)), rounded(x, places)},
				"Round(-2)": {rational(n.Round(-2)), new(big.Rat).Mul(rounded(new(big.Rat).Quo(x, hundred), 0), hundred)},
				"Floor":     {rational(n.Floor()), floored(x)},
				"Ceil":      {rational(n.Ceil().Neg()), floored(new(big.Rat).Neg(x))},
			} {
				if pair[0].Cmp(pair[1]) != 0 {
					t.Fatalf("%s of %s = %s, want %s", name, n, pair[0], pair[1])
				}
			}
			if got, want := string(n.AppendFixed(nil, places)), rounded(x, places).FloatString(places); got != want {
				t.Fatalf("AppendFixed = %s, want %s", got, want)
			}
			shortest, _ := x.FloatPrec()
			if want := x.FloatString(shortest); n.String() != want {
				t.Fatalf("String = %s, want %s", n, want)
			}
			if whole, ok := n.Int(); ok && x.Cmp(big.NewRat(whole, 1)) != 0 || !ok && x.IsInt() && x.Num().BitLen() < 64 {
				t.Fatalf("Int of %s = %d, %t", n, whole, ok)
			}
		}
	})
}

func mustNumber(t *testing.T, text string) Number {
	n, _, err := ParseNumber(text, Point)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestPowers(t *testing.T) {
	for _, c := range [][3]string{
		{"2", "100", "1267650600228229401496703205376"}, {"-1.5", "3.0", "-3.375"}, {"0", "0", "1"}, {"0", "-1", ""},
		{"2", "-2", "0.25"}, {"-3", "-1", "-0.333333333333"}, {"2", "0.5", "1.414213562373"}, {"0", "0.5", "0"}, {"0", "1.5", "0"},
		{"1e60", "0.5", "1" + strings.Repeat("0", 30)}, {"10", "-999999999", "0"}, {"-1", "999999999999", "-1"},
		{"1.0005", "365.5", "1.200459413035"}, {"1e40", "1.25", "1" + strings.Repeat("0", 50)}, {"", "2", ""},
	} {
		if got, err := mustNumber(t, c[0]).Pow(mustNumber(t, c[1])); got.String() != c[2] || err != nil {
			t.Errorf("%s ** %s = %s, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
	if got, err := NewNumber(-8, 0).Pow(NewNumber(5, 1)); err == nil {
		t.Errorf("-8 ** 0.5 = %s", got)
	}
}

func TestResultsPastTheLimitAreErrors(t *testing.T) {
	nines := strings.Repeat("9", MaxDigits)
	for _, c := range []struct {
		a, b      string
		operation func(Number, Number) (Number, error)
	}{
		{nines, "1", Number.Add}, {"2e999", "0.1", Number.Sub}, {"1e500", "1e500", Number.Mul},
		{"1e-500", "1e-500", Number.Mul}, {nines, "0.1", Number.Div}, {nines, "0.1", Number.FloorDiv},
		{"9", "999999999999", Number.Pow}, {"0.1", "999999999999", Number.Pow}, {"9", "1e30", Number.Pow},
		{"9", "99999999.5", Number.Pow}, {"0.1", "-99999999", Number.Pow},
	} {
		if got, err := c.operation(mustNumber(t, c.a), mustNumber(t, c.b)); !errors.Is(err, ErrTooManyDigits) {
			t.Errorf("%.20s with %s = %.20s, %v", c.a, c.b, got, err)
		}
	}
}

func TestEmptyAndZeroGiveEmpty(t *testing.T) {
	one, zero := NewNumber(1, 0), NewNumber(0, 2)
	divisions := []func(Number, Number) (Number, error){Number.Div, Number.FloorDiv, Number.Mod}
	for i, operation := range append(divisions, Number.Add, Number.Sub, Number.Mul, Number.Pow) {
		pairs := [][2]Number{{one, {}}, {{}, one}}
		if i < len(divisions) {
			pairs = append(pairs, [2]Number{one, zero})
		}
		for _, pair := range pairs {
			if got, err := operation(pair[0], pair[1]); !got.IsEmpty() || err != nil {
				t.Errorf("operation %d on %q = %s, %v", i, pair, got, err)
			}
		}
	}
}
