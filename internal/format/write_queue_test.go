package format_test

import (
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

type slowWriter struct{ strings.Builder }

func (w *slowWriter) Write(data []byte) (int, error) {
	time.Sleep(time.Millisecond)
	return w.Builder.Write(data)
}

func TestRowsStayWholeWhileTheyWaitToBeWritten(t *testing.T) {
	want := adsCSV(2000)
	file, err := format.OpenReader("in.csv", strings.NewReader(want), format.Settings{})
	must(t, err)
	defer file.Close()
	var out slowWriter
	must(t, format.Write(newRun(t, engine.Limits{Workers: 4, BatchBytes: 2000}), &out, "csv", file.Stream()))
	if out.String() != want {
		t.Fatal("the rows differ")
	}
}
