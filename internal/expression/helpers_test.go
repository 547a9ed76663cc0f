package expression_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/weft/weft/internal/diagnostic"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/syntax"
)

func testScope() *expression.Scope {
	vienna, err := time.LoadLocation("Europe/Vienna")
	if err != nil {
		panic(err)
	}
	return &expression.Scope{
		Params: map[string]string{"vat": "1.19", "market": "DE", "since": "2026-02-01"},
		Meta: expression.Meta{
			Stream: "ads", Extract: 3, Date: time.Date(2026, 1, 31, 23, 30, 0, 0, time.UTC), Tags: []string{"daily", "eu"},
		},
		Zone: vienna,
	}
}

// cells splits rows that are written as "a|b;c|d". There are always the three columns a, b and c.
func cells(rows string) [][]string {
	var all [][]string
	for row := range strings.SplitSeq(rows, ";") {
		all = append(all, strings.Split(row+"||", "|")[:3])
	}
	return all
}

var abc = engine.NewHeader("a", "b", "c")

func parse(text string) (*syntax.Node, error) {
	root, errs := syntax.ParseExpression("expression", text)
	return root, errs.Err()
}

func bind(source string, header engine.Header) (*expression.Program, error) {
	e, err := parse(source)
	if err != nil {
		return nil, err
	}
	return expression.Bind(e, header, testScope())
}

// evaluate runs a program on batches of a size, which share one arena as a worker's do.
func evaluate(p *expression.Program, rows [][]string, size int, notations ...*scalar.Notation) ([]string, error) {
	var arena engine.Arena
	var results []string
	for start := 0; start < len(rows); start += size {
		arena.Reset()
		b := engine.RowsBatch(&arena, len(rows[0]), rows[start:min(start+size, len(rows))])
		b.From(&engine.Source{Name: "in.csv", Notations: notations}, int64(start+2))
		column, err := p.Column(b)
		if err != nil {
			return nil, err
		}
		b.Columns = []engine.Column{column}
		for _, row := range b.Rows() {
			results = append(results, row[0])
		}
	}
	return results, nil
}

// outcome returns the results joined by ";", or the error. It must be the same for every batch size.
func outcome(t rapid.TB, source string, header engine.Header, rows [][]string, notations ...*scalar.Notation) string {
	t.Helper()
	p, err := bind(source, header)
	if err != nil {
		return "script error: " + located(err)
	}
	var first string
	for i, size := range []int{len(rows), 1, 2} {
		results, err := evaluate(p, rows, size, notations...)
		got := strings.Join(results, ";")
		if err != nil {
			got = "data error: " + err.Error()
		}
		if i == 0 {
			first = got
		} else if got != first {
			t.Errorf("%s in batches of %d:\n got %s\nwant %s", source, size, got, first)
		}
	}
	return first
}

// located gives each error a line that starts with its offset.
func located(err error) string {
	list, ok := errors.AsType[diagnostic.List](err)
	if !ok {
		return "no offset: " + err.Error()
	}
	var lines []string
	for _, d := range list {
		lines = append(lines, fmt.Sprintf("%d: %s", d.Span.Start, d.Message))
	}
	return strings.Join(lines, "\n")
}

// example is an expression over the columns a, b and c, its rows, and its results.
type example struct{ source, rows, want string }

func checkAll(t *testing.T, examples []example, notations ...*scalar.Notation) {
	t.Helper()
	for _, e := range examples {
		if got := outcome(t, e.source, abc, cells(e.rows), notations...); got != e.want {
			t.Errorf("%s on %q:\n got %s\nwant %s", e.source, e.rows, got, e.want)
		}
	}
}

// notations returns those of a file that has settled its decimal mark and date order.
func notations(mark scalar.DecimalMark, order scalar.DateOrder, columns int) []*scalar.Notation {
	return slices.Repeat([]*scalar.Notation{{
		Decimal: func() (scalar.DecimalMark, error) { return mark, nil },
		Order:   func() (scalar.DateOrder, error) { return order, nil },
	}}, columns)
}
