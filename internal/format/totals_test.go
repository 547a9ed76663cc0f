package format_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/format"
)

const (
	header = "Status,Name,Clicks,Cost\n"
	body   = "on,A,10,1.25\non,B,5,2.50\n"
)

func TestTotalsAreDropped(t *testing.T) {
	for name, total := range map[string]string{
		"label and blanks":  "Total: Account,--,99,9.99",
		"label and a sum":   "on,Search total,15,9.99",
		"last colon":        "GRAND TOTAL:,,,",
		"French":            "Total\u00a0: compte,,1,1",
		"Dutch":             "Eindtotaal,,1,1",
		"two sums":          "on,,15,3.75",
		"rounded sum":       "on,,15,3.76",
		"label outside":     ",,1,1,Grand total",
		"run":               "Total: A,,1,1\n\n,,15,3.75\n,Gesamt: Konto,7,7",
		"two with all text": "on,Search total,15,3.75\non,Overall total,15,3.75",
		"count of results":  "on,Total of 2 results,15,3.75",
		"dashes":            "Total - Search, --,7,1.00\nTotal - all, --,9,2.00",
		"hundreds":          strings.Repeat("Total: Account,--,99,9.99\n", 500) + "Total,,,",
	} {
		t.Run(name, func(t *testing.T) {
			example{in: header + body + total + "\n", want: header + body}.check(t, "last.csv")
			example{in: header + total + "\n" + body, want: header + body}.check(t, "first.csv")
		})
	}
}

func TestRealRowsStay(t *testing.T) {
	for name, rows := range map[string]string{
		"name starts with total":     body + "on,Total Fitness,15,3.75\n",
		"label without other signs":  body + "on,Sales total,3,1.00\n",
		"every name is a label":      "on,Sales total,3,1.00\non,Cost total,4,2.00\n",
		"only row ends like a label": "Campaign Total,A,--,1.00\n",
		"sums without a blank":       body + "on,C,15,3.75\n",
		"blank without a sum":        body + "on,,3,1.00\n",
		"another row is blank too":   "on,A,10,1.25\non,,5,2.50\non,,15,3.75\n",
		"blank at both ends":         "on,,5,5\non,B,1,1\non,,1,1\n",
		"blank number":               "on,A,10,\non,B,5,2.50\non,C,,2.50\n",
		"zeros are no sums":          "on,A,0,0\non,B,0,0\non,,0,0\n",
		"one sum over one row":       "on,A,10,1.25\non,,10,7.00\n",
		"whole numbers are exact":    "on,A,10,1\non,B,5,2\non,,16,4\n",
		"name with a dash":           "on,A,1,1\n,B,1,1\non,C,1,1\n,Total - Brand,3,3\n",
		"name beyond a subtotal":     body + "Total,,15,3.75\non,Sales total,3,1.00\n",
		"plain label as a name":      body + "on,Total,3,1.00\n",
		"in the middle":              body + "Total,,15,3.75\n" + body,
	} {
		t.Run(name, func(t *testing.T) { example{in: header + rows, want: header + rows}.check(t, "in.csv") })
	}
}

func TestTotalsInDoubt(t *testing.T) {
	const data = "Name,Cost\nA,10\nB,5\n"
	many := header + strings.Repeat(body, 2000)
	checkAll(t, "in.csv", []example{
		{name: "label alone", in: data + "Total,99\n", err: `in.csv:4: cannot tell whether the row "Total,99"`},
		{name: "one sum", in: data + ",15\n", err: `totals = "keep" or "drop"`},
		{name: "drop", in: data + ",15\n", settings: format.Settings{Totals: "drop"}, want: data, skipped: "1 total row (line 4)"},
		{name: "keep", in: data + "Total,15\nNote\n", settings: format.Settings{Totals: "keep"}, want: data + "Total,15\n"},
		{name: "nothing but totals", in: header + "Total: Account,--,0,0\n", err: "totals ="},
		{name: "both ends", in: header + ",,15,3.75\n" + body + ",,15,3.75\n", want: header + body},
		{name: "no text column", in: "Day,a,b\n,3,7\n20260105,1,3\n20260106,2,4\n", want: "Day,a,b\n20260105,1,3\n20260106,2,4\n"},
		{name: "labels beyond a sum", in: "n,Unit,a\nx,USD,1\ny,USD,2\nTotal: Shown,USD,3\nTotal: Account,USD,12\n",
			want: "n,Unit,a\nx,USD,1\ny,USD,2\n"},
		{name: "bounds are no text", in: "n,Kind,Share,Lost\nx,k,< 10%,> 90%\nTotal: Account,--,12%,> 90%\n",
			want: "n,Kind,Share,Lost\nx,k,< 10%,> 90%\n"},
		{name: "blank ID", in: "Month,ID,a,b\nMay,,3,7\nMay,120200000000000001,1,3\nMay,120200000000000002,2,4\n",
			want: "Month,ID,a,b\nMay,120200000000000001,1,3\nMay,120200000000000002,2,4\n"},
		{name: "ragged row that ends like a label", in: data + "Paste,3,Sales total\n", err: "in.csv:4: the row has 3 cells"},
		{name: "keep a label outside", in: "Name,Cost\r\n,15,Grand total\r\nA,10\r\nB,5\r\n",
			settings: format.Settings{Totals: "keep"}, want: "Name,Cost\n,15\nA,10\nB,5\n"},
		{name: "one sum by chance", in: "n,Type,a,b,c,d,e\nx,Daily,10,1,1,1,1\ny,Daily,20,1,1,1,1\nz,Campaign Total,30,9,9,9,9\n",
			err: "in.csv:4: cannot tell"},
		{name: "blanks that data has too", in: "n,Match,Note,a\nx,Exact,new,1\ny,Exact,,2\npaste total,Exact,,9\n",
			err: "in.csv:4: cannot tell"},
		{name: "grouped digits", in: "n;a;b\nx;1.200;1,5\ny;900;2\n;2.100;3,5\n", want: "n,a,b\nx,1.200,\"1,5\"\ny,900,2\n"},
		{name: "sums cover every row", in: header + ",,30000,7500\n" + many[len(header):], want: many},
		{name: "a late blank clears it", in: header + ",,30000,7500\n" + many[len(header):] + ",,0,0\non,Z,0,0\n",
			want: header + ",,30000,7500\n" + many[len(header):] + ",,0,0\non,Z,0,0\n"},
	})
}
