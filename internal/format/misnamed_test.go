package format_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/internal/format"
)

func TestJSONIsNotTakenForCSV(t *testing.T) {
	for content, isJSON := range map[string]bool{
		`[{"k":1,"v":2}]`: true, "{\"k\":1}\n{\"k\":2}\n": true, "[\n  {\n    \"k\": 1\n  }\n]\n": true, "[]\n": true,
		"[Date],[Cost]\n1,2\n": false, "{Date},{Cost}\n1,2\n": false,
	} {
		file, err := format.OpenReader("stdin", pipe{strings.NewReader(content)}, format.Settings{})
		if err == nil {
			_ = file.Close()
		}
		if refused := err != nil; refused != isJSON || refused && !strings.Contains(err.Error(), `format = "json"`) {
			t.Errorf("%q: got the error %v", content, err)
		}
		if !isJSON || !strings.Contains(content, "k") {
			continue
		}
		// The advice works, where there are names to read.
		if file, err = format.OpenReader("stdin", strings.NewReader(content), format.Settings{Format: "json"}); err != nil {
			t.Fatalf("%q: %v", content, err)
		}
		_ = file.Close()
	}
}

func TestAWebPageIsRefusedUnderAnyName(t *testing.T) {
	for _, name := range append(format.Names(), "csv.gz", "jsonl.zst") {
		for _, page := range []string{
			"<!DOCTYPE html>\n<p>a,b</p>\n", "\ufeff\n <!-- x -->\n<HTML lang=en>", `<?xml version="1.0"?><Error>Denied</Error>`,
		} {
			example{in: page, err: "is an HTML or XML page"}.check(t, "report."+name)
		}
	}
	example{in: "<b>,<i>\n1,2\n", want: "<b>,<i>\n1,2\n"}.check(t, "tags.csv")
}
