package format_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
)

func TestGzipMayEndInZeros(t *testing.T) {
	member := write(t, "csv.gz", streamOf([][]string{{"a", "b"}, {"x", "y"}}), engine.Limits{})
	checkAll(t, "in.csv.gz", []example{
		{name: "one zero", in: member + "\x00", want: "a,b\nx,y\n"},
		{name: "blocks of zeros", in: member + member + strings.Repeat("\x00", 100_000), want: "a,b\nx,y\na,b\nx,y\n"},
		{name: "a hole", in: member + "\x00\x00" + member, err: "more data follows"},
		{name: "other bytes", in: member + "<html> and so on", err: "cannot unpack"},
		{name: "cut off in the next header", in: member + member[:3], err: "cannot unpack"},
		{name: "cut off, then zeros", in: member[:len(member)-12] + strings.Repeat("\x00", 512), err: "cannot unpack"},
	})
}
