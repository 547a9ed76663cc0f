package format_test

import (
	"encoding/json"
	"os"
	"regexp"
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
		"label and blanks":    "Total: Account,--,99,9.99",
		"label and a sum":     "on,Total,15,9.99",
		"last colon":          "GRAND TOTAL:,,,",
		"French":              "Total\u00a0: compte,,1,1",
		"Dutch":               "Eindtotaal,,1,1",
		"two sums":            "on,,15,3.75",
		"rounded sum":         "on,,15,3.76",
		"label outside":       ",,1,1,Grand total",
		"run":                 "Total: A,,1,1\n\n,,15,3.75\n,Gesamt: Konto,7,7",
		"two with all text":   "on,Search total,15,3.75\non,Overall total,15,3.75",
		"count of results":    "on,Total of 2 results,15,3.75",
		"dashes":              "Total - Search, --,15,3.75\nTotal - all, --,15,3.75",
		"Russian":             "Итого (аккаунт),,99,9.99",
		"Chinese":             "总计：帐号,,99,9.99",
		"off by a thousandth": "on,Total,15,3.753",
		"hundreds":            strings.Repeat("Total: Account,--,99,9.99\n", 500) + "Total,,,",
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
		"zeros are no sums":          "on,A,0,1\non,B,0,2\non,,0,1\n",
		"one sum over one row":       "on,A,10,1.25\non,,10,7.00\n",
		"2 is 1 and 1 by chance":     "on,A,1,1.25\non,B,1,2.50\non,,2,0.75\non,,1,1\n",
		"name with a dash":           body + "on,Total - Brand,3,3\n",
		"name beyond a subtotal":     body + "Total,,15,3.75\non,Sales total,3,1.00\n",
		"label beside a name":        "on,A,10,1.25\nnew,B,5,2.50\noff,Total,15,1.00\n",
		"name without numbers":       body + "Spring Sale 2026,,,\n",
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
		{name: "one sum", in: data + ",15\n", err: `set skip_last = 1 to leave it out or skip_last = 0 to keep it, or totals = "drop" or "keep"`},
		{name: "drop", in: data + ",15\n", settings: format.Settings{Totals: "drop"}, want: data, skipped: "1 total row (line 4)"},
		{name: "keep", in: data + "Total,15\nNote\n", settings: format.Settings{Totals: "keep"}, want: data + "Total,15\n"},
		{name: "nothing but totals", in: header + "Total: Account,--,0,0\n", err: "totals ="},
		{name: "both ends", in: header + ",,15,3.75\n" + body + ",,15,3.75\n", want: header + body},
		{name: "no text column", in: "Day,a,b\n,3,7\n20260105,1,3\n20260106,2,4\n", err: "skip_first = 1 to leave"},
		{name: "labels beyond a sum", in: "n,Unit,a\nx,USD,1\ny,USD,2\nTotal: Shown,USD,3\nTotal: Account,USD,12\n",
			want: "n,Unit,a\nx,USD,1\ny,USD,2\n"},
		{name: "bounds are no text", in: "n,Kind,Share,Lost\nx,k,< 10%,> 90%\nTotal: Account,--,12%,> 90%\n",
			want: "n,Kind,Share,Lost\nx,k,< 10%,> 90%\n"},
		{name: "blank ID", in: "Month,ID,a,b\nMay,,301,704\nMay,120200000000000001,1,700\nMay,120200000000000002,300,4\n",
			want: "Month,ID,a,b\nMay,120200000000000001,1,700\nMay,120200000000000002,300,4\n"},
		{name: "ragged row that ends like a label", in: data + "Paste,3,Sales total\n", err: "in.csv:4: the row has 3 cells"},
		{name: "keep a label outside", in: "Name,Cost\r\n,15,Grand total\r\nA,10\r\nB,5\r\n",
			settings: format.Settings{Totals: "keep"}, want: "Name,Cost\n,15\nA,10\nB,5\n"},
		{name: "larger than all others", in: header + body + "on,,16,4\n", err: "in.csv:4: cannot tell"},
		{name: "larger, and first", in: header + "on,,16,4\n" + body, err: "in.csv:2: cannot tell"},
		{name: "nothing but zeros", in: header + "on,A,0,0\non,B,0,0\non,,0,0\n", err: "in.csv:4: cannot tell"},
		{name: "one long sum", in: "Page,Views\n/a,2579\n/b,197\n,2776\n", want: "Page,Views\n/a,2579\n/b,197\n"},
		{name: "two of the same", in: "Buyer,Items,Paid\nA,1,9.99\nB,1,9.99\n,2,19.98\n", err: "in.csv:4: cannot tell"},
		{name: "within the rounding of a balance", in: "Account,Amount\n" + strings.Repeat("A,5.25\nB,-5.25\n", 1000) + ",7.31\n", err: "cannot tell"},
		{name: "a label over several", in: data + "C,7\nTotal,99\n", want: data + "C,7\n"},
		{name: "the largest may be named so", in: data + "C,7\nD,1\nPaste Total,99\n", err: "in.csv:6: cannot tell"},
		{name: "a name like a label, and a small sum", in: header + body + "on,Paste Total,15,9.99\n", err: "in.csv:4: cannot tell"},
		{name: "a label that data has too", in: "Name,Kind,Budget\nA,Total,10\nB,Daily,30\n,Total,5\n", err: "in.csv:4: cannot tell"},
		{name: "words for a date, and no sum", in: "Day,a\n2026-01-05,4\n2026-01-06,5\n2026-01-07,5\nUnknown,90\n", err: "in.csv:5: cannot tell"},
		{name: "label and nothing else", in: header + body + "on,Total,3,1.00\n", err: "in.csv:4: cannot tell"},
		{name: "words for a date", in: "Day,a\n2026-01-05,4\n2026-01-06,5\nAlles,9\n", want: "Day,a\n2026-01-05,4\n2026-01-06,5\n"},
		{name: "an average under it", in: data + "Total,15\nAverage,7.5\n", err: "skip_last = 2 to leave"},
		{name: "a name and a small sum", in: "Station,Stops,Cost\nA,1,150\nB,1,320\nTotal,2,81\n", err: "in.csv:4: cannot tell"},
		{name: "an ID that is a sum", in: "Id,Name,a,b\n1,x,100,20\n2,y,200,30\n3,,300,50\n", want: "Id,Name,a,b\n1,x,100,20\n2,y,200,30\n3,,300,50\n"},
		{name: "a word among numbers", in: header + "on,C,#REF!,1\n" + body + "Total,,99,9\n", want: header + "on,C,#REF!,1\n" + body},
		{name: "subtotals", in: "Area,Name,a\nN,x,1\nN,y,2\nN total,,3\nS,x,4\nS,y,5\nS total,,9\nTotal,,12\n", err: "cannot tell"},
		{name: "total under an index", in: ",Name,a,b\n0,x,100,20\n1,y,200,30\n2,,300,50\n", want: "column_1,Name,a,b\n0,x,100,20\n1,y,200,30\n"},
		{name: "blanks that data has too", in: "n,Match,Note,a\nx,Exact,new,1\ny,Exact,,2\npaste total,Exact,,9\n",
			err: "in.csv:4: cannot tell"},
		{name: "grouped digits", in: "n;a;b\nx;1.200;1,5\ny;900;2\n;2.100;3,5\n", want: "n,a,b\nx,1.200,\"1,5\"\ny,900,2\n"},
		{name: "sums cover every row", in: header + ",,30000,7500\n" + many[len(header):], want: many},
		{name: "a late blank clears it", in: header + ",,30000,7500\n" + many[len(header):] + ",,0,0\non,Z,0,0\n",
			want: header + ",,30000,7500\n" + many[len(header):] + ",,0,0\non,Z,0,0\n"},
	})
}

