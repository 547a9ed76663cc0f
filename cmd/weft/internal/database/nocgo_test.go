//go:build !cgo

package database_test

import (
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/database"
)

func TestDuckDBSaysThatItNeedsCgo(t *testing.T) {
	if err := database.Check("warehouse.duckdb"); err == nil || !strings.Contains(err.Error(), "without cgo") {
		t.Errorf("got %v", err)
	}
}
