//go:build cgo

package sql

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// DuckDB changes some values without a word:
//
//   - Where decimals meet, as in CASE or UNION, and their digits add up to more than 38, it drops places. A sum
//     always counts as 38 digits, so coalesce(sum(a), sum(b)) is enough.
//   - It casts a quoted number, lag's default or a recursive step to the other side's places.
//   - It cuts a median to the places of its column.
//   - It takes a clock time that comes twice for the second, where weft takes the first.
//
// All of these show in the query's plan. So the plan is read before the query runs. If it has any, the query is
// rewritten (rewrite.go) and planned again, and whatever is left then is an error.

// exact returns a query that means the same and changes no value, and its plan.
func (db *database) exact(query string, zone *time.Location) (*findings, error) {
	found, err := db.inspect(query, zone)
	if err != nil || found.loss == nil && !found.castsClockTime {
		return found, err
	}
	if query, err = db.rewrite(query, found); err == nil {
		var left *findings
		if left, err = db.inspect(query, zone); err == nil {
			return left, left.loss
		}
	}
	return nil, errors.Join(found.loss, err)
}

// findings is what a plan shows.
type findings struct {
	query string
	plan  gjson.Result
	zone  *time.Location

	loss           error // says how the query would change a value
	castsClockTime bool  // it has a cast to TIMESTAMPTZ
	mostPlaces     int
	marked         map[string]numberType // the decimals among the expressions that rewrite has marked
}

func (db *database) inspect(query string, zone *time.Location) (*findings, error) {
	text, err := db.text("SELECT json_serialize_plan(" + quoteText(query) + ", optimize := false)")
	if err != nil {
		return nil, err
	}
	plan := gjson.Parse(text)
	if plan.Get("error").Bool() {
		return nil, fmt.Errorf("the query's plan cannot be checked for rounding: %s", plan.Get("error_message").Str)
	}
	f := &findings{query: query, plan: plan.Get("plans.0"), zone: zone, marked: map[string]numberType{}}
	for _, node := range objects(plan) {
		err = cmp.Or(err, f.add(node))
	}
	return f, err
}

var interpolating = []string{"mad", "median", "quantile_cont"}

func (f *findings) add(node gjson.Result) error {
	result := node.Get("return_type")
	if !result.Exists() {
		return nil
	}
	to := numberTypeOf(result)
	f.mostPlaces = max(f.mostPlaces, to.places)
	switch name := functionName(node); {
	case name == castFunction:
		f.addCast(node, to)
	case slices.Contains(interpolating, name) && to.isDecimal:
		f.loss = fmt.Errorf("%s would be cut to the places of its column; cast the column to DOUBLE", name)
	case slices.Contains(clockFunctions, name), name == "age" && node.Get("children.#").Int() == 1:
		return wrongName{fmt.Errorf("%s() is not available: %s", name, clockAdvice)}
	}
	if mark := node.Get("case_checks.0.when_expr.children.0.value.value").Str; strings.HasPrefix(mark, markPrefix) && to.isDecimal {
		other := f.marked[mark]
		f.marked[mark] = numberType{true, max(to.whole, other.whole), max(to.places, other.places)}
	}
	return nil
}

func functionName(call gjson.Result) string { return call.Get("qname.path|@reverse|0").Str }

const castFunction = "__cast"

func (f *findings) addCast(cast gjson.Result, to numberType) {
	operand := cast.Get("children.0")
	fromID, toID := cast.Get("arguments.0.id").Str, cast.Get("return_type.id").Str
	literal := operand.Get("value.value")
	if toID == "TIMESTAMP WITH TIME ZONE" && (fromID == "TIMESTAMP" || fromID == "VARCHAR") && f.zone != time.UTC {
		if f.isWritten(cast, to) {
			f.castsClockTime = true
		} else if f.mayComeTwice(operand) {
			f.loss = errors.New("a time without an offset meets one with an offset; cast it with ::TIMESTAMPTZ or AT TIME ZONE")
		}
		return
	}
	from := numberTypeOf(cast.Get("arguments.0"))
	f.mostPlaces = max(f.mostPlaces, from.places)
	if n, _, err := scalar.ParseNumber(literal.Str, scalar.Point); err == nil && fromID == "VARCHAR" {
		from.places = n.Trim().Scale()
	} else if fromID == "DOUBLE" && to.isDecimal && !strings.Contains(strings.ToUpper(f.query), "SUMMARIZE") {
		from.places = typing.MaxPrecision
	}
	if (to.isDecimal || strings.Contains(toID, "INT") && toID != "INTERVAL") && from.places > to.places && !f.isWritten(cast, to) {
		f.loss = fmt.Errorf("the query would round %s to %d decimal places, to suit a value that it is combined with; "+
			"cast both to one type, such as DECIMAL(38, %d)", cmp.Or(f.textOf(cast), "a number"), to.places, min(from.places, 18))
	}
}

// mayComeTwice is false of a constant time that the zone's clocks show only once.
func (f *findings) mayComeTwice(operand gjson.Result) bool {
	for operand.Get("qname.path.0").Str == castFunction {
		operand = operand.Get("children.0")
	}
	value := operand.Get("value.value")
	d, _, err := scalar.ParseDate(value.Str, scalar.UnknownOrder)
	if value.Type == gjson.Number {
		d = scalar.LocalOf(time.UnixMicro(value.Int()).UTC())
	}
	first := d.Time(f.zone)
	_, before := first.Zone()
	_, after := first.Add(24 * time.Hour).Zone()
	second := first.Add(time.Duration(before-after) * time.Second)
	return !value.Exists() || err == nil && second.After(first) && scalar.LocalOf(second) == d
}

var writtenCast = regexp.MustCompile(`(?i)^(::|(try_)?cast\b|timestamp)`)

// isWritten reports whether the query asks for a cast. One that DuckDB adds takes the place of its operand, and if it
// is there to unite decimals, it is to the full width.
func (f *findings) isWritten(cast gjson.Result, to numberType) bool {
	text, operand := f.textOf(cast), cast.Get("children.0")
	return writtenCast.MatchString(text) && cast.Get("query_location").Raw != operand.Get("query_location").Raw &&
		(to.whole+to.places < typing.MaxPrecision || strings.Contains(text, "38"))
}

// textOf returns the part of the query that an expression was made from, if the plan tells.
func (f *findings) textOf(node gjson.Result) string {
	start, size := node.Get("query_location").Uint(), node.Get("query_location_length").Uint()
	if start >= uint64(len(f.query)) || start+size > uint64(len(f.query)) {
		return ""
	}
	return f.query[start : start+size]
}

// numberType is the size of a decimal, or of the decimals in a list. It is zero for any other type.
type numberType struct {
	isDecimal     bool
	whole, places int
}

func numberTypeOf(t gjson.Result) numberType {
	for t.Get("type_info.child_type").Exists() {
		t = t.Get("type_info.child_type")
	}
	places := int(t.Get("type_info.scale").Int())
	return numberType{t.Get("id").Str == "DECIMAL", int(t.Get("type_info.width").Int()) - places, places}
}
