package main

import (
	"fmt"
	"math/rand"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// writeShapes writes inputs that are about as large as ads.csv but look nothing like it.
func writeShapes(r *rand.Rand, campaigns int, campaignID func(int) string) {
	const metrics = 299
	header := "Campaign ID"
	for i := range metrics {
		header += fmt.Sprintf(",Metric %d", i+1)
	}
	write("wide.csv", header, func(row rowFunc) {
		var cells []byte
		for range *rows / 12 {
			cells = cells[:0]
			for range metrics {
				cells = fmt.Appendf(cells, ",%d", r.Intn(1000))
			}
			row("%s%s", campaignID(r.Intn(campaigns)), cells)
		}
	})

	words := []string{"Save", "today,", `""best""`, "offer\n", "free", "shipping", "on", "all", "orders.", "Größe"}
	write("texts.csv", "Campaign ID,Ad text,Clicks", func(row rowFunc) {
		for range *rows / 6 {
			text := make([]string, 20+r.Intn(120))
			for i := range text {
				text[i] = words[r.Intn(len(words))]
			}
			row(`%s,"%s",%d`, campaignID(r.Intn(campaigns)), strings.Join(text, " "), r.Intn(1000))
		}
	})

	zipf := rand.NewZipf(r, 1.3, 1, uint64(campaigns-1))
	write("skewed.csv", "Campaign ID,Country,Device,Clicks", func(row rowFunc) {
		for range *rows * 2 {
			row("%s,%s,%s,%d", campaignID(int(zipf.Uint64())), countries[r.Intn(len(countries))],
				devices[r.Intn(len(devices))], r.Intn(1000))
		}
	})

	stems := []string{"Größe", "Été", "Весна", "春のセール", "Καλοκαίρι"}
	term := func(i int) string { return fmt.Sprintf("%s %d", stems[i%len(stems)], i) }
	write("searches.csv", "Term,Country,Device,Clicks", func(row rowFunc) {
		for range *rows {
			row("%s,%s,%s,%d", term(r.Intn(campaigns)), countries[r.Intn(len(countries))],
				devices[r.Intn(len(devices))], r.Intn(1000))
		}
	})
	write("terms.csv", "Term,Theme", func(row rowFunc) {
		for _, i := range r.Perm(campaigns) {
			row("%s,%s", term(i), themes[r.Intn(len(themes))])
		}
	})

	german := message.NewPrinter(language.German)
	write("german.csv", "Datum;Kampagnen-ID;Anzeige;Land;Gerät;Impressionen;Klicks;Kosten;CTR", func(row rowFunc) {
		for i := range *rows {
			impressions := 1 + r.Intn(50_000)
			clicks := r.Intn(impressions/40 + 1)
			cost := float64(clicks*(5+r.Intn(200))) / 100
			numbers := german.Sprintf("%d;%d;%.2f €;%.2f%%", impressions, clicks, cost, 100*float64(clicks)/float64(impressions))
			row("%02d.01.2026;%s;%s_%d;%s;%s;%s", 1+r.Intn(31), campaignID(r.Intn(campaigns)), themes[i%len(themes)], r.Intn(campaigns),
				countries[r.Intn(len(countries))], devices[r.Intn(len(devices))], numbers)
		}
	})
}
