//go:build cgo

package database

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"
)

func TestANewDuckDBFileHasTheFormatOfDuckDB1(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.duckdb")
	for _, table := range []string{"first", "later"} {
		conn, err := Open(t.Context(), path, false)
		if err != nil {
			t.Fatal(err)
		}
		_, err = conn.Exec(t.Context(), "CREATE TABLE "+table+" AS SELECT 1 AS n")
		conn.Close()
		file, _ := os.ReadFile(path)
		// The version follows a checksum and the word DUCK.
		if version := binary.LittleEndian.Uint64(file[12:]); err != nil || version != 64 {
			t.Errorf("after the %s table, got the storage version %d and %v", table, version, err)
		}
	}
}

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