func TestSkipSettings(t *testing.T) {
	const total = "Total,,15,3.75\n"
	checkAll(t, "in.csv", []example{
		{name: "zero keeps", in: header + total + body + total, settings: format.Settings{SkipFirst: "0", SkipLast: "0"},
			want: header + total + body + total},
		{name: "any rows", in: header + "a,b\n\n" + body + body + "\nx\n\n", settings: format.Settings{SkipFirst: "2", SkipLast: "2"},
			want: header + "on,B,5,2.50\non,A,10,1.25\n", skipped: "4 rows by skip_first or skip_last (lines 2, 4, 7, 9); 3 blank lines (lines 3, 8, 10)"},
		{name: "the other end is still judged", in: header + ",,15,3.75\n" + body + ",,1,1\n", settings: format.Settings{SkipLast: "1"},
			want: header + body},
		{name: "more than there are", in: header + body, settings: format.Settings{SkipFirst: "1", SkipLast: "5"}, want: header},
		{name: "no header", in: "Title\n2026-01-05,1.5,\n2026-01-06,2,\n", settings: format.Settings{HeaderRow: format.NoHeader, SkipFirst: "1"},
			want: "column_1,column_2,column_3\n2026-01-05,1.5,\n2026-01-06,2,\n"},
	})
}

