//go:build unix

package explore

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"
)

// BenchmarkHistory asks for the first page, with its totals, of a history of 3 million rows and 280 MB.
func BenchmarkHistory(b *testing.B) {
	const rows, days = 3_000_000, 90
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	text := []byte("Date,Campaign ID,Ad ID,Ad name,Country,Device,Impressions,Clicks,Spend,Currency\n")
	for i := range rows {
		country := pick("AT", "BR", "CA", "DE", "FR", "MX", "NL", "PL")
		text = time.Date(2026, 1, 1+i*days/rows, 0, 0, 0, 0, time.UTC).AppendFormat(text, time.DateOnly)
		text = fmt.Appendf(text, ",CMP-%08d,1202000%011d,%s_%s_%d,%s,%s,%d,%d,%d.%02d,EUR\n",
			random.IntN(1e8), random.Int64N(4e9), pick("Brand", "Prospecting", "Retargeting"), country, random.IntN(1e5), country,
			pick("mobile", "desktop", "tablet"), random.IntN(50_000), random.IntN(1000), random.IntN(2000), random.IntN(100))
	}
	h := historyOf(b, string(text))
	for _, job := range []struct {
		name string
		Query
	}{
		{"search", Query{Find: "brand_br_301"}},
		{"search that all rows fit", Query{Find: "eur"}},
		{"filter", Query{Where: `{Spend} > 1000 and {Country} == "AT"`}},
		{"sort", Query{Sort: "Spend", Descending: true}},
	} {
		b.Run(job.name, func(b *testing.B) {
			start := processorTime(b)
			for b.Loop() {
				page, err := pageOf(b, h, job.Query, 0, 100)
				if err != nil || len(page.Rows) != 100 {
					b.Fatalf("no full page: %v", err)
				}
			}
			b.ReportMetric((processorTime(b)-start).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
