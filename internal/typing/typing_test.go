package typing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/typing"
)

func describe(t typing.Type) string {
	name := [...]string{"empty", "text", "integer", "decimal", "date", "time", "boolean"}[t.Kind]
	switch {
	case t.Kind == typing.Decimal:
		name += fmt.Sprintf("(%d,%d)", t.Precision, t.Scale)
	case t.Zoned:
		name += " zoned"
	case t.Nanos:
		name += " nanos"
	}
	if t.Kind != typing.Text && !t.Plain {
		name += " spelled"
	}
	return strings.TrimSpace(name + " " + t.Unit)
}

func TestCellsDecideTheType(t *testing.T) {
	for cells, want := range map[string]string{
		"|":                                 "empty",
		"--|":                               "empty spelled",
		"Nan":                               "text",
		"1|-20|":                            "integer",
		"9|10|--|n/a":                       "integer spelled",
		"9223372036854775807":               "integer",
		"9223372036854775808":               "decimal(19,0)",
		"100|0.50|2.206":                    "decimal(6,3)",
		"1,020.50|.5|(3)":                   "decimal(6,2) spelled",
		"1.5e-7|1e3":                        "decimal(12,8)",
		"$5|0|-$1.25":                       "decimal(3,2) spelled $",
		"12%|0.5%":                          "decimal(4,3) spelled %",
		"$5|5 €":                            "text",
		"1|007":                             "text",
		"+43|49":                            "text",
		"+43|-2":                            "integer spelled",
		"12e345|123456":                     "text",
		"1234567890.1700000010":             "text",
		"1234567890.1700000010|1.5":         "decimal(20,10)",
		"0.123|1" + strings.Repeat("0", 35): "text",
		"1|2026-01-05":                      "text",
		"2026-01-05|":                       "date",
		"05.01.2026|01/05/2026|--":          "date spelled",
		"2026-02-30":                        "text",
		"2026-01-05|2026-01-05 10:30":       "time",
		"2026-01-05T10:30:00+01:00":         "time zoned",
		"2026-01-05T10:30:00Z|2026-01-05":   "text",
		"2026-01-05T10:30:00.123456789":     "time nanos",
		"9999-01-05T10:30:00.123456789":     "text",
		"true|false":                        "boolean",
		"TRUE|":                             "boolean spelled",
		"true|1":                            "text",
	} {
		// The type is the same for the cells together, and for each alone and merged in reverse.
		var together, merged typing.Profile
		list := strings.Split(cells, "|")
		together.AddCells(engine.PlainColumn(list), list)
		for _, cell := range slices.Backward(list) {
			var alone typing.Profile
			alone.AddCells(engine.PlainColumn([]string{cell}), []string{cell})
			merged.Merge(alone)
		}
		if got := describe(together.Type()); got != want || merged.Type() != together.Type() {
			t.Errorf("%s: got %s, and %s when merged; want %s", cells, got, describe(merged.Type()), want)
		}
	}
}

func TestComputedNumbersAreNoIDs(t *testing.T) {
	cells, p := []string{"1234567890.123456789"}, typing.NewProfile(engine.NumberType)
	p.AddCells(engine.PlainColumn(cells), cells)
	if got := describe(p.Type()); got != "decimal(19,9)" {
		t.Errorf("got %s", got)
	}
}
