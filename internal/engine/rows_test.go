package engine_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/enginetest"
)

func numberedRows(n int) engine.Rows {
	rows := make([][]string, n)
	for i := range rows {
		rows[i] = []string{strconv.Itoa(i)}
	}
	return engine.FromRows("numbers", engine.NewHeader("n"), rows)
}

func TestStepsKeepRowOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		run, n := enginetest.DrawRun(t, ""), rapid.IntRange(0, 300).Draw(t, "rows")
		s := numberedRows(n)
		dropped := func(text string) bool { return strings.HasPrefix(text, "1") }
		s = s.Map(s.Header, func(b *engine.Batch) error {
			drop := make([]bool, b.Len)
			for i, text := range b.Texts(0) {
				drop[i] = dropped(text)
			}
			b.Filter(drop, false)
			return nil
		})
		s = s.Expand(s.Header, func(b *engine.Batch) (engine.Pieces, error) {
			row := int32(-1)
			return func() (*engine.Batch, bool, error) {
				row++
				return b.Take([]int32{row, row}), int(row)+1 < b.Len, nil
			}, nil
		})
		seen := 0
		s = s.MapInOrder(engine.NewHeader("n", "seen"), func(b *engine.Batch) error {
			b.Add(b.ConstantColumn(strconv.Itoa(seen)))
			seen++
			return nil
		})
		var want [][]string
		for i := range n {
			if row := []string{strconv.Itoa(i), strconv.Itoa(len(want) / 2)}; !dropped(row[0]) {
				want = append(want, row, row)
			}
		}
		enginetest.WantRows(t, run, s, want)
	})
}

func TestEarliestErrorWins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bad := rapid.SliceOfN(rapid.IntRange(0, 299), 1, 9).Draw(t, "bad")
		s := numberedRows(300)
		_, err := engine.Collect(enginetest.DrawRun(t, ""), s.Map(s.Header, func(b *engine.Batch) error {
			for row, text := range b.Texts(0) {
				if n, _ := strconv.Atoi(text); slices.Contains(bad, n) {
					return b.CellError(row, 0, "n", errors.New("bad"))
				}
			}
			return nil
		}))
		if want := fmt.Sprintf(`numbers:%d: column "n": bad`, slices.Min(bad)+2); fmt.Sprint(err) != want {
			t.Fatalf("got %v, want %s", err, want)
		}
	})
}

func TestStreamStopsCleanly(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	run := engine.NewRun(ctx, engine.Limits{BatchBytes: 100})
	err := numberedRows(1000).Each(run, func(*engine.Batch) error { panic("fault") })
	if !strings.Contains(fmt.Sprint(err), "internal error") {
		t.Errorf("a panic gave %v", err)
	}
	if err = numberedRows(1000).Each(run, func(*engine.Batch) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func TestCellsSurviveEncoding(t *testing.T) {
	cell := rapid.StringOfN(rapid.SampledFrom([]rune("aaaaaaaaaaaaaaaaaaaa,\"\r\né ")), 0, 20, -1)
	rapid.Check(t, func(t *rapid.T) {
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, 3, 3), 1, 40).Draw(t, "rows")
		b := engine.RowsBatch(new(engine.Arena), 3, rows)
		b.Columns = append(b.Decoded(b.Encoded(0, 2), 2), b.TextColumn(b.Texts(1)))
		b.Pick([]int{0, 2, 1})
		if got := b.Rows(); !slices.EqualFunc(got, rows, slices.Equal) {
			t.Fatalf("got %q", got)
		}
		if got := engine.DecodeLine(b.Encoded(0, 1, 2)[0]); !slices.Equal(got, rows[0]) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestStackFindsColumnsByName(t *testing.T) {
	s := engine.Stack(
		engine.FromRows("a", engine.Header{{Name: "ID"}, {Name: "n", Type: engine.NumberType}}, [][]string{{"1", "2"}}),
		engine.FromRows("b", engine.NewHeader("N", "n", "id "), [][]string{{"3", "4", "5"}}),
	)
	if want := engine.NewHeader("ID", "n", "N"); !slices.Equal(s.Header, want) {
		t.Errorf("the header is %v, want %v", s.Header, want)
	}
	enginetest.WantRows(t, engine.NewRun(t.Context(), engine.Limits{}), s, [][]string{{"1", "2", ""}, {"5", "4", "3"}})
}
