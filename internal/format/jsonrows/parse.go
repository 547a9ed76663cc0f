package jsonrows

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	strict "github.com/go-json-experiment/json/jsontext"
	"github.com/segmentio/asm/utf8"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/jsontext"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
)

// maxBlockCells bounds a block whose objects have many different names.
const maxBlockCells = 1 << 20

type column struct {
	name  string
	kinds kinds
	value     // in the latest object that had the name
	row   int // that object's row in the block
}

// step is what stands between one value of an object, or its start, and the next value or its end.
type step struct {
	text   string // such as ,"name":
	column int    // or -1 at the end
}

// parser turns the objects of one piece into blocks of CSV.
type parser struct {
	piece
	name    string
	at      int // how far the text has been read
	counted int // how far line has been counted
	scratch []byte

	columns []column
	known   map[string]int
	// steps has what last followed an object's start, and then each column's value. Most objects have their names in
	// the same order, and comparing a step takes a third of the time of reading it.
	steps []step
	csv   []byte
	rows  []row
}

type row struct {
	line  int64
	end   int // in the CSV
	width int // since later rows may bring more columns
}

// parsers keep their buffers from piece to piece.
var parsers = sync.Pool{New: func() any { return &parser{known: map[string]int{}} }}

// parse calls add whenever the parser holds a block.
func parse(name string, text piece, add func(*parser) error) error {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.piece, p.name, p.at, p.counted = text, name, 0, 0
	isUTF8 := utf8.Valid(text.text)
	for p.skipSpaces() {
		p.startBlock()
		for len(p.rows)*len(p.columns) <= maxBlockCells && p.skipSpaces() {
			start, line := p.at, p.lineAt(p.at)
			err := p.readObject()
			if err == nil && (!isUTF8 && !utf8.Valid(p.text[start:p.at]) || p.addRow(line, p.at-start) != nil) {
				err = errInvalid
			}
			if err != nil {
				return p.explain(start, err)
			}
		}
		if err := add(p); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) startBlock() {
	p.steps, p.columns, p.csv, p.rows = append(p.steps[:0], step{}), p.columns[:0], p.csv[:0], p.rows[:0]
	clear(p.known)
}

// skipSpaces reports whether anything follows them.
func (p *parser) skipSpaces() bool {
	p.at = jsontext.SkipSpace(mem.View(p.text), p.at)
	return p.at < len(p.text)
}

// lineAt returns the line of an offset that is not before the one of the previous call.
func (p *parser) lineAt(offset int) int64 {
	if end := min(offset, len(p.text)); end > p.counted {
		p.line, p.counted = p.line+countLines(p.text[p.counted:end]), end
	}
	return p.line
}

var errInvalid = errors.New("the object cannot be read")

// explain has the library say what is wrong with the object that starts at an offset, if that is not JSON.
func (p *parser) explain(start int, err error) error {
	if !errors.Is(err, errInvalid) {
		return err
	}
	decoder := strict.NewDecoder(bytes.NewBuffer(p.text[start:]), strict.AllowDuplicateNames(true))
	if decoder.PeekKind() == '{' {
		_, err = decoder.ReadValue()
	} else if token, cause := decoder.ReadToken(); cause == nil {
		return input.ErrorAt(p.name, p.line, "unexpected %s; %s", phrase.Quote(token.String()), wantedShape)
	} else {
		err = cause
	}
	if syntax, ok := errors.AsType[*strict.SyntacticError](err); ok {
		start, err = start+int(syntax.ByteOffset), syntax.Err
	}
	return input.ErrorAt(p.name, p.lineAt(start),
		"the JSON is not valid: %w; correct it, or set format or encoding if the file is something else", cmp.Or(err, errInvalid))
}

// readObject sets the values of an object's columns.
func (p *parser) readObject() (err error) {
	text, at := mem.View(p.text), p.at
	for previous := 0; ; {
		next := p.steps[previous]
		if next.text == "" || !strings.HasPrefix(text[at:], next.text) {
			if next, err = p.readStep(text[at:], previous == 0); err != nil {
				return err
			}
			p.steps[previous] = next
		}
		if at += len(next.text); next.column < 0 {
			p.at = at
			return nil
		}
		c := &p.columns[next.column]
		if c.row == len(p.rows) {
			return input.ErrorAt(p.name, p.lineAt(at), "the object has the name %s twice; keep one", phrase.Quote(c.name))
		}
		at = jsontext.SkipSpace(text, at)
		v, kind, size := readValue(text[at:])
		if size < 0 {
			return errInvalid
		}
		c.value, c.kinds, c.row = v, c.kinds|kind, len(p.rows)
		at, previous = at+size, 1+next.column
	}
}

func (p *parser) readStep(text string, first bool) (s step, err error) {
	at := 0
	skip := func(mark string) bool {
		at = jsontext.SkipSpace(text, at)
		found := strings.HasPrefix(text[at:], mark)
		if found {
			at++
		}
		return found
	}
	switch {
	case first && !skip("{"):
		return s, errInvalid
	case skip("}"):
		return step{text[:at], -1}, nil
	case !first && !skip(","), !skip(`"`):
		return s, errInvalid
	}
	start, end := at-1, jsontext.End(text, at-1)
	if at = end; end < 0 || !skip(":") {
		return s, errInvalid
	}
	s.text = text[:at]
	s.column, err = p.columnOf(text[start:end])
	return s, err
}

func (p *parser) columnOf(quoted string) (_ int, err error) {
	if p.scratch, err = strict.AppendUnquote(p.scratch[:0], quoted); err != nil {
		return 0, errInvalid
	}
	i, ok := p.known[string(p.scratch)]
	if !ok {
		i = len(p.columns)
		if i == input.MaxColumns {
			return 0, tooManyNames(p.name)
		}
		p.columns, p.steps = append(p.columns, column{name: string(p.scratch), row: -1}), append(p.steps, step{})
		p.known[p.columns[i].name] = i
	}
	return i, nil
}

func tooManyNames(name string) error {
	return fmt.Errorf("%s: the objects have over %d different names, which is the limit; "+
		"write each row as one object whose names are the columns", name, input.MaxColumns)
}
