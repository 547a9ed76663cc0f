package xlsx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
)

// scanner reads XML in place, without allocating; encoding/xml would take most of the time of a run. It drops the
// prefixes of names and refuses a DOCTYPE, which no workbook may have. Its first error stays in err.
//
// It looks for the next token in a window on the input. If the window ends first, it is refilled from the token's
// start, and the token is scanned again. So the strings below last only until the next token.
type scanner struct {
	in     io.Reader
	window []byte
	rest   string // the part of the window that has not been scanned
	atEnd  bool   // of in
	err    error

	name       string // of the element that has just started
	attributes []attribute
	text       string // as written, for textToken and cdataToken

	open        []byte // the full names of the open elements, end to end
	starts      []int  // where each of them starts in open
	selfClosing bool   // the end of <a/> is still to be reported
}

type attribute struct{ name, value string }

type token int

const (
	noToken token = iota // the window or the input has ended, or there is an error
	startToken
	endToken
	textToken
	cdataToken
	ignoredToken // a comment or a processing instruction
)

const (
	windowSize = 64 << 10
	// maxDepth and maxAttributes are far more than a workbook needs.
	maxDepth      = 256
	maxAttributes = 1024
	maxNameSize   = 1024
)

var (
	errMalformed = errors.New("its XML is malformed")
	errLongCell  = limitError(fmt.Sprintf("a cell is over %d MiB, which is the limit", input.MaxRecordBytes>>20))
)

func newScanner(in io.Reader) *scanner { return &scanner{in: in, window: make([]byte, windowSize)} }

// depth returns the number of open elements.
func (s *scanner) depth() int { return len(s.starts) }

func (s *scanner) fail(err error) token {
	s.err = cmp.Or(s.err, err)
	return noToken
}

// next returns the next token, or noToken after the last or an error.
func (s *scanner) next() token {
	if s.selfClosing {
		s.selfClosing = false
		return s.closeElement()
	}
	for s.err == nil {
		if t := s.scan(); t != noToken {
			return t
		}
		if s.atEnd {
			if s.depth() > 0 || strings.Contains(s.rest, "<") {
				s.fail(io.ErrUnexpectedEOF)
			}
			break
		}
		s.refill()
	}
	return noToken
}

func (s *scanner) refill() {
	if len(s.rest) >= input.MaxRecordBytes {
		s.fail(errLongCell)
		return
	}
	if 2*len(s.rest) > len(s.window) {
		s.window = make([]byte, 2*len(s.rest))
	}
	kept := copy(s.window, s.rest)
	n, atEnd, err := input.Fill(s.in, s.window[kept:])
	s.rest, s.atEnd = mem.View(s.window[:kept+n]), atEnd
	s.fail(err)
}

func (s *scanner) scan() token {
	switch rest := s.rest; {
	case len(rest) < 2:
		return noToken
	case rest[0] != '<':
		end := strings.IndexByte(rest, '<')
		if end < 0 {
			return noToken
		}
		s.text, s.rest = rest[:end], rest[end:]
		return textToken
	case rest[1] == '/':
		return s.scanEnd()
	case rest[1] == '?':
		return s.scanBetween("<?", "?>", ignoredToken)
	case rest[1] != '!':
		return s.scanStart()
	case strings.HasPrefix(rest, "<!--"):
		return s.scanBetween("<!--", "-->", ignoredToken)
	case strings.HasPrefix(rest, "<![CDATA["):
		return s.scanBetween("<![CDATA[", "]]>", cdataToken)
	case len(rest) < len("<![CDATA["):
		return noToken
	}
	return s.fail(errMalformed)
}

func (s *scanner) scanBetween(start, end string, t token) token {
	text, rest, ok := strings.Cut(s.rest[len(start):], end)
	if !ok {
		return noToken
	}
	s.text, s.rest = text, rest
	return t
}

func (s *scanner) scanStart() token {
	rest := s.rest
	local, at := scanName(rest, 1)
	name := rest[1:at]
	s.name, s.attributes = rest[local:at], s.attributes[:0]
	for {
		switch at = skipSpace(rest, at); {
		case at == len(rest) || at+1 == len(rest) && rest[at] == '/':
			return noToken
		case name == "" || len(name) > maxNameSize || len(s.attributes) == maxAttributes || s.depth() == maxDepth:
			return s.fail(errMalformed)
		case rest[at] == '/' && rest[at+1] == '>':
			s.selfClosing = true
			at++
			fallthrough
		case rest[at] == '>':
			s.starts, s.open, s.rest = append(s.starts, len(s.open)), append(s.open, name...), rest[at+1:]
			return startToken
		}
		if at = s.scanAttribute(at); at < 0 {
			return noToken
		}
	}
}

