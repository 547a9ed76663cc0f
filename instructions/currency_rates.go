package instructions

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// rateTable is the exchange rates that currency converts at.
type rateTable struct {
	stream     string
	currencies map[string]*currencyRates
	maxDays    int64 // how old a rate may be
}

// currencyRates is what one unit of the base currency buys of another, from each of some days on.
type currencyRates struct {
	code   string
	days   []int64 // rising
	rates  []scalar.Number
	isBase bool // its rate is 1 on any day
}

var one = scalar.NewNumber(1, 0)

type exchange struct {
	from, to *currencyRates
	date     scalar.Date
}

type listedRate struct {
	code  string
	date  scalar.Date
	rate  scalar.Number
	place engine.Place
}

func currencyCode(text string) string { return strings.ToUpper(strings.TrimSpace(text)) }

// readRates reads a stream of the columns Date, Currency and Rate. Where extracts overlap, the newest wins.
func readRates(run *engine.Run, rows engine.Rows, stream, base string) (*rateTable, error) {
	var listed []listedRate
	err := rows.Each(run, engine.InOrder(func(b *engine.Batch) (err error) {
		listed, err = appendRates(listed, b, rows.Header, base)
		return err
	}))
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(listed, func(a, b listedRate) int {
		return cmp.Or(strings.Compare(a.code, b.code), a.date.Cmp(b.date, nil))
	})
	t := &rateTable{stream: stream, currencies: map[string]*currencyRates{}}
	var last listedRate
	for _, next := range listed {
		if next.code != last.code {
			t.currencies[next.code] = &currencyRates{code: next.code}
		} else if next.date == last.date {
			if next.place.Source == last.place.Source && next.rate.Cmp(last.rate) != 0 {
				return nil, &engine.DataError{Place: next.place, Err: fmt.Errorf(
					"%s has two rates on %s, %s and %s; keep one", phrase.Quote(next.code), next.date, last.rate, next.rate)}
			}
			continue
		}
		known := t.currencies[next.code]
		// A currency that is listed only at 1 is the base, and one row is enough for it.
		known.isBase = (known.isBase || known.days == nil) && next.rate.Cmp(one) == 0
		known.days, known.rates = append(known.days, next.date.Days()), append(known.rates, next.rate)
		last = next
	}
	if base != "" {
		t.currencies[base] = &currencyRates{code: base, isBase: true}
	}
	return t, nil
}

func appendRates(listed []listedRate, b *engine.Batch, h engine.Header, base string) ([]listedRate, error) {
	dates, err := b.Dates(0, h[0].Name)
	if err != nil {
		return nil, err
	}
	rates, err := b.Numbers(2, h[2].Name)
	if err != nil {
		return nil, err
	}
	for row, text := range b.Texts(1) {
		switch code, rate := strings.Clone(currencyCode(text)), rates[row]; {
		case rate.IsEmpty(): // A holiday: the rate before it holds.
		case rate.Sign() <= 0 || code == "" || dates[row].IsEmpty():
			return nil, b.RowError(row, errors.New("a rate needs a date, a currency and a value above 0; correct the row"))
		case code == base && rate.Cmp(one) != 0:
			return nil, b.RowError(row, fmt.Errorf("%s has the rate %s, so it is not the base; correct base", code, rate))
		default:
			listed = append(listed, listedRate{code, dates[row].Day(), rate, b.Place(row)})
		}
	}
	return listed, nil
}

// find returns the rates of a currency, which may be none. Those of the previous row often save the look-up.
func (t *rateTable) find(text string, previous *currencyRates) *currencyRates {
	if previous != nil && previous.code == text {
		return previous
	}
	if known := t.currencies[text]; known != nil {
		return known
	}
	code := currencyCode(text)
	if known := t.currencies[code]; known != nil {
		return known
	}
	return &currencyRates{code: code}
}

func (t *rateTable) convert(amount scalar.Number, e *exchange) (scalar.Number, error) {
	switch {
	case amount.IsEmpty():
		return amount, nil
	case e.from.code == "" || e.to.code == "":
		return amount, fmt.Errorf(`%s has no currency; fill that cell, or give a default as in {Currency} ?? "EUR"`, amount)
	case e.from.code == e.to.code:
		return amount, nil
	case e.date.IsEmpty():
		return amount, fmt.Errorf("%s has no date to find a rate for; fill that cell, or drop the row", amount)
	}
	from, err := t.rate(e.from, e.date)
	if err != nil {
		return amount, err
	}
	to, err := t.rate(e.to, e.date)
	if err != nil {
		return amount, err
	}
	product, err := amount.Mul(to)
	if err != nil {
		return amount, err
	}
	return product.Div(from)
}

func (t *rateTable) rate(of *currencyRates, date scalar.Date) (scalar.Number, error) {
	if of.isBase {
		return one, nil
	}
	if later, _ := slices.BinarySearch(of.days, date.Days()+1); later > 0 {
		if age := date.Days() - of.days[later-1]; age > t.maxDays {
			return scalar.Number{}, fmt.Errorf("the latest rate for %s in %s is of %s, %d days before %s; "+
				`add newer rates, set all = true if they are in other extracts, or allow it with max_age = "%dh"`,
				phrase.Quote(of.code), phrase.Quote(t.stream), scalar.DayOf(date.Day().Time(time.UTC).AddDate(0, 0, -int(age))),
				age, date.Day(), 24*age)
		}
		return of.rates[later-1], nil
	}
	advice := "add an earlier one"
	if len(of.days) == 0 {
		advice = fmt.Sprintf("add one, or set base = %s if the rates are per unit of it", phrase.Quote(of.code))
	}
	return scalar.Number{}, fmt.Errorf("%s has no rate for %s on or before %s; %s",
		phrase.Quote(t.stream), phrase.Quote(of.code), date.Day(), advice)
}
