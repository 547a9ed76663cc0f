package delimited

import (
	"fmt"
	"unicode/utf8"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/phrase"
)

// badByteError reports the first byte of text that is not UTF-8.
func badByteError(name string, firstLine int64, text string) error {
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size <= 1 {
			break
		}
		at += size
	}
	cause := fmt.Sprintf("byte 0x%02X is not valid UTF-8", text[at])
	if text[at] == input.Undecodable {
		cause = "some bytes are not valid in the file's encoding"
	}
	return input.ErrorAt(name, firstLine+countLines(text[:at]), "%s; "+
		`set encoding to what the file was saved in, such as encoding = "windows-1252"`, cause)
}

func quoteError(name string, line int64, cell string) error {
	return input.ErrorAt(name, line, "the quote that starts %s is not closed where its cell ends; "+
		"close it, and double each quote inside a quoted cell", phrase.Quote(cell))
}

func openQuoteError(name string, line int64) error {
	return input.ErrorAt(name, line, "a quote in this row is never closed; "+
		"close it, or download the file again if it was cut off")
}

func longRecordError(name string, line int64) error {
	return input.ErrorAt(name, line, "no row ends within %d MiB of here, which is the limit; "+
		"look for a quote that is never closed", input.MaxRecordBytes>>20)
}

func blankLinesError(name string, line int64) error {
	return input.ErrorAt(name, line, "over %d MiB of blank lines follow, which is the limit; remove them", maxBlankBytes>>20)
}

// widthError is a row that does not fit its header. It may yet turn out to be the start of another table.
type widthError struct {
	source       *engine.Source
	line         int64
	cells, width int
}

func (e *widthError) Error() string { return e.plain().Error() }

func (e *widthError) plain() error {
	advice := "quote cells that hold the separator, or set header_row or delimiter if the header was misread"
	if e.cells < e.width {
		advice = "download the file again if it was cut off, set skip_last if it ends in a note, " +
			"or set header_row or delimiter if the header was misread"
	}
	return input.ErrorAt(e.source.Name, e.line, "the row has %s, but the header has %d; %s",
		cellCount(e.cells), e.width, advice)
}

func cellCount(n int) string {
	switch {
	case n == 1:
		return "1 cell"
	case n > input.MaxColumns:
		return fmt.Sprintf("over %d cells", input.MaxColumns)
	}
	return fmt.Sprintf("%d cells", n)
}
