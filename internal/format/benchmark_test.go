package format_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// Speeds are in bytes of the same rows as plain CSV, so that formats can be compared.
var benchmarked = []string{"csv", "tsv", "csv.gz", "csv.zst", "jsonl", "json", "parquet", "xlsx"}

func adsCSV(rows int) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	text.WriteString("Date,Campaign,Ad,Name,Device,Clicks,Spend\n")
	for range rows {
		fmt.Fprintf(&text, "2026-01-%02d,CMP-%08d,1202%014d,Brand_%d,%s,%d,%d.%02d\n", 1+random.IntN(28), random.IntN(30_000),
			random.IntN(1e9), random.IntN(1e5), []string{"mobile", "desktop"}[random.IntN(2)],
			random.IntN(999), random.IntN(999), random.IntN(100))
	}
	return text.String()
}

func csvFor(name string) string {
	if name == "xlsx" {
		return adsCSV(20_000)
	}
	return adsCSV(500_000)
}

func streamOfText(b *testing.B, name, content string) engine.Rows {
	file, err := format.OpenReader(name, strings.NewReader(content), format.Settings{})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = file.Close() })
	return file.Stream()
}

func benchmarkRead(b *testing.B, name, content string, size int) {
	b.SetBytes(int64(size))
	run := newRun(b, engine.Limits{})
	for b.Loop() {
		file, err := format.OpenReader(name, strings.NewReader(content), format.Settings{})
		if err == nil {
			err = errors.Join(file.Stream().Each(run, func(*engine.Batch) error { return nil }), file.Close())
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, name := range benchmarked {
		b.Run(name, func(b *testing.B) {
			text := csvFor(name)
			benchmarkRead(b, "in."+name, write(b, name, streamOfText(b, "in.csv", text), engine.Limits{}), len(text))
		})
	}
	text := csvFor("csv")
	for name, content := range map[string]string{
		"semicolons": strings.NewReplacer(",", ";", ".", ",").Replace(text),
		"all-quoted": strings.TrimSuffix(`"`+strings.NewReplacer(",", `","`, "\n", "\"\r\n\"").Replace(text), `"`),
		"utf-16":     inUTF16(unicode.LittleEndian, text),
		"with-total": text + "Total,,,,,1,1\n",
	} {
		b.Run(name, func(b *testing.B) { benchmarkRead(b, "in.csv", content, len(text)) })
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, name := range benchmarked {
		b.Run(name, func(b *testing.B) {
			text := csvFor(name)
			b.SetBytes(int64(len(text)))
			rows, run := streamOfText(b, "in.csv", text), newRun(b, engine.Limits{})
			for b.Loop() {
				if err := format.Write(run, io.Discard, name, rows); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
