package format_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// firstValue reads the first cell of the column "v" as a number or a date, from a pipe and in small batches.
func firstValue(name, content string, settings format.Settings, asDate bool) (value string, err error) {
	file, err := format.OpenReader(name, pipe{strings.NewReader(content)}, settings)
	if err != nil {
		return "", err
	}
	defer file.Close()
	run := engine.NewRun(context.Background(), engine.Limits{BatchBytes: max(len(content)/40, 16)})
	defer run.Close()
	column := file.Stream().Header.Exact("v")
	err = file.Stream().Each(run, engine.InOrder(func(b *engine.Batch) error {
		if asDate {
			d, err := b.Columns[column].Date(0, b.Texts(column)[0])
			value = d.String()
			return errors.Join(err, engine.ErrEnough)
		}
		n, err := b.Columns[column].Number(0, b.Texts(column)[0])
		value = n.String()
		return errors.Join(err, engine.ErrEnough)
	}))
	if err.Error() == engine.ErrEnough.Error() {
		return value, nil
	}
	return "", err
}

func checkValues(t *testing.T, asDate bool, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			got, err := firstValue("in.csv", e.in, e.settings, asDate)
			if got != e.want || (err == nil) != (e.err == "") || err != nil && !strings.Contains(err.Error(), e.err) {
				t.Fatalf("got %q and error %v, want %q and error %q", got, err, e.want, e.err)
			}
		})
	}
}

func TestDecimalMark(t *testing.T) {
	// More than a pipe's spool keeps in memory.
	filler := strings.Repeat("7;"+strings.Repeat("x", 200)+"\n", 25_000)
	checkValues(t, false, []example{
		{name: "point by default", in: "v,w\n2.206,x\n", want: "2.206"},
		{name: "setting", in: "v,w\n2.206,1.5\n", settings: format.Settings{Decimal: ","}, want: "2206"},
		{name: "column before file", in: "v;w\n2.206;1,5\n1.5;2,5\n", want: "2.206"},
		{name: "file", in: "v;w\n2.206;1,5\n", want: "2206"},
		{name: "last row", in: "v;w\n2.206;x\n" + filler + "0,5;x\n", want: "2206"},
		{name: "total row", in: "n;m;v;w\na;b;2.206;1\nGesamt;;2.206;1,00\n", want: "2206"},
		{name: "names are no evidence", in: "v;w;n\n2.206;1,5;1.5\n1;1;Brand\n1;1;Video\n", want: "2206"},
		{name: "semicolons", in: "v;w\n2.206;x\n", err: "set decimal"},
		{name: "column conflict", in: "v;w\n2.206;x\n1.5;x\n1,5;x\n", err: `point ("1.5" on line 3) and a decimal comma ("1,5" on line 4)`},
		{name: "no program's decimals", in: "v,w\n2.206,x\n15,x\n1.310,x\n", err: "set decimal"},
		{name: "shortest decimals", in: "v,w\n2.206,x\n15,x\n1.311,x\n", want: "2.206"},
		{name: "fixed decimals", in: "v,w\n2.206,x\n1.310,x\n", want: "2.206"},
		{name: "identifiers are no evidence", in: "v;w;n\n2.206;1,5;001.500\n", want: "2206"},
		{name: "nor are long ones", in: "v;w;n\n2.206;1,5;1703400164.1942137210\n", want: "2206"},
		{name: "file conflict", in: "v;w;u\n2.206;1.5;1,5\n", err: "the file has both"},
	})
}

func TestBareJSONNumberBesideTextKeepsItsPoint(t *testing.T) {
	if got, err := firstValue("in.jsonl", `{"v":1.234} {"v":"1,5"}`, format.Settings{}, false); got != "1.234" {
		t.Fatalf("got %q and error %v", got, err)
	}
}

func TestDateOrder(t *testing.T) {
	checkValues(t, true, []example{
		{name: "day first", in: "v,w\n01/05/2026,x\n25/01/2026,x\n", want: "2026-05-01"},
		{name: "month first", in: "v,w\n01/05/2026,x\n1/25/2026 10:00,x\n", want: "2026-01-05"},
		{name: "setting", in: "v,w\n01/05/2026,x\n", settings: format.Settings{DateOrder: "dmy"}, want: "2026-05-01"},
		{name: "other column", in: "v,w\n01/05/2026,25/01/2026\n", want: "2026-05-01"},
		{name: "other columns disagree", in: "v,w,u\n01/05/2026,25/01/2026,1/25/2026\n", err: "disagree"},
		{name: "no evidence", in: "v,w\n01/05/2026,x\n", err: "set date_order"},
		{name: "both", in: "v,w\n25/01/2026,x\n01/25/2026,x\n", err: `"25/01/2026" on line 2 and "01/25/2026" on line 3`},
	})
}

func TestStoredNumbersHaveNoDoubt(t *testing.T) {
	s := engine.FromRows("rows", engine.Header{{Name: "v", Type: engine.NumberType}, {Name: "w"}}, [][]string{{"2.206", "1,5"}})
	for _, name := range []string{"in.jsonl", "in.parquet", "in.xlsx"} {
		if got, err := firstValue(name, write(t, name, s, engine.Limits{}), format.Settings{}, false); got != "2.206" {
			t.Errorf("%s: got %q and error %v", name, got, err)
		}
	}
}

func TestNeedsOf(t *testing.T) {
	number, date := format.Needs{Decimal: true, Spelling: true}, format.Needs{Order: true}
	for cell, want := range map[string]format.Needs{
		"1.234": number, "-1,234 €": number, `about "2,206"`: number, "1/5/2026": date, "from 25-01-2026": date,
		"1.23": {}, "1.2345": {}, "2026-01-05": {}, "05.01.2026": {Dotted: true},
		"1,5": {Spelling: true, Fraction: true}, "1\u202f234": {Spelling: true}, "a, 123": {}, "123": {},
	} {
		b := engine.RowsBatch(new(engine.Arena), 3, [][]string{{"1", "234", "x,y"}, {"7", cell, "234"}})
		got := format.NeedsOf(b, b.CSV())
		if want == (format.Needs{}) && got != nil || want != (format.Needs{}) && !slices.Equal(got, []format.Needs{{}, want, {}}) {
			t.Errorf("%q: got %v, want %v in the middle column", cell, got, want)
		}
	}
}
