package format_test

import (
	"io"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

func TestADecimalCommaIsFoundLateInALongFileWithPoints(t *testing.T) {
	rows := "Name,Cost,Clicks\n" + strings.Repeat("\"Sale, \"\"big\"\"\",1.5,7\n", 20_000)
	for last, stops := range map[string]bool{"Brand,2.5,8\n": false, "Brand,2.5,\"8,5\"\nVideo,1.5,2.206\n": true} {
		file, err := format.OpenReader("long.csv", strings.NewReader(rows+last), format.Settings{})
		if err != nil {
			t.Fatal(err)
		}
		run := engine.NewRun(t.Context(), engine.Limits{BatchBytes: 4096})
		if err := format.Write(run, io.Discard, "csv", file.Stream()); (err != nil) != stops {
			t.Errorf("with %q at the end: %v", last, err)
		}
		run.Close()
		_ = file.Close()
	}
}
