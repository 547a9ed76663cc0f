//go:build unix

package source

import (
	"io"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/config"
)

func TestACommandsErrorHidesPartsOfSecrets(t *testing.T) {
	t.Setenv("HEADER", "Bearer sesame")
	script := `echo "refused ${HEADER#* } and $(echo "$0" | cut -d: -f3 | cut -d@ -f1)" >&2; exit 1`
	stream := &config.Stream{Name: "ads", Command: []string{"sh", "-c", script, "https://me:letmein@ads.test/"}}
	file, err := open(t, Pull{Dir: t.TempDir(), Stream: stream})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err = io.ReadAll(file); err == nil || !strings.HasSuffix(err.Error(), "refused [hidden] and [hidden]") {
		t.Errorf("got %v", err)
	}
}
