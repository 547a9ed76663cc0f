package agenda

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

// maxAge is how long a published agenda counts. A scheduler that lives publishes more often.
const maxAge = time.Minute

// Path returns the file in a store in which a scheduler publishes its open slots as JSON, for other commands to see.
func Path(storeDir string) string { return filepath.Join(storeDir, ".scheduler", "agenda.json") }

// Published returns the open slots of the scheduler that works on a store, or nil if none does.
func Published(storeDir string) (slots []Slot) {
	if info, err := os.Stat(Path(storeDir)); err != nil || time.Since(info.ModTime()) > maxAge {
		return nil
	}
	if text, err := os.ReadFile(Path(storeDir)); err != nil || json.Unmarshal(text, &slots) != nil {
		return nil
	}
	return slots
}
