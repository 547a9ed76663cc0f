// Package terminal writes text for people: aligned tables, colour and progress on a terminal, and nothing that lets
// a user's data control one.
package terminal

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Style is a way to colour text.
type Style string

// The styles, as the parameters of their control sequences.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Output is standard output or standard error. Its printing methods ignore errors, which have nowhere to go.
type Output struct {
	io.Writer
	// Width is 0 unless the output is a terminal.
	Width  int
	Colour bool
	failed atomic.Pointer[error]
}

// New finds out whether a file is a terminal, and whether its user wants colour.
func New(file *os.File) *Output {
	const usualWidth = 80
	o := &Output{Writer: file}
	if fd := int(file.Fd()); term.IsTerminal(fd) && os.Getenv("TERM") != "dumb" {
		o.Width, _, _ = term.GetSize(fd)
		if o.Width <= 0 {
			o.Width = usualWidth
		}
		o.Colour = os.Getenv("NO_COLOR") == ""
	}
	return o
}

// Write keeps its first error for [Output.Err], so that no printed line needs a check of its own.
func (o *Output) Write(data []byte) (int, error) {
	n, err := o.Writer.Write(data)
	if err != nil {
		o.failed.CompareAndSwap(nil, &err)
	}
	return n, err
}

// Err returns the first error of a write, if there was one.
func (o *Output) Err() error { return *cmp.Or(o.failed.Load(), new(error)) }

// Printf prints a line, or several, with all other control characters escaped.
func (o *Output) Printf(format string, args ...any) { o.Styledf(Plain, format, args...) }

// Styledf is [Output.Printf] in a style.
func (o *Output) Styledf(style Style, format string, args ...any) {
	fmt.Fprintln(o, o.paint(style, escapeLines(fmt.Sprintf(format, args...))))
}

// Labelf is [Output.Printf] after a label, which alone is styled.
func (o *Output) Labelf(style Style, label, format string, args ...any) {
	fmt.Fprintln(o, o.paint(style, Escape(label))+escapeLines(fmt.Sprintf(format, args...)))
}

func (o *Output) paint(style Style, text string) string {
	if !o.Colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Escape spells out what would move the cursor, change colours or reorder text, as in \n and \x1b.
func Escape(text string) string {
	if !strings.ContainsFunc(text, controls) && utf8.ValidString(text) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if controls(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func controls(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func escapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
}
