//go:build !race

// Under the race detector, pools drop their items and so allocations mean nothing.

package dsl

import (
	"errors"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/internal/engine"
)

// longScripts repeat an item, in which N stands for its number.
var longScripts = []struct {
	name, before, item, after string
	faulty                    bool
	mostPerByte               float64
}{
	{"a list of numbers", "select({a} in [", "1,", "])", false, 300},
	{"a list of texts", "select({a} in [", `"N",`, "])", false, 200},
	{"a list as an option", "extendmissing([", `"cN",`, "])", false, 500},
	{"a list of tags", "set_tags([", `"tN",`, "])", false, 400},
	{"new columns", "fieldmap(", "{cN} = {a},", ")", false, 1000},
	{"aggregates", "aggregate(", "{cN} = sum({a}),", ")", false, 1000},
	{"statements", "", "head(1)\n", "", false, 1800},
	{"statements that add a column", "", "addfield({cN} = 1)\n", "", false, 1400},
	{"statements that add a tag", "", "set_tags('tN')\n", "", false, 800},
	{"subtables", "", "head(1, into = 'sN')\n", "", false, 1000},
	{"comments", "", "#\n", "", false, 300},
	{"arguments without a place", "select(", "1,", ")", true, 2000},
	{"arguments of a function", "select(coalesce(", "{a},", "))", true, 200},
	{"a chain of operators", "select(", "{a} * ", "1)", true, 250},
	{"unknown columns", "cut([", `"cN",`, "])", true, 400},
	{"unknown instructions", "", "x()\n", "", true, 1400},
	{"unclosed statements", "", "x(\n", "", true, 400},
}

// The bytes that are allocated stand in for time and memory, since they do not depend on the machine.
func TestLongScriptsCostNoMoreThanTheirLength(t *testing.T) {
	const short, long = 16 << 10, 64 << 10
	for _, c := range longScripts {
		perByte := func(size int) float64 {
			var source strings.Builder
			for n := 0; source.Len() < size; n++ {
				source.WriteString(strings.ReplaceAll(c.item, "N", strconv.Itoa(n)))
			}
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := Parse("s", c.before+source.String()+c.after).Check(engine.NewHeader("a"), Env{})
			runtime.ReadMemStats(&after)
			if _, faulty := errors.AsType[Errors](err); faulty != c.faulty && size == long {
				t.Errorf("%s: got %.300v", c.name, err)
			}
			return float64(after.TotalAlloc-before.TotalAlloc) / float64(size)
		}
		a, b := perByte(short), perByte(long)
		if b > 1.5*a || b > c.mostPerByte {
			t.Errorf("%s: %.0f bytes are allocated per byte of a short script, and %.0f of a long one", c.name, a, b)
		}
	}
}

func TestManyStepsTakeLittleMemory(t *testing.T) {
	rows := slices.Repeat([][]string{{"12345"}}, 10_000)
	for _, item := range []string{"addfield({cN} = {a} * N)\n", "convert({a} = {a} + N)\n"} {
		var source strings.Builder
		for n := range 300 {
			source.WriteString(strings.ReplaceAll(item, "N", strconv.Itoa(n)))
		}
		// One batch has all the rows, as one of a narrow file has.
		run := table.NewRun(t.Context(), table.Limits{Memory: 32 << 20, Workers: 1, BatchBytes: 1 << 20})
		var before, during runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		in := table.FromRows("in", table.NewHeader("a"), rows)
		_, err := Parse("s", source.String()).Run(run, in, Env{}, func(out table.Stream) error {
			return out.Each(run, func(*table.Batch) error {
				if during.HeapAlloc == 0 {
					runtime.ReadMemStats(&during)
				}
				return nil
			})
		})
		run.Close()
		if taken := (during.TotalAlloc - before.TotalAlloc) >> 20; err != nil || taken > 48 {
			t.Errorf("%s took %d MiB, %v", item, taken, err)
		}
	}
}
