//go:build cgo

package sql

import (
	"slices"

	"github.com/weft/weft/instructions/spec"
)

// mayRead returns whether a query may read the columns of a name, so that the others need be neither typed nor held.
// A query that reaches columns without naming them, as with a star, may read all.
func mayRead(query string, inputs []spec.Input) func(column string) bool {
	tree, err := parse(query)
	all := err != nil
	words, known := map[string]bool{}, map[string]bool{}
	var tables, aliases, values []string
	for _, input := range inputs {
		known[sqlName(input.Name)] = true
	}
	for _, node := range objects(tree) {
		word := func(path string) string { return sqlName(node.Get(path).Str) }
		for _, path := range []string{"column_names", "using_columns", "qualified_name.path"} {
			for _, name := range node.Get(path).Array() {
				words[sqlName(name.Str)] = true
			}
		}
		for _, name := range node.Get("cte_map.map.#.key").Array() {
			known[sqlName(name.Str)] = true
		}
		switch node.Get("type").Str {
		case "STAR", "POSITIONAL_REFERENCE", "PIVOT", "SHOW_REF":
			all = true
		case "JOIN":
			all = all || word("ref_type") == "natural"
		case "BASE_TABLE":
			all = all || node.Get("column_name_alias.0").Exists() || word("schema_name") != ""
			tables, aliases = append(tables, word("table_name")), append(aliases, word("alias"), word("table_name"))
		case "COLUMN_REF":
			values = append(values, word("column_names|@reverse|0"))
		case "FUNCTION", "WINDOW_AGGREGATE":
			values = append(values, word("schema")) // the x of x.f()
		}
	}
	// DuckDB's own tables list all columns, and a table's name as a value stands for its whole row.
	all = all || slices.ContainsFunc(tables, func(name string) bool { return !known[name] }) ||
		slices.ContainsFunc(values, func(name string) bool { return name != "" && slices.Contains(aliases, name) })
	return func(column string) bool { return all || words[sqlName(column)] }
}
