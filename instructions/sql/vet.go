//go:build cgo

package sql

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

const sandboxAdvice = "a query reaches no file, network, extension or setting, so give other data as streams"

// pureTableFunctions make rows from their arguments alone. The others read files or the database's own state, or
// change it, as enable_logging does.
var pureTableFunctions = []string{"generate_series", "json_each", "json_tree", "range", "repeat", "repeat_row", "unnest"}

// barredNames read settings, or bind a query that is given as text and so has not been vetted.
var barredNames = []string{"current_setting", "json_serialize_plan", "pg_settings"}

// vet finds what is wrong with a query before any row is read. It has DuckDB parse the query, which runs none of it.
func vet(query string, params map[string]string, isColumn func(name string) bool) error {
	if strings.ContainsRune(query, 0) {
		return errors.New("the query holds a NUL character; write chr(0) instead")
	}
	tree, err := parse(query)
	switch {
	case err != nil:
		return err
	case tree.Get("error_type").Str == "parser":
		return fmt.Errorf(`the query cannot be parsed: %s; correct it, with a column as "Name" and a parameter as $name`,
			tree.Get("error_message").Str)
	case tree.Get("error").Bool() || tree.Get("statements.#").Int() != 1:
		return errors.New("sql takes exactly one SELECT statement, and a PIVOT in it must list its values with IN; " +
			"use WITH for steps in between")
	}
	for _, node := range objects(tree) {
		err = cmp.Or(err, vetRepeatable(node, isColumn), vetNode(node, params))
	}
	return err
}

// parser is an empty database that stays open, since opening one takes over 10 ms.
var (
	parser  = sync.OnceValues(func() (*database, error) { return openDatabase() })
	parsing sync.Mutex
)

func parse(query string) (gjson.Result, error) {
	db, err := parser()
	if err != nil {
		return gjson.Result{}, err
	}
	parsing.Lock()
	defer parsing.Unlock()
	tree, err := db.text("SELECT json_serialize_sql(" + quoteText(query) + ")")
	return gjson.Parse(tree), err
}

// objects returns every object in some JSON, each before those within it.
func objects(node gjson.Result) (all []gjson.Result) {
	if node.IsObject() {
		all = append(all, node)
	}
	for _, child := range node.ForEach {
		if child.Type == gjson.JSON {
			all = append(all, objects(child)...)
		}
	}
	return all
}

func vetNode(node gjson.Result, params map[string]string) error {
	switch node.Get("type").Str {
	case "TABLE_FUNCTION":
		if name := strings.ToLower(node.Get("function.function_name").Str); !slices.Contains(pureTableFunctions, name) {
			return fmt.Errorf("the table function %s is not available; %s", phrase.Quote(name), sandboxAdvice)
		}
	case "FUNCTION", "BASE_TABLE":
		name := strings.ToLower(node.Get("function_name").Str + node.Get("table_name").Str)
		if slices.Contains(barredNames, name) {
			return fmt.Errorf("%s is not available; %s", name, sandboxAdvice)
		}
	case "VALUE_PARAMETER":
		name := node.Get("identifier").Str
		if _, given := params[name]; !given {
			return unknownParam(name, slices.Sorted(maps.Keys(params)))
		}
	}
	return nil
}

func unknownParam(name string, known []string) error {
	if scalar.AllDigits(name) {
		return errors.New("parameters have names here; write $name" + phrase.Advice(", and give it with --param", ""))
	}
	advice := phrase.Advice("give it with --param, or in the stream's settings", "give it a value")
	if near, ok := phrase.Nearest(name, known); ok {
		advice = "write $" + near
	}
	return fmt.Errorf("there is no parameter %s; %s", phrase.Quote(name), advice)
}
