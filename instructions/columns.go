package instructions

import (
	"slices"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

// withType returns the header with these columns changed to a type.
func withType(h engine.Header, to engine.Type, columns ...int) engine.Header {
	if !slices.ContainsFunc(columns, func(column int) bool { return h[column].Type != to }) {
		return h
	}
	h = slices.Clone(h)
	for _, column := range columns {
		h[column].Type = to
	}
	return h
}

// columnsExcept returns the positions of the columns that are not among these, in order.
func columnsExcept(h engine.Header, these []int) []int {
	left := make([]bool, len(h))
	for _, column := range these {
		left[column] = true
	}
	var others []int
	for column := range h {
		if !left[column] {
			others = append(others, column)
		}
	}
	return others
}

func hasColumn(h engine.Header, name string) bool {
	_, err := h.Find(name)
	return err == nil
}

// columnsOrAll returns the positions of the columns that an option lists, or of all if it lists none.
func columnsOrAll(c *spec.Context, h engine.Header, columns []spec.Column) []int {
	if len(columns) == 0 {
		return engine.Positions(len(h))
	}
	return c.DistinctColumns(h, columns)
}

// lookupStream returns these columns of the stream that an option names.
func lookupStream(c *spec.Context, option *string, choice spec.Extracts, names ...string) engine.Rows {
	input, ok := c.Stream(c.At(option), *option, choice.Choice(false))
	if !ok {
		return engine.Rows{}
	}
	columns := make([]int, len(names))
	for i, name := range names {
		var err error
		if columns[i], err = input.Rows.Header.Find(name); err != nil {
			c.Errorf(c.At(option), "stream %s needs the columns %s: %v",
				phrase.Quote(*option), phrase.QuoteAll(names, "and"), err)
			return engine.Rows{}
		}
	}
	return input.Rows.Pick(columns)
}

// withConstant returns a stream with one more column, which has the same text in every row.
func withConstant(s engine.Rows, field engine.Field, text string) engine.Rows {
	return s.Map(s.Header.With(field), func(b *engine.Batch) error {
		b.Add(b.ConstantColumn(text))
		return nil
	})
}
