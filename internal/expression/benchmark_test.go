package expression_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

var adsHeader = engine.NewHeader("Date", "Name", "Country", "Device", "Clicks", "Spend", "URL", "Actions")

func adsRows(n int) [][]string {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([][]string, n)
	choose := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	for i := range rows {
		country := choose("DE", "AT", "NL", "BR")
		name := fmt.Sprintf("%s_%s_%d", choose("Brand", "Prospecting", "Retargeting"), country, random.IntN(1e5))
		rows[i] = []string{
			fmt.Sprintf("2026-%02d-%02d", 1+random.IntN(12), 1+random.IntN(28)), name, country,
			choose("mobile", "desktop", "tablet"), fmt.Sprint(random.IntN(900)), fmt.Sprintf("%.2f", 900*random.Float64()),
			"https://example.com/shop?utm_source=news&utm_campaign=" + name,
			fmt.Sprintf(`{"type": "purchase", "values": [%d, 2]}`, random.IntN(100)),
		}
	}
	return rows
}

// BenchmarkExpressions includes reading the cells and printing the result.
func BenchmarkExpressions(b *testing.B) {
	const rows = 2000
	var input, scratch engine.Arena
	batch := engine.RowsBatch(&input, len(adsHeader), adsRows(rows))
	batch.From(&engine.Source{Name: "ads.csv", Notations: notations(scalar.Point, scalar.DayFirst, len(adsHeader))}, 2)
	batch.Texts(0) // indexes the rows, as a reader would have
	batch.Arena = &scratch
	for _, job := range [][2]string{
		{"filter", `{Clicks} > 10 and {Device} != "tablet"`},
		{"multiply", `{Spend} * 1.19`},
		{"concatenate", `lower({Country}) + "-" + {Device}`},
		{"divide", `round({Spend} / {Clicks}, 2)`},
		{"choice", `"big" if {Clicks} > 500 else {Device}`},
		{"membership", `{Country} in ["DE", "AT", "CH"]`},
		{"equal_cells", `{Clicks} == {Spend}`},
		{"order_cells", `{Name} < {Device}`},
		{"upper", `upper({Name})`},
		{"replace", `replace({Name}, "_", " ")`},
		{"split", `split({Name}, "_")[1]`},
		{"slice", `{Name}[2:8]`},
		{"matches", "{Name} matches `_(DE|AT)_\\d+$`"},
		{"regex_extract", "regex_extract({Name}, `_([A-Z]{2})_`)"},
		{"regex_replace", "regex_replace({Name}, `\\d+`, `n`)"},
		{"date_trunc", `date_trunc({Date}, "month")`},
		{"date_add", `date_add({Date}, 1, "month")`},
		{"date_parse", `date({Date}, "%Y-%m-%d")`},
		{"format_date", `format_date({Date}, "%d.%m.%Y")`},
		{"to_zone", `to_zone({Date}, "America/New_York")`},
		{"utm", `utm({URL}, "campaign")`},
		{"json", `json({Actions}, "values[0]")`},
		{"md5", `md5({Name})`},
		{"sha256", `sha256({Name})`},
	} {
		b.Run(job[0], func(b *testing.B) {
			p, err := bind(job[1], adsHeader)
			for b.Loop() && err == nil {
				scratch.Reset()
				_, err = p.Column(batch)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
		})
	}
}
