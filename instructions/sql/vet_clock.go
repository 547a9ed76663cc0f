//go:build cgo

package sql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	clockAdvice = "a script has no clock, so that a rerun gives the same result; " +
		`pass a parameter and write $name, or put addfield({Today} = date_trunc(meta.date, "day")) before the query`
	chanceAdvice = "a script has no randomness, so that a rerun gives the same result; " +
		"write md5(key) for a stable ID, or hash(key, $seed) for an order that a parameter varies"
)

var (
	// clockWords need no brackets. The parser takes them for columns, and so does DuckDB if there is such a column.
	clockWords     = []string{"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
	clockFunctions = []string{
		"ago", "current_date", "current_localtime", "current_localtimestamp", "get_current_time", "get_current_timestamp",
		"now", "pg_conf_load_time", "pg_postmaster_start_time", "today", "transaction_timestamp",
	}
	chanceFunctions = []string{"gen_random_uuid", "random", "setseed", "uuid", "uuidv4", "uuidv7"}
)

// vetRepeatable refuses a node of the query's tree that could give another result in the next run.
func vetRepeatable(node gjson.Result, isColumn func(name string) bool) error {
	if sample := node.Get("sample"); sample.IsObject() && sample.Get("seed").Int() < 0 {
		return errors.New("a sample without a seed differs from run to run; add one, as in USING SAMPLE 10% (bernoulli, 1)")
	}
	switch node.Get("type").Str {
	case "COLUMN_REF":
		name := strings.ToLower(node.Get("column_names.0").Str)
		if slices.Contains(clockWords, name) && node.Get("column_names.#").Int() == 1 && !isColumn(name) {
			return fmt.Errorf("%s is not available: %s", name, clockAdvice)
		}
	case "FUNCTION":
		switch name := strings.ToLower(node.Get("function_name").Str); {
		case slices.Contains(clockFunctions, name):
			return fmt.Errorf("%s() is not available: %s", name, clockAdvice)
		case slices.Contains(chanceFunctions, name):
			return fmt.Errorf("%s() is not available: %s", name, chanceAdvice)
		case name == "age" && countArguments(node) < 2:
			return fmt.Errorf("age() of one date counts up to today, but %s", clockAdvice)
		}
	}
	return nil
}

// countArguments includes the x of x.f(), which the parser takes for a schema, unless there is such a schema.
func countArguments(call gjson.Result) int {
	count := int(call.Get("arguments.#").Int())
	if !slices.Contains([]string{"", "main", "memory", "pg_catalog", "system", "temp"}, strings.ToLower(call.Get("schema").Str)) {
		count++
	}
	return count
}
