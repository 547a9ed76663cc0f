package format_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// export is a kind of table as platforms and people make it. Each letter of columns says what a total has there:
// L its label, n a blank for a name, c the constant that all rows have, s a sum, and r a ratio.
type export struct {
	name, header, columns string
	// named says that every row names something of its own.
	named bool
	row   func(d dice, i int) []string
}

type dice struct{ *rand.Rand }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }
func (d dice) upTo(n int) string             { return strconv.Itoa(d.IntN(n + 1)) }
func (d dice) money(n int) string            { return cents(d.IntN(100 * n)) }

func cents(n int) string { return fmt.Sprintf("%d.%02d", n/100, n%100) }
func day(i int) string   { return fmt.Sprintf("2026-03-%02d", i+1) }

var names = strings.Split("Brand|Video|Total Fitness|Generic|Sale 2|Summer|Totally New|Shoes|Total Wine|Bags|Retargeting|Caps", "|")

var exports = []export{
	{"orders", "Order,Coupon,Created,Quantity,Subtotal,Total", "Lnnsss", true, func(d dice, i int) []string {
		quantity := 1 + d.IntN(2)
		price := cents(quantity * 1600 * (1 + d.IntN(2)))
		return []string{fmt.Sprint("#", 2101+i), d.pick("", "SPRING", "WELCOME"), day(0) + fmt.Sprintf(" 09:%02d:00", i), fmt.Sprint(quantity), price, price}
	}},
	{"numbered orders", "Day,Order ID,Note,Quantity,Revenue", "cLnss", true, func(d dice, i int) []string {
		quantity := 1 + d.IntN(3)
		return []string{day(0), fmt.Sprint(1001 + i), d.pick("", "gift", "rush"), fmt.Sprint(quantity), cents(999 * quantity)}
	}},
	{"line items", "Order,Status,Shipping,Quantity,Item,Price", "Lnssns", true, func(d dice, i int) []string {
		row := []string{fmt.Sprint("#", 2201+i/3), "paid", "4.50", d.pick("1", "1", "2"), names[i], d.pick("10.00", "20.00")}
		if i%3 > 0 {
			row[1], row[2] = "", ""
		}
		return row
	}},
	{"budgets", "Campaign,Budget type,Note,Budget", "Lnns", true, func(d dice, i int) []string {
		return []string{names[i], d.pick("Daily", "Daily", "Total", "Campaign total"), d.pick("", "new"), d.pick("10", "20", "30", "50")}
	}},
	{"commissions", "Partner,Voucher,Sales,Commission", "Lnss", true, func(d dice, i int) []string {
		sales := d.IntN(4)
		return []string{names[i], d.pick("", "A10", "B20"), fmt.Sprint(sales), cents(250 * sales)}
	}},
	{"campaigns", "Status,Campaign,Currency,Reasons,Clicks,CTR,Cost", "Lncnsrs", true, func(d dice, i int) []string {
		return []string{d.pick("Enabled", "Paused"), names[i], "EUR", d.pick("", "learning"), d.upTo(3000), d.money(9) + "%", d.money(900)}
	}},
	{"low volumes", "Starts,Ad,Impressions,Clicks,Spent", "cLsss", true, func(d dice, i int) []string {
		return []string{day(0), names[i], fmt.Sprint(1 + d.IntN(9)), d.pick("", "1", "2"), d.money(1)}
	}},
	{"days", "Day,Users,Orders,Duration", "Lssr", true, func(d dice, i int) []string {
		return []string{day(i), fmt.Sprint(1 + d.IntN(40)), d.pick("", "1", "2"), fmt.Sprintf("0:01:%02d", d.IntN(60))}
	}},
	{"products", "SKU,Product,Colour,Stock,Value", "Lnnss", true, func(d dice, i int) []string {
		product := d.pick("Paste Total", "Total", "Mug", "Total: Care", "Cap")
		return []string{fmt.Sprint("S-", 40+i), product, d.pick("", "red", "blue"), fmt.Sprint(1 + d.IntN(5)), d.money(50)}
	}},
	{"days by campaign", "Day,Campaign,Label,Clicks,Cost", "nLnss", false, func(d dice, i int) []string {
		return []string{day(i / 2), names[i%2], d.pick("", "test"), fmt.Sprint(1 + d.IntN(300)), d.money(80)}
	}},
	{"pages", "Page,Views,Bounce rate", "Lsr", true, func(d dice, i int) []string {
		return []string{"/" + names[i], fmt.Sprint(1 + d.IntN(5000>>i)), d.money(1)}
	}},
}

