package format_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

func TestOversizedFilesAreRefused(t *testing.T) {
	var sparse strings.Builder
	for n := range 11_000 {
		fmt.Fprintf(&sparse, "{\"k%d\":1}\n", n)
	}
	for _, c := range []struct{ name, in, want string }{
		{"blanks.csv", "a,b\nx,1\n" + strings.Repeat(",\n", 17<<20), "blank lines follow"},
		{"comments.csv", strings.Repeat("# c\n", 110_000) + abc, "over 100000 comments"},
		{"totals.csv", "a,b,c\nx,y,1\n" + strings.Repeat("Total,,1\n", 30_000), "look like totals"},
		{"footer.csv", "a,b,c\nx,y,1\n\n" + strings.Repeat("note\n", 30_000), "the row has 1 cell"},
		{"quote.csv", "a,b\nx,\"open\n" + strings.Repeat(strings.Repeat("y", 1000)+",2\n", 68_000), "quote.csv:2: no row ends"},
		{"sparse.jsonl", sparse.String(), "nearly all empty cells"},
	} {
		got := readWith(c.name, strings.NewReader(c.in), format.Settings{}, engine.Limits{})
		if got.err == nil || !strings.Contains(got.err.Error(), c.want) {
			t.Errorf("%s: got %d rows and the error %v", c.name, len(got.rows), got.err)
		}
	}
}
