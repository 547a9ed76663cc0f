//go:build cgo

package sql

import (
	"slices"
	"strings"
	"testing"
)

// A new DuckDB may bring new functions. Each that it does not call consistent must be refused, or listed here.
func TestEveryVolatileFunctionIsKnown(t *testing.T) {
	// These read only the query and its own fresh database.
	harmless := strings.Fields(`current_connection_id current_database current_query current_query_id current_schema
		current_schemas current_transaction_id currval error getvariable in_search_path nextval setval sleep_ms stats
		txid_current vector_type write_log`)
	db, err := parser()
	if err != nil {
		t.Fatal(err)
	}
	names, err := db.text(`SELECT string_agg(DISTINCT function_name, ' ') FROM duckdb_functions()
		WHERE stability <> 'CONSISTENT' OR regexp_matches(macro_definition, 'now\(|current_(date|time)|random\(|uuid\(')`)
	if err != nil || !strings.Contains(names, "random") {
		t.Fatal(names, err)
	}
	for name := range strings.FieldsSeq(names) {
		if !slices.Contains(slices.Concat(clockFunctions, chanceFunctions, barredNames, harmless), name) {
			t.Errorf("%s may differ from run to run", name)
		}
	}
}
