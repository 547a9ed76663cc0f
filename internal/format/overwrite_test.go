package format_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// Windows cannot replace a file that is open.
func TestAnInputIsClosedBeforeTheOutputReplacesIt(t *testing.T) {
	const before, after = "A;B\nx;y\n", "A,B\nx,y\n"
	path := filepath.Join(t.TempDir(), "in.csv")
	if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	input, err := format.Open(path, format.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	run := engine.NewRun(t.Context(), engine.Limits{})
	defer run.Close()
	var atClose []byte
	err = new(format.Writer).WriteFile(run, path, "", input.Stream(), func() {
		atClose, _ = os.ReadFile(path)
		_ = input.Close()
	})
	if got, _ := os.ReadFile(path); err != nil || string(atClose) != before || string(got) != after {
		t.Errorf("the file had %q when it was closed and %q in the end, with the error %v", atClose, got, err)
	}
}
