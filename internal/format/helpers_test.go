package format_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// tester is what *testing.T and *rapid.T have in common.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// pipe hides all of a reader but Read.
type pipe struct{ io.Reader }

type result struct {
	rows    [][]string // with the header
	lines   []int64
	skipped string
	err     error
}

func (r result) text() string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(r.rows)
	return text.String()
}

func (r result) String() string {
	if r.err != nil {
		return "error: " + r.err.Error()
	}
	return fmt.Sprintf("%q on lines %v, skipping [%s]", r.rows, r.lines, r.skipped)
}

func readWith(name string, r io.Reader, settings format.Settings, limits engine.Limits) (got result) {
	file, err := format.OpenReader(name, r, settings)
	if err != nil {
		return result{err: err}
	}
	defer file.Close()
	run := engine.NewRun(context.Background(), limits)
	defer run.Close()
	got.rows = [][]string{file.Stream().Header.Names()}
	got.err = file.Stream().Each(run, engine.InOrder(func(b *engine.Batch) error {
		got.rows = append(got.rows, b.Rows()...)
		for row := range b.Len {
			got.lines = append(got.lines, b.Place(row).Line)
		}
		return nil
	}))
	var skipped []string
	for _, s := range file.Skipped() {
		skipped = append(skipped, s.String())
	}
	got.skipped = strings.Join(skipped, "; ")
	return got
}

// read reads a file whole, in tiny chunks and from a pipe, and insists on one result.
func read(t tester, name, content string, settings format.Settings) result {
	t.Helper()
	whole := readWith(name, strings.NewReader(content), settings, engine.Limits{})
	for i, limits := range []engine.Limits{{BatchBytes: 1, Workers: 1}, {BatchBytes: 7, Workers: 3}, {BatchBytes: 70}} {
		var r io.Reader = strings.NewReader(content)
		if i == 1 {
			r = pipe{r}
		}
		if got := readWith(name, r, settings, limits); got.String() != whole.String() {
			t.Fatalf("with %+v the result is\n%s\nbut read whole it is\n%s", limits, got, whole)
		}
	}
	return whole
}

// example is a file, and its rows as CSV or a part of its error.
type example struct {
	name, in  string
	settings  format.Settings
	want, err string
	skipped   string // checked unless empty
}

func (e example) check(t tester, name string) {
	t.Helper()
	got := read(t, name, e.in, e.settings)
	switch {
	case e.err != "":
		if got.err == nil || !strings.Contains(got.err.Error(), e.err) {
			t.Fatalf("got %s\nwant an error with %q", got, e.err)
		}
	case got.err != nil || got.text() != e.want:
		t.Fatalf("got %s\nwant %q", got, e.want)
	case e.skipped != "" && got.skipped != e.skipped:
		t.Fatalf("skipped %q, want %q", got.skipped, e.skipped)
	}
}

func tryWrite(name string, s engine.Rows, limits engine.Limits) (string, error) {
	run := engine.NewRun(context.Background(), limits)
	defer run.Close()
	var out bytes.Buffer
	err := format.Write(run, &out, name, s)
	return out.String(), err
}

func write(t tester, name string, s engine.Rows, limits engine.Limits) string {
	t.Helper()
	content, err := tryWrite(name, s, limits)
	if err != nil {
		t.Fatalf("writing %s: %v", name, err)
	}
	return content
}

func streamOf(rows [][]string) engine.Rows {
	return engine.FromRows("rows", engine.NewHeader(rows[0]...), rows[1:])
}
