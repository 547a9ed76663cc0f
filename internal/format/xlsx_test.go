package format_test

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

func TestTextThatLooksEscapedSurvivesASheet(t *testing.T) {
	for _, text := range []string{"_x1080_x1920_", "a_x000D_b", "_x005F_x0041_", " <&>_x0041__x0042_\r\n", "_x"} {
		content := write(t, "xlsx", streamOf([][]string{{"a"}, {text}}), engine.Limits{})
		if got := read(t, "in.xlsx", content, format.Settings{}); got.err != nil || got.rows[1][0] != text {
			t.Errorf("%q reads back as %s", text, got)
		}
		book, err := excelize.OpenReader(strings.NewReader(content))
		must(t, err)
		runs, err := book.GetCellRichText("Sheet1", "A2")
		must(t, err)
		var joined strings.Builder
		for _, run := range runs {
			joined.WriteString(run.Text)
		}
		if joined.String() != text {
			t.Errorf("excelize reads %q as %q", text, joined.String())
		}
	}
}
