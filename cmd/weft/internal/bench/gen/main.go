// Gen writes the benchmark's input files: gen -out DIR [-rows N] [-seed S] [-messy] [-shapes] [-actions].
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const days = 90

var (
	out     = flag.String("out", ".", "folder to write into")
	rows    = flag.Int("rows", 3_000_000, "rows in ads.csv")
	seed    = flag.Int64("seed", 1, "random seed")
	messy   = flag.Bool("messy", false, "CRLF line ends, and quotes and accents in most rows")
	shapes  = flag.Bool("shapes", false, "also the inputs of the jobs with unusual shapes")
	actions = flag.Bool("actions", false, "also actions.csv, which has a JSON array in each row")

	countries = strings.Fields("US DE GB FR AT CH ES IT NL SE PL BR JP AU CA MX")
	devices   = strings.Fields("mobile desktop tablet connected_tv")
	themes    = strings.Fields("Brand Generic Retargeting Prospecting Lookalike Video Shopping Awareness")
	mediums   = strings.Fields("cpc display social video email")
)

func main() {
	flag.Parse()
	if err := os.MkdirAll(*out, 0o755); err != nil {
		log.Fatal(err)
	}
	r := rand.New(rand.NewSource(*seed))
	ads := max(*rows/days, 1)
	campaigns := max(*rows/30, 10)
	owner := make([]int, ads)
	for i := range owner {
		owner[i] = r.Intn(campaigns)
	}
	var date [days + 31]string
	for d := range date {
		date[d] = time.Date(2026, 1, 1+d, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	}
	campaignID := func(c int) string { return fmt.Sprintf("CMP-%08d", c*7919%100_000_000) }
	adID := func(a int) int64 { return 120_200_000_000_000_000 + int64(a)*104_729 }
	name := func(i int) string {
		theme, country := themes[i%len(themes)], countries[i/8%len(countries)]
		switch {
		case *messy && i%3 == 0:
			return fmt.Sprintf(`"%s, ""Größe"" %s_%d"`, theme, country, i)
		case *messy || i%20 == 0:
			return fmt.Sprintf(`"%s, %s_%d"`, theme, country, i)
		}
		return fmt.Sprintf("%s_%s_%d", theme, country, i)
	}

	// One row per day and ad, in no order.
	write("ads.csv", "Date,Campaign ID,Ad ID,Ad name,Country,Device,Impressions,Clicks,Spend,Currency", func(row rowFunc) {
		for _, i := range r.Perm(ads * days) {
			a, impressions := i/days, r.Intn(50_000)
			clicks := r.Intn(impressions/40 + 1)
			cents := clicks * (5 + r.Intn(200))
			row("%s,%s,%d,%s,%s,%s,%d,%d,%d.%02d,EUR", date[i%days], campaignID(owner[a]), adID(a), name(a),
				countries[r.Intn(len(countries))], devices[r.Intn(len(devices))], impressions, clicks, cents/100, cents%100)
		}
	})
	// One row per campaign; one campaign in ten is missing.
	write("campaigns.csv", "Campaign ID,Campaign name,Objective,Status,Budget", func(row rowFunc) {
		for _, c := range r.Perm(campaigns) {
			if c%10 != 3 {
				row("%s,%s,%s,%s,%d.00", campaignID(c), name(c), themes[r.Intn(len(themes))],
					[]string{"active", "active", "active", "paused"}[r.Intn(4)], 100+r.Intn(90_000))
			}
		}
	})
	// Zero to three rows per day and ad, some for ads that ads.csv lacks.
	write("analytics.csv", "Date,Ad ID,Medium,Sessions,Purchases,Revenue", func(row rowFunc) {
		for _, i := range r.Perm((ads + ads/20) * days) {
			for m := range []int{0, 0, 1, 1, 1, 1, 1, 1, 2, 3}[r.Intn(10)] {
				purchases := r.Intn(9)
				cents := purchases * (500 + r.Intn(9000))
				row("%s,%d,%s,%d,%d,%d.%02d", date[i%days], adID(i/days), mediums[m], r.Intn(900), purchases, cents/100, cents%100)
			}
		}
	})
	// Back-to-back flights per campaign, with gaps; Stop is exclusive.
	write("flights.csv", "Campaign ID,Start,Stop,Flight", func(row rowFunc) {
		for c := range campaigns {
			for d, n := r.Intn(5), 1; d < days; n++ {
				stop := d + 5 + r.Intn(25)
				row("%s,%s,%s,F%d", campaignID(c), date[d], date[stop], n)
				d = stop + r.Intn(4)
			}
		}
	})
	if *shapes {
		writeShapes(r, campaigns, campaignID)
	}
	if !*actions {
		return
	}
	// Up to four actions per day and ad, as Meta reports them.
	write("actions.csv", "Date,Ad ID,Actions,Spend", func(row rowFunc) {
		r, kinds := rand.New(rand.NewSource(*seed)), strings.Fields("link_click landing_page_view add_to_cart purchase")
		for i := range ads * days {
			var items []string
			for _, kind := range kinds {
				if r.Intn(2) == 0 {
					items = append(items, fmt.Sprintf(`{""action_type"":""%s"",""value"":""%d""}`, kind, 1+r.Intn(300)))
				}
			}
			cell := "[]"
			if len(items) > 0 {
				cell = `"[` + strings.Join(items, ",") + `]"`
			}
			row("%s,%d,%s,%d.%02d", date[i%days], adID(i/days), cell, r.Intn(900), r.Intn(100))
		}
	})
}

type rowFunc func(format string, values ...any)

func write(name, header string, body func(rowFunc)) {
	f, err := os.Create(filepath.Join(*out, name))
	if err != nil {
		log.Fatal(err)
	}
	w, eol := bufio.NewWriterSize(f, 1<<20), "\n"
	if *messy {
		eol = "\r\n"
	}
	fmt.Fprint(w, header, eol)
	body(func(format string, values ...any) {
		fmt.Fprintf(w, format, values...)
		fmt.Fprint(w, eol)
	})
	if err := w.Flush(); err != nil {
		log.Fatal(err)
	}
	if err := f.Close(); err != nil {
		log.Fatal(err)
	}
}
