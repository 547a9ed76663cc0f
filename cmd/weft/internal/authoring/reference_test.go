package authoring

import (
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the reference pages")

func TestReferenceIsCurrent(t *testing.T) {
	for path, want := range map[string]string{
		"../../../../docs/instructions.md": InstructionReference(),
		"../../../../docs/functions.md":    FunctionReference(),
	} {
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s is stale; run `go generate ./...`", path)
		}
	}
}
