package jsonrows

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/segmentio/asm/utf8"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
)

// maxBlockCells bounds a block whose objects have many different names.
const maxBlockCells = 1 << 20

type column struct {
	name   string
	quoted string // the name as it was first written
	kinds  kinds
	member int // which of the latest object's members it is, counting from 1, or 0
}

// parser turns the objects of one piece into blocks of CSV.
type parser struct {
	piece
	name    string
	at      int // how far the text has been read
	counted int // how far line has been counted

	decoder *jsontext.Decoder
	source  bytes.Buffer // which the decoder reads in place
	base    int          // where the decoder started
	scratch []byte

	members []member
	closing string // what follows the latest object's last value

	columns []column
	known   map[string]int
	csv     []byte
	rows    []row
}

type row struct {
	line  int64
	end   int // in the CSV
	width int // since later rows may bring more columns
}

// parsed is a block that is not yet part of a table. It lasts until the next one is parsed.
type parsed struct {
	columns []column
	csv     []byte
	rows    []row
}

// parsers keep their buffers from piece to piece.
var parsers = sync.Pool{New: func() any { return &parser{decoder: new(jsontext.Decoder), known: map[string]int{}} }}

func parse(name string, text piece, add func(parsed) error) error {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	p.piece, p.name, p.at, p.counted = text, name, 0, 0
	isUTF8 := utf8.Valid(text.text)
	for p.skipSpaces() {
		p.startBlock()
		for len(p.rows)*len(p.columns) <= maxBlockCells && p.skipSpaces() {
			start, line := p.at, p.lineAt(p.at)
			if !isUTF8 || !p.repeat() {
				if err := p.decodeObject(); err != nil {
					return p.explain(err)
				}
			}
			if err := p.addRow(line, p.at-start); err != nil {
				return err
			}
		}
		if err := add(parsed{p.columns, p.padded(), p.rows}); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) startBlock() {
	p.closing, p.columns, p.csv, p.rows = "", p.columns[:0], p.csv[:0], p.rows[:0]
	clear(p.known)
}

// skipSpaces reports whether anything follows them.
func (p *parser) skipSpaces() bool {
	for p.at < len(p.text) && isSpace(p.text[p.at]) {
		p.at++
	}
	return p.at < len(p.text)
}

// lineAt returns the line of an offset that is not before the one of the previous call.
func (p *parser) lineAt(offset int) int64 {
	if end := min(offset, len(p.text)); end > p.counted {
		p.line, p.counted = p.line+countLines(p.text[p.counted:end]), end
	}
	return p.line
}

func (p *parser) decodeFrom(offset int) *jsontext.Decoder {
	p.source, p.base = *bytes.NewBuffer(p.text[offset:]), offset
	// Repeated names are found here, at no cost.
	p.decoder.Reset(&p.source, jsontext.AllowDuplicateNames(true))
	return p.decoder
}

// offset returns how far the decoder has read.
func (p *parser) offset() int { return p.base + int(p.decoder.InputOffset()) }

func (p *parser) errorf(format string, args ...any) error {
	return input.ErrorAt(p.name, p.lineAt(p.offset()), format, args...)
}

func (p *parser) explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return input.ErrorAt(p.name, p.lineAt(p.base+int(syntax.ByteOffset)),
			"the JSON is not valid: %w; correct it, or set format or encoding if the file is something else", syntax.Err)
	}
	return err
}

func (p *parser) decodeObject() error {
	token, err := p.decodeFrom(p.at).ReadToken()
	if err != nil {
		return err
	}
	if token.Kind() != '{' {
		return p.errorf("unexpected %s; %s", phrase.Quote(token.String()), wantedShape)
	}
	p.members = p.members[:0]
	for i := range p.columns {
		p.columns[i].member = 0
	}
	for next := 0; p.decoder.PeekKind() != '}'; next++ {
		if next, err = p.decodeMember(next); err != nil {
			return err
		}
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return err
	}
	p.closing, p.at = mem.View(p.text[p.at:p.offset()]), p.offset()
	return nil
}

// decodeMember reads a name and a value, and returns their column. Most objects have their names in the same order,
// so it tries the likely column first.
func (p *parser) decodeMember(likely int) (int, error) {
	quoted, err := p.decoder.ReadValue()
	if err != nil {
		return 0, err
	}
	if likely >= len(p.columns) || p.columns[likely].quoted != string(quoted) {
		if likely, err = p.columnOf(quoted); err != nil {
			return 0, err
		}
	}
	c := &p.columns[likely]
	if c.member > 0 {
		return 0, p.errorf("the object has the name %s twice; keep one", phrase.Quote(c.name))
	}
	value, err := p.decoder.ReadValue()
	if err != nil {
		return 0, err
	}
	from := p.offset() - len(value)
	m := member{lead: mem.View(p.text[p.at:from])}
	if m.setBare(p.text[from:]) == 0 {
		m.set(value)
	}
	p.members = append(p.members, m)
	c.member, p.at = len(p.members), p.offset()
	return likely, nil
}

func (p *parser) columnOf(quoted []byte) (_ int, err error) {
	if p.scratch, err = jsontext.AppendUnquote(p.scratch[:0], quoted); err != nil {
		return 0, err
	}
	i, ok := p.known[string(p.scratch)]
	if !ok {
		i = len(p.columns)
		if i == input.MaxColumns {
			return 0, tooManyNames(p.name)
		}
		p.columns = append(p.columns, column{name: string(p.scratch), quoted: string(quoted)})
		p.known[p.columns[i].name] = i
	}
	return i, nil
}

func tooManyNames(name string) error {
	return fmt.Errorf("%s: the objects have over %d different names, which is the limit; "+
		"write each row as one object whose names are the columns", name, input.MaxColumns)
}
