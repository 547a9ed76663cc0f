//go:build cgo

package sql

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// wrap returns a query in which each expression takes the place of x in the SQL that wrapper gives for it.
func (db *database) wrap(query string, wrapper func(expr, slot) string) (string, error) {
	w := &wrapping{db: db, wrapper: wrapper}
	var tree map[string]any
	w.decode(w.parse(query), &tree)
	w.visit(tree, slot{}, "")
	query = w.print(expr(tree).json())
	return query, w.err
}

type wrapping struct {
	db      *database
	wrapper func(expr, slot) string
	err     error
}

// visit returns a part of the tree, which stands under a key of its object, with its expressions wrapped.
func (w *wrapping) visit(node any, in slot, key string) any {
	switch node := node.(type) {
	case []any:
		for i, item := range node {
			node[i] = w.visit(item, in, key)
		}
	case map[string]any:
		if node["class"] != nil {
			return map[string]any(w.visitExpr(node, in, key == "select_list"))
		}
		for key, child := range node {
			node[key] = w.visit(child, in, key)
		}
	}
	return node
}

func (w *wrapping) visitExpr(e expr, in slot, isColumn bool) expr {
	alias := e["alias"]
	e["alias"] = ""
	before, sql := e.json(), w.wrapper(e, in)
	for field, child := range e {
		if field != "type_expr" {
			e[field] = w.visit(child, slot{e, field}, field)
		}
	}
	if sql != "x" {
		inner := e.json()
		e = nil
		w.decode(gjson.Get(w.selecting(sql, inner), "statements.0.node.select_list.0").Raw, &e)
	}
	// A column without an alias is named after its expression, and keeps that name.
	if isColumn && (alias == "" || alias == nil) && e.json() != before && !strings.Contains(before, `"STAR"`) {
		alias = strings.TrimPrefix(w.print(w.selecting("x", before)), "SELECT ")
	}
	if e != nil && alias != nil {
		e["alias"] = alias
	}
	return e
}

var (
	// places are left out of a tree, so that equal expressions are equal.
	places  = regexp.MustCompile(`,"query_location(_length)?":\d+`)
	columnX = regexp.MustCompile(`\{"class":"COLUMN_REF"[^{}]*\}`)
)

// selecting returns the tree of a SELECT of some SQL, with another tree in the place of its x.
func (w *wrapping) selecting(sql, x string) string {
	return columnX.ReplaceAllLiteralString(w.parse("SELECT "+sql), x)
}

func (w *wrapping) parse(query string) string {
	tree, err := w.db.text("SELECT json_serialize_sql(" + quoteText(query) + ")")
	w.err = cmp.Or(w.err, err)
	return places.ReplaceAllString(tree, "")
}

func (w *wrapping) decode(tree string, into any) {
	decoder := json.NewDecoder(strings.NewReader(tree))
	decoder.UseNumber()
	w.err = cmp.Or(w.err, decoder.Decode(into))
}

func (w *wrapping) print(tree string) string {
	query, err := w.db.text("SELECT json_deserialize_sql(" + quoteText(tree) + ")")
	w.err = cmp.Or(w.err, err)
	return query
}
