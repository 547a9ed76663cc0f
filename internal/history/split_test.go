package history

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/internal/engine"
)

// memory keeps parts, and counts how often they are read.
type memory struct {
	sync.Mutex
	files map[string][]byte
	reads int
}

func (m *memory) keep(digest string, file func() []byte) error {
	m.Lock()
	defer m.Unlock()
	m.files[digest] = slices.Clone(file())
	return nil
}

func (m *memory) Read(a *engine.Arena, p *Piece) (notes, csv []byte, err error) {
	m.Lock()
	file := m.files[p.Digest]
	m.reads++
	m.Unlock()
	return p.Decode(a, io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
}

func (m *memory) Name(extract int) string { return fmt.Sprint("ads@", extract) }

var header = engine.NewHeader("Date", "ID", "Text")

func (m *memory) layer(t *testing.T, limits engine.Limits, layout Layout, rows [][]string) Layer {
	run := engine.NewRun(t.Context(), limits)
	defer run.Close()
	parts, _, err := Split(run, engine.FromRows("pull", header, rows), Splitting{Layout: layout, Keep: m.keep})
	if err != nil {
		t.Fatal(err)
	}
	return Layer{Header: header, Parts: parts}
}

func TestPartsDependOnlyOnRows(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 14))
	var rows [][]string
	for i := range 9000 {
		rows = append(rows, []string{fmt.Sprint("2026-01-0", 1+r.IntN(2)), strconv.Itoa(i), strings.Repeat("a \"b\",\n", r.IntN(120))})
	}
	m, layout := &memory{files: map[string][]byte{}}, Layout{By: "Date", Zone: time.UTC}
	first := m.layer(t, engine.Limits{}, layout, rows)
	for _, limits := range []engine.Limits{{Workers: 1, BatchBytes: 700}, {Workers: 4, BatchBytes: 9000, Memory: 1 << 20}, {Workers: 3}} {
		if other := m.layer(t, limits, layout, rows); len(first.Parts) < 4 || !reflect.DeepEqual(other, first) {
			t.Fatalf("under %+v the parts are %v, and by default %v", limits, other, first)
		}
	}
	table, run := &Table{Rule: Rule{Layout: layout}, Files: m}, engine.NewRun(t.Context(), engine.Limits{})
	defer run.Close()
	if err := table.Lay(run, first); err != nil {
		t.Fatal(err)
	}
	slices.SortStableFunc(rows, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	if got, err := engine.Collect(run, table.Rows(table.Pieces, false)); err != nil || !reflect.DeepEqual(got, rows) {
		t.Errorf("the rows came back changed: %v", err)
	}
	at := first.Parts[0].Rows - 1
	if got, err := table.Page(run, int64(at), 3, false); err != nil || !reflect.DeepEqual(got, rows[at:at+3]) {
		t.Errorf("a page across two parts is %v, %v", got, err)
	}
}

func TestKeysReadOnlyThePartsThatMayHaveThem(t *testing.T) {
	var rows [][]string
	for i := range 6000 {
		rows = append(rows, []string{"", strconv.Itoa(i), strings.Repeat("x", 1000)})
	}
	m, layout := &memory{files: map[string][]byte{}}, Layout{Keys: []string{"ID"}, Zone: time.UTC}
	table, run := &Table{Rule: Rule{Layout: layout}, Files: m}, engine.NewRun(t.Context(), engine.Limits{})
	defer run.Close()
	changed := [][]string{{"", "7", "new"}, {"", "5999", "new"}, {"", "6000", "new"}}
	if err := table.Lay(run, m.layer(t, engine.Limits{}, layout, rows), m.layer(t, engine.Limits{}, layout, changed)); err != nil {
		t.Fatal(err)
	}
	if m.reads != 3 || len(table.Pieces) < 6 {
		t.Errorf("%d of %d parts were read, instead of the new one, the first and the last", m.reads, len(table.Pieces))
	}
	if got, err := engine.Collect(run, table.Rows(table.Pieces, false)); err != nil ||
		!reflect.DeepEqual(got, slices.Concat(rows[:7], rows[8:5999], changed)) {
		t.Errorf("got %d other rows, %v", len(got), err)
	}
}
