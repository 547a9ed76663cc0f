package jsonrows

import (
	"bytes"
	"io"
	"slices"
	"strings"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

const spaces = " \t\r\n"

// splitter cuts text into pieces of whole objects, with only spaces between them, that can be parsed apart.
type splitter struct {
	name string
	r    io.Reader
	size int

	carry   []byte
	line    int64 // of carry
	started bool
	ended   bool
	array   *arrayScanner // nil for JSON Lines
}

type piece struct {
	text []byte
	line int64
}

// next returns a piece without text at the end.
func (s *splitter) next(a *engine.Arena) (piece, error) {
	if s.ended {
		return piece{}, nil
	}
	text := a.Bytes(len(s.carry) + s.size)[:len(s.carry)]
	copy(text, s.carry)
	for {
		n, end, err := input.Fill(s.r, text[len(text):cap(text)])
		if err != nil {
			return piece{}, err
		}
		scanned := len(text)
		text, s.ended = text[:scanned+n], end
		cut, err := s.lastBoundary(text, scanned)
		if err != nil {
			return piece{}, err
		}
		if cut > 0 || end {
			whole := piece{text[:cut], s.line}
			s.carry, s.line = append(s.carry[:0], text[cut:]...), s.line+countLines(whole.text)
			return whole, nil
		}
		if len(text) > input.MaxRecordBytes {
			return piece{}, input.ErrorAt(s.name, s.line, "no object ends within %d MiB of here, which is the limit; "+
				"write one object for each row", input.MaxRecordBytes>>20)
		}
		text = slices.Concat(text, make([]byte, min(len(text), input.MaxRecordBytes+1-len(text))))[:len(text)]
	}
}

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte("\n"))) }

// lastBoundary returns where the last whole object ends, or 0.
func (s *splitter) lastBoundary(text []byte, scanned int) (int, error) {
	if first := bytes.TrimLeft(text, spaces); !s.started && len(first) > 0 {
		s.started = true
		if first[0] == '[' {
			s.array = new(arrayScanner)
		}
	}
	if s.array != nil {
		cut, malformed := s.array.scan(text, scanned)
		if malformed < 0 && s.ended && s.array.expect != nothing {
			malformed = len(text)
		}
		if malformed >= 0 {
			return 0, input.ErrorAt(s.name, s.line+countLines(text[:malformed]), "%s", s.array.describeError(text[malformed:]))
		}
		if !s.ended {
			return cut, nil
		}
	}
	if s.ended {
		return len(text), nil
	}
	// No string holds a line break, and only at the top level can an object follow another without a comma.
	for end := len(text); ; {
		start := bytes.LastIndexByte(text[:end], '\n')
		if start < 0 {
			return 0, nil
		}
		before := bytes.TrimRight(text[:start], spaces)
		if bytes.HasSuffix(before, []byte("}")) && bytes.HasPrefix(bytes.TrimLeft(text[start:], spaces), []byte("{")) {
			return start, nil
		}
		end = len(before)
	}
}

// arrayScanner follows the outermost array, and blanks its brackets and commas.
type arrayScanner struct {
	expect            expectation
	depth             int // inside an object
	inString, escaped bool
}

type expectation int

const (
	opening expectation = iota
	objectOrClosing
	commaOrClosing
	object
	nothing
)

// scan goes on from an offset. It returns where the last whole object ends, and where the array is malformed or -1.
func (s *arrayScanner) scan(text []byte, from int) (cut, malformed int) {
	for i := from; i < len(text); i++ {
		switch c := text[i]; {
		case s.escaped:
			s.escaped = false
		case s.inString:
			for i+1 < len(text) && c != '"' && c != '\\' {
				i++
				c = text[i]
			}
			s.inString, s.escaped = c != '"', c == '\\'
		case s.depth == 0:
			if !s.between(c) {
				return cut, i
			}
			if c != '{' && c != '\n' {
				text[i] = ' '
			}
		case c == '"':
			s.inString = true
		case c == '{':
			s.depth++
		case c == '}':
			s.depth--
			if s.depth == 0 {
				cut = i + 1
			}
		}
	}
	return cut, -1
}

// between takes a byte outside any object, and reports whether it may stand there.
func (s *arrayScanner) between(c byte) bool {
	switch {
	case c == '[' && s.expect == opening:
		s.expect = objectOrClosing
	case c == '{' && (s.expect == object || s.expect == objectOrClosing):
		s.expect, s.depth = commaOrClosing, 1
	case c == ',' && s.expect == commaOrClosing:
		s.expect = object
	case c == ']' && (s.expect == commaOrClosing || s.expect == objectOrClosing):
		s.expect = nothing
	default:
		return strings.IndexByte(spaces, c) >= 0
	}
	return true
}

func (s *arrayScanner) describeError(rest []byte) string {
	if len(rest) == 0 {
		return "the array is never closed; download the file again if it was cut off"
	}
	return "unexpected " + phrase.Quote(string(rest[:min(len(rest), 20)])) + "; " + wantedShape
}

const wantedShape = "the file must hold one array of objects, or one object on each line"