// total returns the rows' total, which may take in rows that are not shown.
func (e export) total(d dice, rows [][]string, label string, unshown bool) []string {
	total := make([]string, len(e.columns))
	for c, has := range e.columns {
		switch has {
		case 'L':
			total[c] = label
		case 'n':
			total[c] = d.pick("", " --")
		case 'c', 'r':
			total[c] = rows[0][c]
		case 's':
			sum, isMoney := 0, false
			for _, row := range rows {
				n, _ := strconv.Atoi(strings.Replace(row[c], ".", "", 1))
				sum, isMoney = sum+n, isMoney || strings.Contains(row[c], ".")
			}
			if unshown {
				sum += 3 + sum/2
			}
			if total[c] = strconv.Itoa(sum); isMoney {
				total[c] = cents(sum)
			}
		}
	}
	return total
}

func (e export) table(d dice) [][]string {
	rows := [][]string{strings.Split(e.header, ",")}
	for i := range 2 + d.IntN(11) {
		rows = append(rows, e.row(d, i))
	}
	return rows
}

// readEnds reads lines, and reports whether that stopped at an unclear row or gave other rows than these.
func readEnds(t *testing.T, lines, want [][]string) (stopped, wrong bool) {
	t.Helper()
	got := readWith("in.csv", strings.NewReader(result{rows: lines}.text()), format.Settings{}, engine.Limits{Workers: 1})
	if got.err != nil && !strings.Contains(got.err.Error(), "cannot tell") {
		t.Fatalf("%q: %v", lines, got.err)
	}
	return got.err != nil, got.err == nil && !slices.EqualFunc(got.rows, want, slices.Equal)
}

// No row is lost, no total is kept without a stop, and few tables stop that need not.
func TestTheEndsOfSmallTables(t *testing.T) {
	const (
		noTotal    = iota
		plainTotal // it is a sum, or has a plain label
		// A total of rows that are not shown is no sum. Without a plain label, the same line could be a large row that
		// has no name, or one like "Paste Total". The run has to stop, unless other cells tell.
		unshownWithWeakLabel
		unshownWithoutLabel
	)
	d := dice{rand.New(rand.NewPCG(1, 2))}
	var tables, stops [unshownWithoutLabel + 1]int
	for n := range 6600 {
		e := exports[n%len(exports)]
		rows := e.table(d)
		lines, kind := slices.Clone(rows), noTotal
		if d.IntN(2) == 0 {
			label := d.pick("", "", "Total", "Total: Account", "Grand Total", "Gesamt", "合計", "Итого", "Search total")
			at, unshown := len(rows), d.IntN(5) == 0
			if d.IntN(3) == 0 {
				at = 1
			}
			if kind = plainTotal; unshown {
				kind = max(kind, map[string]int{"": unshownWithoutLabel, "Search total": unshownWithWeakLabel}[label])
			}
			lines = slices.Insert(lines, at, e.total(d, rows[1:], label, unshown))
		}
		stopped, wrong := readEnds(t, lines, rows)
		if wrong {
			t.Fatalf("a row is lost, or a total kept, in\n%s", result{rows: lines}.text())
		}
		if e.named {
			if tables[kind]++; stopped {
				stops[kind]++
			}
		}
	}
	t.Logf("%v of %v tables stopped", stops, tables)
	if stops[noTotal] > 0 || 100*stops[plainTotal] >= tables[noTotal]+tables[plainTotal] {
		t.Errorf("%v of %v tables stopped", stops, tables)
	}
}

// A row of data without a name, or with one that ends like a label, is lost only if chance has made it a sum.
func TestRowsThatLookLikeTotals(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(3, 4))}
	const tables = 4400
	lost := 0
	for n := range tables {
		e := exports[n%len(exports)]
		rows, name := e.table(d), strings.Index(e.columns, "L")
		at := 1 + d.IntN(2)*(len(rows)-2)
		if rows[at][name] = ""; slices.Contains(names, rows[3-min(at, 2)][name]) {
			rows[at][name] = d.pick("", "Paste Total")
		}
		hasLabel := slices.Contains(rows[at], "Total") || slices.Contains(rows[at], "Total: Care") // with a blank, it is a total
		if _, wrong := readEnds(t, rows, rows); wrong && !hasLabel {
			hasSum := false
			for c, sum := range e.total(d, slices.Delete(slices.Clone(rows), at, at+1)[1:], "", false) {
				hasSum = hasSum || e.columns[c] == 's' && rows[at][c] == sum
			}
			if lost++; !hasSum {
				t.Fatalf("line %d is lost, though it is no sum, in\n%s", at+1, result{rows: rows}.text())
			}
		}
	}
	if t.Logf("%d of %d rows are lost", lost, tables); 500*lost > tables {
		t.Fail()
	}
}
