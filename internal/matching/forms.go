package matching

import (
	"errors"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

func (m *Matcher) read(b *engine.Batch, header engine.Header, columns []int, isLeft bool) (Keys, error) {
	k := Keys{Hashes: engine.Make[uint64](b.Arena, b.Len)}
	if len(columns) == 0 {
		k.Forms = engine.Make[string](b.Arena, b.Len)
		return k, nil
	}
	parts := engine.MakeDirty[[]string](b.Arena, len(columns))
	for part, column := range columns {
		r := keyReader{
			Matcher: m, b: b, keys: &k, column: column, name: header[column].Name,
			cells: b.Encoded(column), builder: b.Arena.Builder(), dates: m.dates[part].reader(isLeft, m.zone),
		}
		if err := r.read(); err != nil {
			return k, err
		}
		if parts[part] = r.cells; r.forms != nil {
			parts[part], k.Respelled = r.forms, true
		}
	}
	if k.Forms = parts[0]; len(parts) > 1 {
		k.Forms = engine.Segments(parts).Joined(b.Arena, b.Len, 1)
	}
	return k, nil
}

// keyReader reads one key column of one batch.
type keyReader struct {
	*Matcher
	b       *engine.Batch
	keys    *Keys
	column  int
	name    string
	cells   []string // encoded, as the forms are
	forms   []string // nil while they equal cells
	builder engine.Builder
	dates   dateReader
}

// read hashes all cells as they are, and then mends those that are not plain.
func (r *keyReader) read() error {
	before, hashes := r.keys.Hashes, engine.MakeDirty[uint64](r.b.Arena, len(r.cells))
	ascii, words := hashTexts(hashes, before, r.cells)
	auto, exact := r.rule == Auto, r.rule == Exact
	if r.keys.Hashes = hashes; words && (auto || exact) {
		return nil
	}
	for row, text := range r.cells {
		switch {
		case text == "" || text[0] == '"':
		case exact:
			if ascii || !r.composes {
				continue
			}
		case scalar.IsLetter(text[0]):
			if auto && text[len(text)-1] > ' ' && (ascii || isASCII(text)) && (!scalar.MayNameMonth(text) || !namesDate(text)) {
				continue
			}
		case r.dates.sawPlainDay && scalar.HasDayShape(text):
			continue
		case text[0] != '0' && len(text) != len("20260105") && scalar.AllDigits(text):
			if text[len(text)-1] == '0' {
				hashTexts(hashes[row:], before[row:], []string{strings.TrimRight(text, "0")})
			}
			continue
		}
		hashed, err := r.respell(row, text)
		if err != nil {
			return r.b.CellError(row, r.column, r.name, err)
		}
		hashTexts(hashes[row:], before[row:], []string{hashed})
	}
	return nil
}

func isASCII(text string) bool {
	for at := 0; at < len(text); at += 8 {
		if mem.Head(text[at:])&mem.Highs != 0 {
			return false
		}
	}
	return true
}

// respell is the general case, of which the loop in read spares most cells. It returns the text to hash.
func (r *keyReader) respell(row int, cell string) (hashed string, err error) {
	text := r.builder.Decode(cell)
	form, hashed, err := r.formOf(row, text)
	if form == "" {
		if r.keys.Empty == nil {
			r.keys.Empty = engine.Make[bool](r.b.Arena, r.b.Len)
		}
		r.keys.Empty[row] = true
	}
	if form != text {
		if r.forms == nil {
			r.forms = engine.MakeDirty[string](r.b.Arena, r.b.Len)
			copy(r.forms, r.cells)
		}
		r.forms[row] = r.builder.Encode(form)
	}
	return hashed, err
}

// formOf returns a cell's form, and the text that it shares with its near misses.
func (r *keyReader) formOf(row int, text string) (form, hashed string, err error) {
	if r.rule == Exact {
		if r.composes {
			text = scalar.NFC(text)
		}
		return text, text, nil
	}
	if scalar.IsBlank(text) {
		return "", "", nil
	}
	text = scalar.TrimSpace(text)
	if text[0] <= '9' || scalar.MayNameMonth(text) {
		if form, hashed, err = r.valueForm(row, text); form != "" || err != nil {
			return form, hashed, err
		}
	}
	var composed bool
	r.builder.Bytes, composed = scalar.AppendFolded(r.builder.Bytes, text)
	switch hashed = r.builder.Done(); {
	case r.rule == Loose:
		return hashed, hashed, nil
	case composed:
		return text, hashed, nil
	}
	return scalar.NFC(text), hashed, nil
}

// valueForm is formOf for a date or a number. For other text it returns no form.
func (r *keyReader) valueForm(row int, text string) (form, hashed string, err error) {
	date, err := r.dates.read(r.b, r.column, row, text)
	if err != nil {
		return "", "", err
	}
	if !date.IsEmpty() {
		form = r.dateForm(date)
		return form, form, nil
	}
	n, ambiguous := numeral(text, scalar.Point)
	if ambiguous && r.rule == Loose {
		n, err = r.b.Columns[r.column].Number(row, text)
	}
	if n.IsEmpty() || err != nil {
		return "", "", err
	}
	if form, hashed = r.numberForm(n); r.rule == Auto {
		form = text
	}
	return form, hashed, nil
}

func (r *keyReader) dateForm(d scalar.Date) string {
	r.builder.Bytes = canonicalDate(d, r.zone).Append(r.builder.Bytes)
	return r.builder.Done()
}

// numberForm has a number hashed by its significant digits alone, so that the decimal mark need not be known.
func (r *keyReader) numberForm(n scalar.Number) (form, hashed string) {
	if day := scalar.EightDigitDay(n); !day.IsEmpty() {
		form = r.dateForm(day)
		return form, form
	}
	r.builder.Bytes = n.Append(r.builder.Bytes)
	form = r.builder.Done()
	whole, fraction, _ := strings.Cut(form, ".")
	r.builder.Bytes = append(append(r.builder.Bytes, whole...), fraction...)
	return form, strings.Trim(r.builder.Done(), "-0")
}

// numeral returns the number that a key spells, if any, and whether that depended on the given mark.
func numeral(text string, mark scalar.DecimalMark) (n scalar.Number, ambiguous bool) {
	if !scalar.IsNumeral(text) {
		return scalar.Number{}, false
	}
	n, _, err := scalar.ParseNumber(text, scalar.UnknownMark)
	if ambiguous = errors.Is(err, scalar.ErrAmbiguous); ambiguous {
		n, _, err = scalar.ParseNumber(text, mark)
	}
	if err != nil {
		return scalar.Number{}, false
	}
	return n, ambiguous
}
