package format_test

import (
	"io"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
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
