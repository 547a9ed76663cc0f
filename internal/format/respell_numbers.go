package format

import (
	"fmt"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// numberRespeller respells the cells of one column of one batch.
//
// It goes by the mark that a long file opens with, which spares a pass over the whole file. A cell that contradicts
// that mark starts the pass after all, and stops the run if the rows before it were written wrongly.
type numberRespeller struct {
	builder engine.Builder
	known   *scalar.Notation // one that has been asked about before
	// These are of the latest cell that might change.
	notation  *scalar.Notation
	opening   scalar.DecimalMark
	respelled bool
	unit      string // what followed its digits, such as " €"
}

// respellNumbers is told whether the column may have a cell such as 1,5.
func (r *Respeller) respellNumbers(b *engine.Batch, c int, hasFraction bool) error {
	column, texts := b.Columns[c], b.Texts(c)
	notation, sole := column.SoleNotation()
	n := numberRespeller{builder: b.Arena.Builder(), known: r.hasComma[c].Load()}
	var respelled []string
	needsQuotes := false
	for row, text := range texts {
		if !sole {
			notation = column.Notation(row)
		}
		cell, ok := "", false
		if notation == n.notation && n.opening == scalar.Comma {
			cell, ok = n.respellCommon(text)
		}
		var err error
		if !ok {
			cell, err = n.respell(notation, text)
			needsQuotes = needsQuotes || engine.NeedsQuotes(cell)
		}
		switch {
		case err != nil:
			return b.CellError(row, c, r.in.Header[c].Name, err)
		case cell != text:
			respelled = withCell(b, respelled, texts, row, cell)
		case sole && n.notation != nil && !n.respelled && (n.opening != scalar.Point || !hasFraction):
			return nil
		}
	}
	if sole && n.opening == scalar.Comma {
		r.hasComma[c].Store(notation)
	}
	r.replace(b, c, texts, respelled, needsQuotes)
	return nil
}

func (n *numberRespeller) respell(notation *scalar.Notation, text string) (cell string, err error) {
	if notation != n.notation {
		// Asking may take a pass over the file, so it waits for a cell that would change.
		if !scalar.MayBeRespelled(text) && notation != n.known {
			return text, nil
		}
		if err := n.ask(notation); err != nil {
			return "", err
		}
	}
	if err := n.checkOpening(text); err != nil || !n.respelled {
		return text, err
	}
	n.builder.Bytes, err = notation.AppendRespelled(n.builder.Bytes, text, n.opening)
	return n.builder.Done(), err
}

func (n *numberRespeller) ask(notation *scalar.Notation) (err error) {
	n.notation, n.opening = notation, scalar.UnknownMark
	if notation.Opening != nil {
		n.opening, err = notation.Opening()
	}
	if n.respelled = n.opening == scalar.Comma; n.opening == scalar.UnknownMark && err == nil {
		n.respelled, err = notation.IsRespelled()
	}
	return err
}

// respellCommon is the short cut for a cell like -1.234,5 €.
func (n *numberRespeller) respellCommon(text string) (cell string, ok bool) {
	out, at := n.builder.Bytes, 0
	if text != "" && text[0] == '-' {
		out, at = append(out, '-'), 1
	}
	if at+1 < len(text) && text[at] == '0' && text[at+1] != ',' {
		return "", false
	}
	run, grouped, fraction := 0, false, false
	for ; at < len(text); at++ {
		c := text[at]
		if scalar.IsDigit(c) {
			out, run = append(out, c), run+1
			continue
		}
		if c != '.' && c != ',' {
			break
		}
		if fraction || run == 0 || grouped && run != 3 || c == '.' && run > 3 {
			return "", false
		}
		if run, grouped, fraction = 0, c == '.', c == ','; fraction {
			out = append(out, '.')
		}
	}
	if run == 0 || grouped && run != 3 {
		return "", false
	}
	if unit := text[at:]; unit != "" {
		if unit != n.unit && (strings.ContainsAny(unit, "0123456789\r\n") || numberClues("1"+unit) != whole) {
			return "", false
		}
		n.unit, out = unit, append(out, unit...)
	}
	n.builder.Bytes = out
	return n.builder.Done(), true
}

// checkOpening returns an error if a cell shows that its column is not written as the file's first rows suggest.
func (n *numberRespeller) checkOpening(text string) error {
	against := showsComma
	switch n.opening {
	case scalar.UnknownMark:
		return nil
	case scalar.Comma:
		against = showsPoint | leadingZero
	}
	if text == "" || numberClues(text)&against == 0 {
		return nil
	}
	respelled, err := n.notation.IsRespelled()
	if err != nil {
		return err
	}
	if mark, _ := n.notation.Decimal(); respelled == n.respelled && (!respelled || mark == scalar.Comma) {
		return nil
	}
	return fmt.Errorf(`%s is not written like the numbers in the file's first %d rows; set decimal = "." or ",", `+
		"or make the column text with str", phrase.Quote(text), openingRows)
}
