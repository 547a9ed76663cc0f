package xlsx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/phrase"
)

// tagLimiter refuses a stretch of text without a tag that is longer than any row, before the decoder holds it all.
type tagLimiter struct {
	r   io.Reader
	run int
}

func (l *tagLimiter) Read(into []byte) (int, error) {
	n, err := l.r.Read(into)
	l.run += n
	if bytes.IndexByte(into[:n], '<') >= 0 {
		l.run = 0
	}
	if l.run > input.MaxRecordBytes {
		return 0, fmt.Errorf("a cell is over %d MiB, which is the limit", input.MaxRecordBytes>>20)
	}
	return n, err
}

func newDecoder(r io.Reader) *xml.Decoder {
	return xml.NewDecoder(input.Buffered(&tagLimiter{r: r}))
}

// content is what stands inside a cell or a shared string.
type content struct {
	text              []byte
	formula, hasValue bool
}

// read reads to the end of the element that has just started. It leaves out formulas and phonetic hints.
func (c *content) read(d *xml.Decoder) error {
	*c = content{text: c.text[:0]}
	for depth, wanted, hints := 1, false, 0; depth > 0; {
		token, err := d.RawToken()
		if err != nil {
			return unexpectedEnd(err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			depth++
			if t.Name.Local == "rPh" {
				hints = depth
			}
			wanted = hints == 0 && (t.Name.Local == "v" || t.Name.Local == "t")
			c.formula, c.hasValue = c.formula || t.Name.Local == "f", c.hasValue || wanted
		case xml.EndElement:
			if depth == hints {
				hints = 0
			}
			depth, wanted = depth-1, false
		case xml.CharData:
			if wanted {
				c.text = append(c.text, unescape(mem.View(t))...)
			}
		}
	}
	return nil
}

func unexpectedEnd(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// eachStart calls visit for the elements that start inside the first one of a name, and then checks that the rest
// of the part is whole.
func eachStart(d *xml.Decoder, outer string, visit func(xml.StartElement) error) error {
	for inside, closed := false, false; ; {
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) && closed {
			return nil
		}
		if err != nil {
			return unexpectedEnd(err)
		}
		switch t := token.(type) {
		case xml.StartElement:
			if !inside {
				inside = t.Name.Local == outer
			} else if err := visit(t); err != nil {
				return err
			}
		case xml.EndElement:
			if t.Name.Local == outer {
				inside, closed = false, true
			}
		}
	}
}

// sharedStrings are the texts that cells refer to by number.
type sharedStrings struct {
	data []byte
	ends []uint32
}

func (s *sharedStrings) read(d *xml.Decoder) error {
	var c content
	s.data, s.ends = nil, []uint32{0}
	return eachStart(d, "sst", func(element xml.StartElement) error {
		if element.Name.Local != "si" {
			return nil
		}
		err := c.read(d)
		s.data = append(s.data, c.text...)
		s.ends = append(s.ends, uint32(len(s.data)))
		return err
	})
}

func (s *sharedStrings) at(number string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(number))
	if err != nil || i < 0 || i >= len(s.ends)-1 {
		return "", fmt.Errorf("a cell refers to the text %s, which is not there", phrase.Quote(number))
	}
	return mem.View(s.data[s.ends[i]:s.ends[i+1]]), nil
}

// unescape replaces the likes of _x000D_, which stand for characters that XML cannot hold.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	const size = len("_x000D_")
	var units []uint16
	for skip := 0; text != ""; text = text[skip:] {
		if len(text) >= size && text[:2] == "_x" && text[size-1] == '_' {
			if unit, err := strconv.ParseUint(text[2:size-1], 16, 16); err == nil {
				units, skip = append(units, uint16(unit)), size
				continue
			}
		}
		var r rune
		r, skip = utf8.DecodeRuneInString(text)
		units = utf16.AppendRune(units, r)
	}
	return string(utf16.Decode(units))
}
