//go:build cgo

package sql

import (
	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// setParams gives each $name of a query its value. They are variables, not bound parameters, so that the query's plan
// can be read with its final types.
func (db *database) setParams(query string, params map[string]string) error {
	statement, err := db.Prepare(query)
	if err != nil {
		return err
	}
	defer duckdb.DestroyPrepare(statement)
	for i := duckdb.IdxT(1); i <= duckdb.NParams(*statement); i++ {
		name := duckdb.ParameterName(*statement, i)
		value, cast := typedParam(params[name])
		if value != "" && duckdb.ParamType(*statement, i) == duckdb.TypeVarchar {
			value, cast = params[name], "$1"
		}
		var arguments []any
		if value != "" {
			arguments = []any{value}
		}
		if _, err := db.Exec("SET VARIABLE "+quoteName(name)+" = "+cast, arguments...); err != nil {
			return err
		}
	}
	return nil
}

// typedParam types a parameter as it would a cell. It returns the value in plain form, and the cast of $1 to its type.
func typedParam(text string) (value, cast string) {
	var profile typing.Profile
	profile.AddCells(engine.PlainColumn([]string{text}), []string{text})
	t := profile.Type()
	n, _ := scalar.PlainNotation.Number(text)
	d, err := scalar.PlainNotation.Date(text)
	switch {
	case text == "":
		return "", "NULL"
	case t.IsNumber():
		return n.String(), "$1::" + typeName(t, 1)
	case (t.Kind == typing.Date || t.Kind == typing.Time) && err == nil:
		return d.String(), "$1::" + typeName(t, 1)
	}
	return text, "$1"
}
