package format_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// stacked writes some files as one table, in a format.
func stacked(to string, settings format.Settings, limits engine.Limits, files ...string) (text string, respelled []string, err error) {
	var all []engine.Rows
	for _, content := range files {
		file, err := format.OpenReader("in.csv", strings.NewReader(content), settings)
		if err != nil {
			return "", nil, err
		}
		defer file.Close()
		all = append(all, file.Stream())
	}
	run := engine.NewRun(context.Background(), limits)
	defer run.Close()
	var out strings.Builder
	var writer format.Writer
	err = writer.Write(run, &out, to, engine.Stack(all...))
	return out.String(), writer.Respelled, err
}

func TestRespelling(t *testing.T) {
	many := func(line string) string { return strings.Repeat(line, 1500) }
	end := func(text string) string { return text[max(len(text)-200, 0):] }
	for _, c := range []struct {
		name      string
		files     []string
		settings  format.Settings
		want, err string
	}{
		{name: "only digits change", files: []string{"n;v\na;-1.661,67 €\nb;(kr. 1 200,00)\nc;1,5e3\nd; --\ne;< 10%\n"},
			want: "n,v\na,-1661.67 €\nb,(kr. 1200.00)\nc,1.5e3\nd, --\ne,< 10%\n"},
		{name: "spaces group", files: []string{"v;w\n1\u202f234;0,5\n"}, want: "v,w\n1234,0.5\n"},
		{name: "spaces alone", files: []string{"n;v\na;1 234\n"}, want: "n,v\na,1 234\n"},
		{name: "setting", files: []string{"n,v\na,2.206\n"}, settings: format.Settings{Decimal: ","}, want: "n,v\na,2206\n"},
		{name: "setting of a point", files: []string{"n;v\na;2.206\n"}, settings: format.Settings{Decimal: "."}, want: "n,v\na,2.206\n"},
		{name: "names", files: []string{"n;v\n2.206;1,5\nBrand;1\nVideo;2\n"}, want: "n,v\n2.206,1.5\nBrand,1\nVideo,2\n"},
		{name: "identifiers", files: []string{"id;v\n100.200;1,5\n007;1\n"}, want: "id,v\n100.200,1.5\n007,1\n"},
		{name: "telephones", files: []string{"t;v\n+34 612 345 678;1,5\n"}, want: "t,v\n+34 612 345 678,1.5\n"},
		{name: "lists", files: []string{"n;v\na;1,2\nb;1,2,3\nc;4\n"}, want: "n,v\na,\"1,2\"\nb,\"1,2,3\"\nc,4\n"},
		{name: "pairs beside points", files: []string{"v,w\n\"1,2\",0.5\n"}, want: "v,w\n\"1,2\",0.5\n"},
		{name: "point", files: []string{"v,w\n\"12,000\",1.250\n7,0.5\n"}, want: "v,w\n\"12,000\",1.250\n7,0.5\n"},
		{name: "long with a comma", files: []string{"v;w\n" + many("2.206;-1.000,50 €\n15;1,250 kr.\n0;1,5 € x\n") + "1 234;--\n1;1\n"},
			want: "v,w\n" + many("2206,-1000.50 €\n15,1.250 kr.\n0,\"1,5 € x\"\n") + "1234,--\n1,1\n"},
		{name: "long with a point", files: []string{"v,w\n" + many("\"2,206\",0.5\n")}, want: "v,w\n" + many("\"2,206\",0.5\n")},
		{name: "late evidence", files: []string{"v;w\n" + many("2.206;x\n") + "1,5;x\n"}, want: "v,w\n" + many("2206,x\n") + "1.5,x\n"},
		{name: "late comma", files: []string{"v;w\n" + many("2.206;0.5\n") + "1,5;0.5\n"}, err: `"1,5" is not written like`},
		{name: "late point", files: []string{"v;w\n" + many("2.206;0,5\n") + "1.5;0,5\n"}, err: `"1.5" is not written like`},
		{name: "late identifier", files: []string{"v;w\n" + many("2.206;0,5\n") + "007;0,5\n"}, err: `"007" is not written like`},
		{name: "both marks", files: []string{"n;v\na;2.206\nb;1.5\nc;1,5\n"}, err: "set decimal"},
		{name: "each file its own", files: []string{"n;v\na;2.206\nb;1,5\n", "n,v\nc,2.206\n"}, want: "n,v\na,2206\nb,1.5\nc,2.206\n"},
		{name: "orders agree", files: []string{"n,d\na,25/01/2026\n", "n,d\nb,01/02/2026\n"}, want: "n,d\na,25/01/2026\nb,01/02/2026\n"},
		{name: "orders differ", files: []string{"n,d\na,2026-01-01\n", "n,d\nb,03.01.2026\n", "n,d\nc,1/25/2026 10:00\nd,--\n"},
			want: "n,d\na,2026-01-01\nb,2026-01-03\nc,2026-01-25T10:00:00\nd,--\n"},
		{name: "orders in other columns", files: []string{"n,d\na,25/01/2026\n", "n,e\nb,01/25/2026\n"},
			want: "n,d,e\na,25/01/2026,\nb,,01/25/2026\n"},
		{name: "an unknown order among both", files: []string{"n,d\na,25/01/2026\n", "n,d\nb,01/25/2026\n", "n,d\nc,01/02/2026\n"},
			err: "set date_order"},
	} {
		for _, limits := range []engine.Limits{{}, {BatchBytes: 64, Memory: 1, Workers: 4}} {
			got, _, err := stacked("csv", c.settings, limits, c.files...)
			if (err == nil) != (c.err == "") || err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.err) {
				t.Errorf("%s: got ...%q and error %v, want ...%q and error %q", c.name, end(got), err, end(c.want), c.err)
			}
		}
	}
}

// Another library spells the numbers, and what weft writes must be what strconv would.
func TestNumbersOfAnyLocaleAreWrittenPlainly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		printer := message.NewPrinter(language.MustParse(rapid.SampledFrom([]string{"de", "fr", "pt", "pl", "de-AT"}).Draw(t, "locale")))
		places := rapid.IntRange(0, 4).Draw(t, "places")
		in, want := "n;v;w\n", "n\tv\tw\n"
		for i, units := range rapid.SliceOfN(rapid.OneOf(rapid.IntRange(-1e9, 1e9), rapid.IntRange(0, 9999)), 1, 8).Draw(t, "units") {
			value := float64(units) / []float64{1, 10, 100, 1000, 10000}[places]
			in += fmt.Sprintf("row %d;%s;0,5\n", i, printer.Sprint(number.Decimal(value, number.Scale(places))))
			want += fmt.Sprintf("row %d\t%.*f\t0.5\n", i, places, value)
		}
		if rapid.IntRange(0, 9).Draw(t, "long") == 0 {
			in, want = in+strings.Repeat(in[len("n;v;w\n"):], 1000), want+strings.Repeat(want[len("n;v;w\n"):], 1000)
		}
		limits := engine.Limits{BatchBytes: rapid.SampledFrom([]int{0, len(in) / 7}).Draw(t, "batch")}
		got, respelled, err := stacked("tsv", format.Settings{}, limits, in)
		if got != want || err != nil || !slices.Contains(respelled, "w") || slices.Contains(respelled, "n") {
			t.Fatalf("%q gives %q, %q and error %v; want %q", in, got, respelled, err, want)
		}
	})
}
