package engine

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/weft/weft/internal/phrase"
)

// Type says how a column's cells are read. Cells of a typed column are in plain form: 1234.5, ISO 8601, true.
type Type string

// A column from a file is Untyped; one that a script computes has one of the other types.
const (
	Untyped    Type = ""
	TextType   Type = "text"
	NumberType Type = "number"
	DateType   Type = "date"
	BoolType   Type = "boolean"
)

// Field describes one column.
type Field struct {
	Name string `json:"name"`
	Type Type   `json:"type,omitempty"`
	// Native is the type that a Parquet or JSON file stored an untyped column in. It means nothing to a script.
	// A writer of those formats uses it again if the cells still fit.
	Native Type `json:"native,omitempty"`
	// Float marks a Native number that Parquet stored in floating point.
	Float bool `json:"float,omitempty"`
	// Places is how many decimal places the script has rounded the numbers to. Cells leave out their last zeros, so
	// they may all show fewer.
	Places int `json:"places,omitempty"`
	// Fixed is the type that schema gave the column, if any. Type is then that of Fixed.
	Fixed Fixed `json:"fixed,omitempty"`
	// FromCells marks text that a script has picked or cut out of cells, as {Clicks} ?? "0" does, without str.
	FromCells bool `json:"from_cells,omitempty"`
}

// HasNotation reports whether the column's numbers and dates may still be spelled as in their file.
func (f Field) HasNotation() bool { return f.Type == Untyped || f.Type == TextType && f.FromCells }

// Header lists a table's columns. It is shared, so clone it before a change.
type Header []Field

// NewHeader returns untyped columns with these names.
func NewHeader(names ...string) Header {
	header := make(Header, len(names))
	for i, name := range names {
		header[i].Name = name
	}
	return header
}

// Names returns the names in order.
func (h Header) Names() []string {
	names := make([]string, len(h))
	for i, field := range h {
		names[i] = field.Name
	}
	return names
}

// With returns a new header with these fields added at the end.
func (h Header) With(fields ...Field) Header { return slices.Concat(h, fields) }

// Pick returns a new header of these columns.
func (h Header) Pick(columns []int) Header { return pick(h, columns) }

// Exact returns the position of the column spelled exactly so, or -1.
func (h Header) Exact(name string) int {
	return slices.IndexFunc(h, func(f Field) bool { return f.Name == name })
}

// Find returns the column spelled exactly so; failing that, the only one that differs in letter case, surrounding
// spaces or Unicode form.
func (h Header) Find(name string) (int, error) {
	if i := h.Exact(name); i >= 0 {
		return i, nil
	}
	var alike []int
	folded := FoldName(name)
	for i, field := range h {
		if FoldName(field.Name) == folded {
			alike = append(alike, i)
		}
	}
	switch len(alike) {
	case 1:
		return alike[0], nil
	case 0:
		return 0, fmt.Errorf("there is no column %q; %s", name, phrase.Suggest(name, h.Names()))
	}
	return 0, fmt.Errorf("column %q could be %s; spell it exactly", name, phrase.QuoteAll(h.Pick(alike).Names(), "or"))
}

// FoldName returns what two spellings of one column name have in common.
func FoldName(name string) string {
	return norm.NFC.String(cases.Fold().String(strings.TrimSpace(name)))
}

// Positions returns 0 to n-1: all the columns of a header, in order.
func Positions(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func pick[S ~[]E, E any](all S, positions []int) S {
	picked := make(S, len(positions))
	for i, position := range positions {
		picked[i] = all[position]
	}
	return picked
}
