package terminal_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/internal/engine"
)

func TestPrinting(t *testing.T) {
	rows := [][]string{{"日本", "1,200", "a\tb\u202e"}, {"x", "", "\x1b[2J\n"}}
	for name, c := range map[string]*struct {
		output terminal.Output
		print  func(*terminal.Output)
		want   string
	}{
		"a table is aligned and escaped": {
			print: func(o *terminal.Output) { o.Table([]string{"Na\rme", "N", "Note"}, rows) },
			want:  "Na\\rme      N  Note\n日本    1,200  a\\tb\\u202e\nx              \\x1b[2J\\n\n",
		},
		"a terminal gets what does not fit below, and long cells cut": {
			output: terminal.Output{Width: 50, Colour: true},
			print:  func(o *terminal.Output) { o.Table([]string{"A", "B"}, [][]string{{strings.Repeat("é", 60), "b"}}) },
			want:   "\x1b[1mA\x1b[0m\n" + strings.Repeat("é", 47) + "…\n\n\x1b[1mB\x1b[0m\nb\n",
		},
		"text keeps its line breaks only": {
			print: func(o *terminal.Output) { o.Labelf(terminal.Red, "weft: ", "%s", "a\x1b\nb\xff") },
			want:  "weft: a\\x1b\nb\uFFFD\n",
		},
	} {
		var got strings.Builder
		c.output.Writer = &got
		if c.print(&c.output); got.String() != c.want {
			t.Errorf("%s: got %q, want %q", name, got.String(), c.want)
		}
	}
}

func TestProgressShowsOnATerminalOnlyAndClearsItself(t *testing.T) {
	for width, want := range map[int]string{0: "", 80: "\r\x1b[K" + strings.Repeat("█", 24) + " 2 rows of in.csv, 0s\r\x1b[K"} {
		synctest.Test(t, func(t *testing.T) {
			var got strings.Builder
			progress := (&terminal.Output{Writer: &got, Width: width}).Progress()
			rows := progress.Watch("in.csv", engine.FromRows("in.csv", engine.NewHeader("A"), [][]string{{"1"}, {"2"}}))
			if _, err := engine.Collect(engine.NewRun(t.Context(), engine.Limits{}), rows); err != nil {
				t.Fatal(err)
			}
			time.Sleep(300 * time.Millisecond)
			if progress.Stop(); got.String() != want {
				t.Errorf("got %q, want %q", got.String(), want)
			}
		})
	}
}