func TestHeadersAndNotes(t *testing.T) {
	same := func(name, in string) example { return example{name: name, in: in, want: in} }
	checkAll(t, "in.csv", []example{
		{name: "units", in: header + ",,count,EUR\n" + body, want: header + body, skipped: "1 further header line (line 2)"},
		{name: "a name over words", in: "Plan,Seats,Price\nLarge,Custom,Ask\nSmall,1,5\nMid,2,9\n", err: "skip_first = 1"},
		{name: "one unit", in: header + ",,-,$\n" + body, want: header + body},
		{name: "an ID as a name", in: "1001,x,10\n1002,y,5\n", err: `header_row = "none"`},
		same("dates as names", "Name,2026-01-05,2026-01-06\nx,1.5,2\n"),
		{name: "decimals as names", in: "x,1.5\ny,2\n", err: `header_row = "none"`},
		{name: "row count", in: header + body + "Rows: 2\n", want: header + body},
		{name: "another count", in: header + body + "Showing top 500 results,,,\n", err: "data or a note"},
		{name: "count in any language", in: header + body + "Näytetään 2 ensimmäistä tulosta,,,\n", err: "data or a note"},
		{name: "copyright", in: header + body + "© Example,,,\n", want: header + body},
		{name: "one row with more cells", in: "a,b\nx,1,\ny,2,\nz,z,3\nw,4,\n", err: "a value in cell 3"},
		{name: "title over words", in: "Contacts\nName,City\nJo,Graz\nAl,Linz\n", want: "Name,City\nJo,Graz\nAl,Linz\n"},
		{name: "commas in names", in: "Name\nSmith, Jo\nLee, Al\n", want: "Name\n\"Smith, Jo\"\n\"Lee, Al\"\n"},
	})
}

func TestSettingsAreStored(t *testing.T) {
	for stored, want := range map[string]format.Settings{
		`{"header_row":3}`: {HeaderRow: 3},
		`{"header_row":"none","skip_first":"0","skip_last":"2"}`: {HeaderRow: format.NoHeader, SkipFirst: "0", SkipLast: "2"},
	} {
		var got format.Settings
		must(t, json.Unmarshal([]byte(stored), &got))
		if again, _ := json.Marshal(got); got != want || string(again) != stored {
			t.Errorf("%s reads as %+v, and is written as %s", stored, got, again)
		}
	}
}

func TestTheManualsLastRows(t *testing.T) {
	const table = "Campaign,Coupon,Clicks,Cost\nBrand,SPRING,100,20.50\nVideo,WELCOME,200,30.00\n"
	manual, err := os.ReadFile("../../docs/files.md")
	must(t, err)
	rows := regexp.MustCompile("(?m)^\\| `(.*)` \\| (Data|A total|A note|Unclear) \\|").FindAllStringSubmatch(string(manual), -1)
	if len(rows) == 0 || !strings.Contains(string(manual), table) {
		t.Fatal("the manual no longer has the example")
	}
	for _, row := range rows {
		e := map[string]example{
			"Data":    {want: table + row[1] + "\n"},
			"A total": {want: table, skipped: "1 total row (line 4)"},
			"A note":  {want: table, skipped: "1 footer line (line 4)"},
			"Unclear": {err: "cannot tell"},
		}[row[2]]
		e.in = table + row[1] + "\n"
		e.check(t, "in.csv")
	}
}
