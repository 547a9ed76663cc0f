package expression

import (
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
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
	v.parts, v.source = parts, sourceOfPieces(parts...)
	return v
}

// maxParts keeps the binding of a very long concatenation linear.
const maxParts = 32

// sourceOfPieces returns the source of text that is put together from these. In each row it is that of the first piece
// that is spelled by some notation, as 1.234 is and a sign or a currency is not.
func sourceOfPieces(pieces ...value) eval[columnRef] {
	first := slices.IndexFunc(pieces, func(piece value) bool { return piece.source != nil })
	if first < 0 || slices.ContainsFunc(pieces, setsSeparator) {
		return nil
	}
	isSpelled := func(_ *work, text string) bool { return scalar.HasDigit(text) && strings.ContainsAny(text, ".,/-") }
	source, isOnly := pieces[first].source, true
	for i, piece := range slices.Backward(pieces) {
		if !piece.folded && gives[string](piece) && (i != first || !isOnly) {
			source, isOnly = piece.sourceOrNone().where(each(piece, isSpelled), source).(eval[columnRef]), false
		}
	}
	return source
}

// setsSeparator reports whether v is constant text that could become a decimal mark or part a day from a month.
// Text with such a piece in it is spelled the script's way and not the file's.
func setsSeparator(v value) bool {
	text, _ := v.constantText()
	return strings.ContainsAny(text, ".,/")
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
