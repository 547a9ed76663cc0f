//go:build cgo

package database

import (
	"os"
	"path/filepath"
	"testing"
)

// An empty file is no database, so a second worker that met one would fail.
func TestANewDuckDBFileIsNeverSeenEmpty(t *testing.T) {
	for range 5 {
		path, firstSize := filepath.Join(t.TempDir(), "new.duckdb"), make(chan int64, 1)
		go func() {
			for t.Context().Err() == nil {
				if info, err := os.Stat(path); err == nil {
					firstSize <- info.Size()
					return
				}
			}
		}()
		conn, err := Open(t.Context(), path, false)
		if err != nil {
			t.Fatal(err)
		}
		conn.Close()
		if left, _ := os.ReadDir(filepath.Dir(path)); <-firstSize == 0 || len(left) != 1 {
			t.Fatalf("the file was empty at first, or is not alone: %v", left)
		}
	}
}
