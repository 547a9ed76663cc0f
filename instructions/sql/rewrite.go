//go:build cgo

package sql

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/typing"
)

// clockMacros returns statements that make a clock time that comes twice the first of the two. A macro named
// timezone takes the place of the function behind AT TIME ZONE, and rewrite puts weft_with_offset inside each cast to
// TIMESTAMPTZ.
func clockMacros(query string, zone *time.Location) string {
	if query = strings.ToLower(query); !strings.Contains(query, "zone") && !strings.Contains(query, "timestamptz") {
		return ""
	}
	return `
		CREATE MACRO weft_first(z, t, shift) AS
			CASE WHEN system.main.timezone(z, t - shift) = system.main.timezone(z, t) THEN t - shift ELSE t END;
		CREATE MACRO weft_shift(z, t) AS to_seconds(86400 +
			epoch(system.main.timezone(z, t - INTERVAL 24 HOUR)) - epoch(system.main.timezone(z, t)));
		CREATE MACRO timezone
			(z VARCHAR, t TIMESTAMP) AS weft_first(z, system.main.timezone(z, t), weft_shift(z, system.main.timezone(z, t))),
			(z, t) AS system.main.timezone(z, t),
			(t) AS system.main.timezone(t);
		CREATE MACRO weft_with_offset(t) AS CASE WHEN regexp_matches(t::VARCHAR, '[ T]\d+:[\d:.]+\s*$')
			THEN timezone(` + quoteText(zone.String()) + `, TRY_CAST(t::VARCHAR AS TIMESTAMP))::VARCHAR ELSE t::VARCHAR END;`
}

// markPrefix starts the text by which an expression is found again in the plan.
const markPrefix = "weft mark "

// rewrite returns the query with casts that keep DuckDB from changing values.
//
// Sums, arithmetic and casts are what make decimals wider than the inputs. Each is cast to a type with its own places
// and few enough digits before the point that the plan's most places still fit beside them. A value that is too large
// for that is an error when the query runs.
//
// To learn their types, the query is planned with a mark on each. A cast can give the expressions around it more
// places, so this is repeated until the types stay the same.
func (db *database) rewrite(query string, found *findings) (string, error) {
	types := &findings{mostPlaces: found.mostPlaces}
	cast := func(e expr, in slot, x string) string {
		t, whole := types.marked[e.mark()], typing.MaxPrecision-types.mostPlaces
		switch {
		case t.isDecimal && in.interpolates(e):
			x += "::DOUBLE"
		case t.whole > whole && e.mayWiden():
			x += fmt.Sprintf("::DECIMAL(%d, %d)", whole+t.places, t.places)
		}
		if found.castsClockTime && in.castsToInstant() {
			return "weft_with_offset(" + x + ")"
		}
		return x
	}
	for round, settled := 0, found.loss == nil; !settled; round++ {
		marked, err := db.wrap(query, func(e expr, in slot) string {
			if e.mayWiden() || in.interpolates(e) {
				return cast(e, in, "(CASE WHEN "+quoteText(e.mark())+" IS NULL THEN NULL ELSE x END)")
			}
			return "x"
		})
		if err != nil {
			return "", err
		}
		next, err := db.inspect(marked, found.zone)
		if err != nil || round == mostRounds {
			return "", cmp.Or(err, errors.New("its expressions are nested too deeply to be cast for you"))
		}
		settled, types = next.mostPlaces == types.mostPlaces && maps.Equal(next.marked, types.marked), next
	}
	return db.wrap(query, func(e expr, in slot) string { return cast(e, in, "x") })
}

const mostRounds = 20

// expr is an expression in DuckDB's syntax tree.
type expr map[string]any

func (e expr) name() string {
	name, _ := e["function_name"].(string)
	return strings.ToLower(name)
}

func (e expr) mayWiden() bool {
	return e["class"] == "CAST" || slices.Contains([]string{"sum", "+", "-", "*"}, e.name())
}

// json returns the expression as text.
func (e expr) json() string {
	text, _ := json.Marshal(e) // it was decoded from JSON
	return string(text)
}

// mark is the same for equal expressions, so that one in the select list still matches its twin in GROUP BY.
func (e expr) mark() string {
	return fmt.Sprintf("%s%x", markPrefix, sha256.Sum256([]byte(strings.ToLower(e.json()))))
}

// slot is where an expression stands: in a field of the nearest expression around it, if there is one.
type slot struct {
	parent expr
	field  string
}

// interpolates reports whether e gives the values of a median or the like, and not its fraction.
func (s slot) interpolates(e expr) bool {
	return slices.Contains(interpolating, s.parent.name()) && (s.field == "arguments" || s.field == "order_bys") &&
		strings.Contains(e.json(), `"COLUMN_REF"`)
}

func (s slot) castsToInstant() bool {
	target, _ := s.parent["type_expr"].(map[string]any)
	name, _ := target["type_name"].(string)
	return s.field == "child" && (strings.EqualFold(name, "TIMESTAMPTZ") || strings.EqualFold(name, "TIMESTAMP WITH TIME ZONE"))
}
