package instructions

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/phrase"
)

// Hint ends the error about a name that is no instruction, with what to write instead. Known is the names that
// it could be a misspelling of.
func Hint(name string, known []string) string {
	if lower := strings.ToLower(name); foreignHint(lower) != "" && Find(lower) == nil {
		return foreignHint(lower)
	}
	if near, ok := phrase.Nearest(name, known); ok {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "`weft help instructions` lists those that there are"
}

// foreignHint knows what Adverity, petl, pandas, dplyr and SQL call things.
func foreignHint(name string) string {
	switch name {
	case "addfieldx", "addfields", "addcolumn", "assign", "mutate", "withcolumn", "with_columns":
		return "write addfield({New} = value)"
	case "metaaddfield":
		return "write addfield({New} = meta.date), or meta.stream, .extract, .scheduled, .tags or .source"
	case "convertx", "convertall", "update", "apply", "astype":
		return "write convert({Column} = value)"
	case "replace", "sub":
		return `write convert({Column} = replace({Column}, "old", "new"))`
	case "fillna":
		return "write convert({Column} = {Column} ?? value), or filldown(columns)"
	case "selecteq", "selectne", "selectgt", "selectge", "selectlt", "selectle", "selectx", "filter", "where", "query":
		return `write select with a condition, as in select({Column} == "value")`
	case "selectin", "selectnotin":
		return `write select({Column} in ["a", "b"])`
	case "dropna", "selectnotnone":
		return "write select({Column} is not None)"
	case "sql":
		return `this program was built without it; its source needs import _ "github.com/weft/weft/instructions/sql"`
	case "if":
		return "a script has no branches, so keep rows with select(condition), or write addfield({New} = a if condition else b)"
	case "mergesort":
		return "write append(streams) and then sort(keys)"
	case "cat", "union", "concat", "stack", "bind_rows":
		return `write append(["stream"]), which stacks rows by column name`
	case "recast", "pivot_table", "pivot_wider", "unstack":
		return "write pivot(keys, column, sum({Value}))"
	case "unpivot", "pivot_longer":
		return "write melt(keys)"
	case "merge", "lookup", "vlookup", "leftjoin", "left_join", "innerjoin", "inner_join", "outerjoin", "antijoin":
		return `write join(how = "left", streams = ["stream"], keys = ["Column"]), with the how that you need`
	case "groupby", "group_by", "agg", "summarize", "summarise":
		return `write aggregate(by = ["Column"], {Total} = sum({Value}))`
	case "sum", "count", "avg", "min", "max", "median", "first", "last", "count_distinct":
		return "it is an aggregate, as in aggregate({Result} = " + name + "({Value})); `weft help aggregate` has them all"
	case "sort_values", "order_by", "orderby", "arrange":
		return "write sort(keys)"
	case "drop_duplicates", "unique", "dedupe":
		return "write distinct(keys)"
	case "drop", "drop_columns":
		return "write cutout(columns)"
	case "limit", "top":
		return "write head(rows)"
	case "explode":
		return "write splitdown(column, separator)"
	case "cumsum":
		return "write sumup({Total} = {Value})"
	case "assert":
		return "write expect(condition)"
	case "print":
		return "to see the rows after each step, run `weft preview SCRIPT INPUT`"
	case "read_csv", "to_csv", "fromcsv", "tocsv":
		return "files are named on the command line, as in `weft run SCRIPT INPUT -o OUTPUT`"
	}
	return ""
}