// scanAttribute returns where the attribute that starts at a position ends, or -1.
func (s *scanner) scanAttribute(start int) int {
	rest := s.rest
	local, end := scanName(rest, start)
	equals := skipSpace(rest, end)
	quote := skipSpace(rest, equals+1)
	if quote >= len(rest) {
		return -1
	}
	if end == start || rest[equals] != '=' || rest[quote] != '"' && rest[quote] != '\'' {
		s.fail(errMalformed)
		return -1
	}
	for at := quote + 1; at < len(rest); at++ {
		switch rest[at] {
		case rest[quote]:
			if rest[start:local] != "xmlns:" {
				s.attributes = append(s.attributes, attribute{rest[local:end], rest[quote+1 : at]})
			}
			return at + 1
		case '<':
			s.fail(errMalformed)
			return -1
		}
	}
	return -1
}

func (s *scanner) scanEnd() token {
	_, end := scanName(s.rest, 2)
	at := skipSpace(s.rest, end)
	if at == len(s.rest) {
		return noToken
	}
	if s.rest[at] != '>' || s.depth() == 0 || s.rest[2:end] != string(s.open[s.starts[s.depth()-1]:]) {
		return s.fail(errMalformed)
	}
	s.rest = s.rest[at+1:]
	return s.closeElement()
}

func (s *scanner) closeElement() token {
	last := s.depth() - 1
	s.open, s.starts = s.open[:s.starts[last]], s.starts[:last]
	return endToken
}

// scanName returns where a name goes on after its prefix, and where it ends.
func scanName(text string, start int) (local, end int) {
	for local, end = start, start; end < len(text); end++ {
		switch c := text[end]; {
		case c > '>':
		case c == ':':
			local = end + 1
		case c < '-' || c == '/' || c > '9':
			return local, end
		}
	}
	return local, end
}

func skipSpace(text string, at int) int {
	for at < len(text) && text[at] <= ' ' {
		at++
	}
	return at
}

// attribute returns a value of the element that has just started, or "" if it has none of that name.
func (s *scanner) attribute(name string) string {
	for _, a := range s.attributes {
		if a.name == name {
			return string(s.appendDecoded(nil, a.value, textToken))
		}
	}
	return ""
}

// appendDecoded appends text with its entities replaced and its line ends as LF.
func (s *scanner) appendDecoded(dst []byte, text string, t token) []byte {
	start := len(dst)
	dst = append(dst, text...)
	if !slices.ContainsFunc(dst[start:], func(c byte) bool { return c == '&' || c == '\r' || c >= utf8.RuneSelf }) {
		return dst
	}
	if !utf8.ValidString(text) {
		s.fail(errors.New("its text is not UTF-8 or UTF-16"))
	}
	if bytes.IndexByte(dst[start:], '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	dst = dst[:start]
	for t != cdataToken && s.err == nil {
		before, after, found := strings.Cut(text, "&")
		if !found {
			break
		}
		name, after, closed := strings.Cut(after, ";")
		r, known := entity(name)
		if !closed || !known {
			s.fail(fmt.Errorf("%w at %s", errMalformed, phrase.Quote("&"+name)))
		}
		dst, text = utf8.AppendRune(append(dst, before...), r), after
	}
	return append(dst, text...)
}

var namedEntities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

func entity(name string) (r rune, known bool) {
	digits, isNumber := strings.CutPrefix(name, "#")
	if !isNumber {
		r, known = namedEntities[name]
		return r, known
	}
	base := 10
	if hex, ok := strings.CutPrefix(digits, "x"); ok {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(digits, base, 31)
	return rune(n), err == nil && utf8.ValidRune(rune(n))
}

// nextWithin moves to the next element that starts anywhere inside the one at a depth, and reports whether there was
// one. Of mc:AlternateContent it sees only the fallback, which is there for programs that know no extensions.
func (s *scanner) nextWithin(depth int) bool {
	for s.depth() >= depth {
		switch s.next() {
		case noToken:
			return false
		case startToken:
			if s.name != "Choice" {
				return true
			}
			s.skip()
		default:
		}
	}
	return false
}

// skip moves to the end of the element that has just started.
func (s *scanner) skip() { s.skipFrom(s.depth()) }

// skipFrom moves to the end of the element at a depth, or for 0, of the input.
func (s *scanner) skipFrom(depth int) {
	for s.depth() >= depth {
		if s.next() == noToken {
			return
		}
	}
}

// appendText appends the text in the element that has just started, and moves to its end.
func (s *scanner) appendText(dst []byte) []byte {
	for depth := s.depth(); s.depth() >= depth && s.err == nil; {
		if t := s.next(); t == textToken || t == cdataToken {
			if len(dst)+len(s.text) > input.MaxRecordBytes {
				s.fail(errLongCell)
				break
			}
			dst = s.appendDecoded(dst, s.text, t)
		}
	}
	return dst
}
