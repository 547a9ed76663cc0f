//go:build cgo

package sql

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// DuckDB's threads take rows in no set order. That shows in the order of groups, joined rows and ties, in the last
// digits of a floating-point sum, and in functions such as first and lag. The functions here read a query's plan, and
// allow threads only for what they know to be free of all that. Anything else, and so anything new, gets one thread.

// ignoresThreads reports whether a plan gives the same rows in the same order on any number of threads.
func ignoresThreads(plan gjson.Result) bool {
	return hasOneOrder(plan) && !slices.ContainsFunc(objects(plan), func(node gjson.Result) bool { return !givesSameRows(node) })
}

// givesSameRows reports whether a part of a plan gives the same rows, in some order, whatever the order of its input.
func givesSameRows(node gjson.Result) bool {
	operator, isOperator := strings.CutPrefix(node.Get("type").Str, "LOGICAL_")
	switch operator {
	case "DUMMY_SCAN", "PROJECTION", "FILTER", "ORDER_BY", "WINDOW", "CROSS_PRODUCT", "MATERIALIZED_CTE", "CTE_REF":
		return true
	case "COMPARISON_JOIN", "ANY_JOIN":
		return slices.Contains([]string{"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "MARK"}, node.Get("join_type").Str)
	case "UNION":
		return node.Get("setop_all").Bool()
	case "AGGREGATE_AND_GROUP_BY":
		return allExact(node.Get("groups"))
	case "DISTINCT":
		return node.Get("distinct_type").Str == "DISTINCT" && allExact(node.Get("distinct_targets"))
	case "LIMIT":
		return hasOneOrder(node)
	case "BOUND_AGGREGATE":
		return isExactAggregate(node)
	}
	if node.Get("expression_class").Str == "BOUND_WINDOW" {
		// Unlike a frame of ROWS, these take tied rows together.
		frame := node.Get("start").Str + node.Get("end").Str
		return !strings.Contains(frame, "ROWS") && !node.Get("arg_orders.0").Exists() &&
			(operator == "WINDOW_RANK" || operator == "WINDOW_RANK_DENSE" || isExactAggregate(node))
	}
	return !isOperator
}

func isExactAggregate(call gjson.Result) bool {
	exact := []string{"avg", "bool_and", "bool_or", "count", "count_if", "count_star", "max", "min", "sum"}
	return slices.Contains(exact, functionName(call)) && allExact(call.Get("children"))
}

// isExact reports whether an expression's values add up without rounding, and are equal only if they print the same.
// That is not so of 0.0 and -0.0, of intervals, or of text with a collation.
func isExact(expression gjson.Result) bool {
	exact := []string{
		"BOOLEAN", "TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT", "DECIMAL",
		"VARCHAR", "DATE", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE",
	}
	t := expression.Get("return_type")
	return slices.Contains(exact, t.Get("id").Str) && t.Get("type_info.collation").Str == ""
}

func allExact(expressions gjson.Result) bool {
	return !slices.ContainsFunc(expressions.Array(), func(e gjson.Result) bool { return !isExact(e) })
}

// hasOneOrder reports whether an operator gives a single row, or rows that are sorted so that only equal ones tie.
func hasOneOrder(operator gjson.Result) bool {
	switch operator.Get("type").Str {
	case "LOGICAL_PROJECTION", "LOGICAL_LIMIT":
		return hasOneOrder(operator.Get("children.0"))
	case "LOGICAL_MATERIALIZED_CTE":
		return hasOneOrder(operator.Get("children.1"))
	case "LOGICAL_ORDER_BY":
		return isKey(operator.Get("children.0"), plainColumns(operator.Get("orders.#.expression").Array()))
	}
	return isKey(operator, nil)
}

// isKey reports whether an operator's rows are equal if they agree in these columns.
func isKey(operator gjson.Result, columns []int) bool {
	includesFirst := func(n int) bool {
		for n > 0 && slices.Contains(columns, n-1) {
			n--
		}
		return n == 0
	}
	switch operator.Get("type").Str {
	case "LOGICAL_FILTER", "LOGICAL_WINDOW", "LOGICAL_DISTINCT":
		return isKey(operator.Get("children.0"), columns)
	case "LOGICAL_AGGREGATE_AND_GROUP_BY":
		return operator.Get("grouping_sets.#").Int() <= 1 && includesFirst(len(operator.Get("groups").Array()))
	case "LOGICAL_PROJECTION":
		var keys []gjson.Result
		expressions := operator.Get("expressions").Array()
		for column, expression := range expressions {
			if slices.Contains(columns, column) {
				keys = append(keys, expression)
			}
		}
		return includesFirst(len(expressions)) || isKey(operator.Get("children.0"), plainColumns(keys))
	}
	return false
}

// plainColumns returns the positions of the columns that some of the expressions just pass on.
func plainColumns(expressions []gjson.Result) (columns []int) {
	for _, e := range expressions {
		if e.Get("type").Str == "BOUND_REF" && isExact(e) {
			columns = append(columns, int(e.Get("index").Int()))
		}
	}
	return columns
}
