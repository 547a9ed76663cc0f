package dsl

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/extracts/table"
)

// The compiler refuses another module any import of an internal package, so this shows that none is needed.
func TestProgramInAnotherModule(t *testing.T) {
	dir := t.TempDir()
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(dir, os.DirFS("testdata/outside")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "leads.csv"), []byte("Name;Email\nSpring Sale;a@example.com\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	goTool := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK="+filepath.Join(dir, "go.work"))
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("go %v: %v\n%s", args, err, output)
		}
		return string(output)
	}
	goTool("work", "init", root)
	goTool("mod", "init", "example.com/outside")
	goTool("work", "use", ".")
	const want = `Name,Email,Domain,Slug,Firm
Spring Sale,a@example.com,example.com,spring-sale,Example
2 wrong:2: "none" is no address
there is no instruction "sql"; this program was built without it; its source needs import _ "github.com/weft/weft/instructions/sql"
`
	if got := goTool("run", "."); got != want {
		t.Errorf("got\n%s", got)
	}
	if strings.Contains(goTool("list", "-deps", "."), "duckdb") {
		t.Error("the program links DuckDB")
	}
}

func TestPublicStringsStayValid(t *testing.T) {
	rows := make([][]string, 2000)
	for i := range rows {
		rows[i] = []string{strconv.Itoa(i)}
	}
	run := table.NewRun(t.Context(), tiny)
	defer run.Close()
	var kept []string
	in := table.FromRows("in", table.NewHeader("n"), rows)
	_, err := Parse("s", "addfield({m} = {n} + 1)").Run(run, in, Env{}, func(out table.Stream) error {
		return out.Each(run, table.InOrder(func(b *table.Batch) error {
			kept = append(kept, b.Texts(1)...)
			return nil
		}))
	})
	if err != nil || len(kept) != len(rows) {
		t.Fatalf("got %d cells, %v", len(kept), err)
	}
	for i, text := range kept {
		if text != strconv.Itoa(i+1) {
			t.Fatalf("cell %d has become %q", i, text)
		}
	}
}

func TestBadStreamsAreErrors(t *testing.T) {
	run := table.NewRun(t.Context(), table.Limits{})
	defer run.Close()
	for _, row := range [][]string{{}, {"a", "b"}, {"\xff"}} {
		_, err := table.Collect(run, table.FromRows("in", table.NewHeader("n"), [][]string{{"1"}, row}))
		if !strings.HasPrefix(fmt.Sprint(err), "in:3: ") {
			t.Errorf("%q: got %v", row, err)
		}
	}
	if _, err := table.Collect(run, table.Stream{}); err == nil {
		t.Error("the zero stream was read")
	}
}
