package jsonrows

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

const (
	// TopLevel is the path of the whole value: an object is then one record, and an array is the records.
	TopLevel = "."
	// searchDepth and maxArrays bound the search for arrays that an error can suggest.
	searchDepth = 8
	maxArrays   = 5
)

// Envelope finds the records in JSON that wraps them, as the reply of an API does. It holds one record at a time.
type Envelope struct {
	// Name is the text's name in messages.
	Name string
	// Path is the names and array positions that lead to the records, joined by points. With a ? at its end, it may be
	// missing.
	Path string
	// Record is called for each record, whose bytes last until it returns.
	Record func(record []byte) error
	// Value, if set, is called for what is neither an array nor an object, outside the records.
	Value func(path string, value jsontext.Token)

	source  *lineCounter
	decoder *jsontext.Decoder
	target  string
	found   bool
	arrays  []string // the paths of other arrays of objects
}

// Read goes through every top-level value of the text.
func (e *Envelope) Read(text io.Reader) error {
	e.start(text)
	target, optional := strings.CutSuffix(e.Path, "?")
	e.target = strings.TrimPrefix(target, ".")
	for first := true; first || !e.atEnd(); first = false {
		e.found, e.arrays = false, nil
		if err := e.walk("", 0); err != nil {
			return e.explain(err)
		}
		if !e.found && !optional {
			return input.ErrorAt(e.Name, e.line(), "there is nothing at records = %q; %s", e.Path, cmp.Or(e.suggestion(),
				fmt.Sprintf("it may be an error message; if that is how no rows look, set records = %q", e.Path+"?")))
		}
	}
	return nil
}

// CheckNotEnvelope fails if the text is a lone object that holds an array of objects, since those are likelier to be the
// rows. It leaves any other error to whoever reads the rows.
func CheckNotEnvelope(name string, text io.Reader) error {
	e := Envelope{Name: name}
	e.start(text)
	if e.decoder.PeekKind() == '{' && e.members("", 0) == nil && e.atEnd() && len(e.arrays) > 0 {
		return input.ErrorAt(name, 1, "it is one object that holds an array of objects; %s, or records = %q for one row",
			e.suggestion(), TopLevel)
	}
	return nil
}

func (e *Envelope) start(text io.Reader) {
	e.source = &lineCounter{r: input.Buffered(text)}
	e.decoder = jsontext.NewDecoder(e.source, jsontext.AllowDuplicateNames(true))
}

func (e *Envelope) atEnd() bool {
	if e.decoder.PeekKind() != 0 {
		return false
	}
	_, err := e.decoder.ReadToken() // an error other than the end comes again with the next read
	return err == io.EOF            //nolint:errorlint // a broken download may wrap it
}

func (e *Envelope) suggestion() string {
	if len(e.arrays) == 0 {
		return ""
	}
	return "set records = " + phrase.QuoteAll(e.arrays, "or")
}

