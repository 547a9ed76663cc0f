//go:build cgo

package sql_test

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/handle"
)

// trial is a script with all that it runs on. Tables are CSV.
type trial struct {
	script, input string
	streams       map[string]string
	params        map[string]string
	zone          *time.Location
	limits        engine.Limits
	// inputName and format say how the input and the result are written, if not as CSV.
	inputName, format string
}

func query(text string) string { return "sql(`" + text + "`)\n" }

func writeFile(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (tr trial) run(ctx context.Context, t testing.TB) (string, error) {
	paths := map[string]string{}
	for name, rows := range tr.streams {
		paths[name] = writeFile(t, name+".csv", rows)
	}
	catalog := extracts.Files(paths, format.Settings{}, nil)
	defer catalog.Close()
	in, err := format.OpenReader(cmp.Or(tr.inputName, "input.csv"), strings.NewReader(cmp.Or(tr.input, "a\n1\n")), format.Settings{})
	if err != nil {
		return "", err
	}
	defer in.Close()
	run := engine.NewRun(ctx, tr.limits)
	defer run.Close()
	var out strings.Builder
	env := dsl.Env{Catalog: catalog, Params: tr.params, Zone: tr.zone}
	_, err = dsl.Parse("script.weft", tr.script).Run((*table.Run)(run), handle.Of(in.Stream()), env, func(rows table.Stream) error {
		return format.Write(run, &out, cmp.Or(tr.format, "csv"), handle.Rows(rows))
	})
	return out.String(), err
}

func (tr trial) gives(t *testing.T, want string) {
	t.Helper()
	if got, err := tr.run(t.Context(), t); err != nil || got != want {
		t.Errorf("%s\ngot:\n%.2000s%v\nwant:\n%.2000s", tr.script, got, err, want)
	}
}

func (tr trial) fails(t *testing.T, want string) {
	t.Helper()
	if got, err := tr.run(t.Context(), t); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s\ngot:\n%s%v\nwant an error with %q", tr.script, got, err, want)
	}
}
