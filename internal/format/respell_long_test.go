package format_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/scalar"
)

func TestADecimalCommaIsFoundLateInALongFileWithPoints(t *testing.T) {
	for _, separator := range []string{",", "\t"} {
		rows := "Name|Cost|Clicks\n" + strings.Repeat("\"Sale, \"\"big\"\"\"|1.5|7\n", 20_000)
		for last, stops := range map[string]bool{"Brand|2.5|8\n": false, "Brand|2.5|\"8,5\"\nVideo|1.5|2.206\n": true} {
			text := strings.ReplaceAll(rows+last, "|", separator)
			for _, to := range []string{"csv", "jsonl"} {
				file, err := format.OpenReader("long.csv", strings.NewReader(text), format.Settings{})
				if err != nil {
					t.Fatal(err)
				}
				run := engine.NewRun(t.Context(), engine.Limits{BatchBytes: 4096})
				if err := format.Write(run, io.Discard, to, file.Stream()); (err != nil) != stops {
					t.Errorf("from %q to %s, with %q at the end: %v", separator, to, last, err)
				}
				run.Close()
				_ = file.Close()
			}
		}
	}
}

func TestAGermanColumnIsRespelledBesideSettledOnes(t *testing.T) {
	open := func(text string) engine.Rows {
		file, err := format.OpenReader("in.csv", strings.NewReader(text), format.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		return file.Stream()
	}
	const rows = 20_000
	points, german := open("Name,Cost\n"+strings.Repeat("Sale,1.250\nBrand,2.5\n", rows/2)), open("Fee;Rate\n2.206;1,5\n")
	run := engine.NewRun(t.Context(), engine.Limits{BatchBytes: 4096})
	defer run.Close()
	var fee *scalar.Notation
	if err := german.Each(run, func(b *engine.Batch) error { fee = b.Columns[0].Notation(0); return nil }); err != nil {
		t.Fatal(err)
	}
	joined := points.Pipe(append(slices.Clone(points.Header), german.Header[0]), func(run *engine.Run, visit engine.Visit) error {
		return points.Each(run, func(b *engine.Batch) error {
			b.Columns = append(b.Columns, b.WithNotations(b.ConstantColumn("2.206"), func(int) *scalar.Notation { return fee }))
			return visit(b)
		})
	})
	var out strings.Builder
	if err := format.Write(run, &out, "csv", joined); err != nil {
		t.Fatal(err)
	}
	if want := "Name,Cost,Fee\n" + strings.Repeat("Sale,1.250,2206\nBrand,2.5,2206\n", rows/2); out.String() != want {
		t.Errorf("%d of %d fees are respelled", strings.Count(out.String(), ",2206\n"), rows)
	}
}
