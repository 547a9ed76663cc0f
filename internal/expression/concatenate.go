package expression

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
)

func (b *binder) concatenate(x, y value) value {
	parts := x.parts
	if parts == nil {
		parts = []value{x}
	}
	parts = append(slices.Clip(parts), y)
	if len(parts) > maxParts {
		parts = []value{x, y}
	}
	evals := make([]eval[string], len(parts))
	for i, part := range parts {
		evals[i] = evalOf[string](part)
	}
	v := b.derive(kindText, concatenation(evals), x, y)
	if v.column == 0 {
		return v
	}
	v.parts = parts
	if i := slices.IndexFunc(parts, func(part value) bool { return part.source != nil }); i >= 0 {
		v.source = parts[i].source
	}
	if slices.ContainsFunc(parts, setsSeparator) {
		v.source = nil
	}
	return v
}

// maxParts keeps the binding of a very long concatenation linear.
const maxParts = 32

// setsSeparator reports whether v is a printed number, or constant text that could become a decimal mark or part a day
// from a month. Text with such a piece in it is spelled the script's way and not the file's.
func setsSeparator(v value) bool {
	text, _ := v.constantText()
	return v.mayHavePoint || strings.ContainsAny(text, ".,/")
}

func concatenation(parts []eval[string]) eval[string] {
	return func(f *frame) []string {
		columns := make(engine.Segments, len(parts))
		for p, part := range parts {
			columns[p] = spread(f, part(f))
		}
		if columns.Size() > maxTextBytes {
			dropLongRows(f, columns)
		}
		return columns.Joined(f.batch.Arena, f.len, 0)
	}
}

// dropLongRows fails the rows that would be too long, and empties their parts.
func dropLongRows(f *frame, columns engine.Segments) {
	for p, texts := range columns {
		columns[p] = slices.Clone(texts)
	}
	for w := f.work(&value{}); w.row < f.len; w.row++ {
		if columns.RowSize(w.row) <= maxTextBytes {
			continue
		}
		w.failWith(errTextTooLong)
		for _, texts := range columns {
			texts[w.row] = ""
		}
	}
}