// walk reads the value at a path.
func (e *Envelope) walk(path string, depth int) error {
	e.source.unbroken = 0
	kind := e.decoder.PeekKind()
	switch leadsOn := path == "" || strings.HasPrefix(e.target, path+"."); {
	case path == e.target && e.Record != nil && (path != "" || depth == 0):
		e.found = true
		return e.records(kind)
	case kind == '{' && (leadsOn || depth < searchDepth):
		return e.members(path, depth)
	case kind == '[':
		return e.items(func(i int) error {
			if i == 0 && path != "" && e.decoder.PeekKind() == '{' && len(e.arrays) < maxArrays {
				e.arrays = append(e.arrays, path)
			}
			if leadsOn && depth < searchDepth || e.Value != nil && i < maxArrays && depth < searchDepth {
				defer func(known int) { e.arrays = e.arrays[:known] }(len(e.arrays))
				return e.walk(join(path, strconv.Itoa(i)), depth+1)
			}
			return e.decoder.SkipValue()
		})
	case kind == '{':
		return e.decoder.SkipValue()
	}
	value, err := e.decoder.ReadToken()
	if err == nil && e.Value != nil {
		e.Value(path, value)
	}
	return err
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func (e *Envelope) members(path string, depth int) error {
	return e.items(func(int) error {
		name, err := e.decoder.ReadToken()
		if err != nil {
			return err
		}
		return e.walk(join(path, name.String()), depth+1)
	})
}

// items calls read for each item of an array or member of an object.
func (e *Envelope) items(read func(i int) error) error {
	_, err := e.decoder.ReadToken()
	for i := 0; err == nil; i++ {
		if kind := e.decoder.PeekKind(); kind == ']' || kind == '}' || kind == 0 {
			_, err = e.decoder.ReadToken()
			break
		}
		e.source.unbroken = 0
		err = read(i)
	}
	return err
}

func (e *Envelope) records(kind jsontext.Kind) error {
	if kind == '[' {
		return e.items(func(int) error { return e.record(false) })
	}
	if kind == 'n' {
		return e.decoder.SkipValue()
	}
	return e.record(e.target != "")
}

func (e *Envelope) record(mayWrap bool) error {
	record, err := e.decoder.ReadValue()
	if err != nil {
		return err
	}
	if record.Kind() != '{' {
		return input.ErrorAt(e.Name, e.line(), "a record is not an object; set records to the path of an array of objects")
	}
	if mayWrap {
		inner := Envelope{}
		if inner.start(bytes.NewReader(record)); inner.members(e.target, 0) == nil && len(inner.arrays) > 0 {
			return input.ErrorAt(e.Name, e.line(), "records = %q is an object that holds an array of objects; %s",
				e.Path, inner.suggestion())
		}
	}
	return e.Record(record)
}

// line returns the line up to which the text has been decoded.
func (e *Envelope) line() int64 { return 1 + e.source.lines - countLines(e.decoder.UnreadBuffer()) }

func (e *Envelope) explain(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return input.ErrorAt(e.Name, e.line(), "the JSON is not valid: %w", syntax.Err)
	}
	if err == io.EOF { //nolint:errorlint // a broken download may wrap it
		return input.ErrorAt(e.Name, 1, "there is no JSON in it")
	}
	if errors.Is(err, errLongValue) {
		return input.ErrorAt(e.Name, e.line(), "%w", errLongValue)
	}
	return err
}

var errLongValue = fmt.Errorf("a value is over %d MiB, which is the limit", input.MaxRecordBytes>>20)

// lineCounter counts the lines that a decoder has taken, and keeps it from holding a value past the limit.
type lineCounter struct {
	r        io.Reader
	lines    int64
	unbroken int // bytes since the start of the value
}

func (c *lineCounter) Read(into []byte) (int, error) {
	if c.unbroken > input.MaxRecordBytes {
		return 0, errLongValue
	}
	// Small pieces keep short the unread text that [Envelope.line] looks at.
	n, err := c.r.Read(into[:min(len(into), 4<<10)])
	c.lines, c.unbroken = c.lines+countLines(into[:n]), c.unbroken+n
	return n, err
}

// Unwrap returns the records at a path as one array, each on the line where it was.
func Unwrap(name, path string, open input.Opener) input.Opener {
	return func() (io.ReadCloser, error) {
		text, err := open()
		if err != nil {
			return nil, err
		}
		return input.Produced(func(w *bufio.Writer) error {
			defer text.Close()
			e := Envelope{Name: name, Path: path}
			line, separator := int64(1), ""
			e.Record = func(record []byte) error {
				_, _ = w.WriteString(separator)
				separator = ","
				line += countLines(record)
				for end := e.line(); line < end; line++ {
					_ = w.WriteByte('\n')
				}
				_, err := w.Write(record)
				return err
			}
			_ = w.WriteByte('[')
			if err := e.Read(text); err != nil {
				return err
			}
			return w.WriteByte(']')
		}), nil
	}
}
