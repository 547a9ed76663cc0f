package table

import "strings"

var needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true}

// NeedsQuotes reports whether text differs from its encoded form.
func NeedsQuotes(text string) bool {
	for i := range len(text) {
		if needsQuotes[text[i]] {
			return true
		}
	}
	return false
}

// AppendCell appends text in minimal CSV encoding: quoted only if it holds a comma, a quote or a line break.
func AppendCell(dst []byte, text string) []byte {
	if !NeedsQuotes(text) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for {
		i := strings.IndexByte(text, '"')
		if i < 0 {
			return append(append(dst, text...), '"')
		}
		dst = append(append(dst, text[:i+1]...), '"')
		text = text[i+1:]
	}
}

// unquote returns the text of an encoded cell that starts with a quote.
func unquote(cell string, t *Builder) string {
	cell = cell[1 : len(cell)-1]
	i := strings.IndexByte(cell, '"')
	if i < 0 {
		return cell
	}
	for ; i >= 0; i = strings.IndexByte(cell, '"') {
		t.Bytes = append(t.Bytes, cell[:i+1]...)
		cell = cell[i+2:]
	}
	t.Bytes = append(t.Bytes, cell...)
	return t.Done()
}
