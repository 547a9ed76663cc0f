package delimited

import (
	"cmp"
	"strings"

	"github.com/weft/weft/internal/format/input"
)

// findDialect looks at the start of the text: whether it is delimited at all, and by what.
func (t *Table) findDialect(r *rowReader) error {
	r.grow()
	if r.err != nil {
		return r.err
	}
	if err := cmp.Or(checkIsText(r.name, r.window), input.CheckNotWebPage(r.name, r.window)); err != nil {
		return err
	}
	if t.options.HeaderLine == 0 && looksLikeJSON(r.window) {
		return input.ErrorAt(r.name, 1, `the file starts like JSON; set format = "json", or if it is CSV give header_row`)
	}
	declared := r.takeSeparatorLine()
	t.top = r.at
	r.skipTo(int64(t.options.HeaderLine))
	err := r.sniff(cmp.Or(t.options.Separator, declared))
	t.dialect = r.dialect
	return err
}

// skipTo moves to a given header, since what stands above it has no say in the separator. It leaves any error to be
// found again, and told better, once cells are split.
func (r *rowReader) skipTo(line int64) {
	r.separator = noSeparator
	for r.at.line < line {
		found, _, ok := r.peek()
		if !ok {
			break
		}
		r.advance(found.size)
	}
	r.err = nil
}

// looksLikeJSON recognises objects, whose lines would pass for a header and rows.
func looksLikeJSON(start string) bool {
	const enough = 256
	bare := strings.Join(strings.Fields(start[:min(len(start), enough)]), "")
	return bare == "[]" || strings.HasPrefix(strings.TrimPrefix(bare, "["), `{"`)
}

// checkIsText refuses UTF-16 without a byte-order mark, which would pass for UTF-8, and files of other formats.
func checkIsText(name, start string) error {
	for magic, format := range map[string]string{
		"PK\x03\x04": "xlsx", "PAR1\x15": "parquet", "\x1f\x8b\x08": "csv.gz", "\x28\xb5\x2f\xfd": "csv.zst",
	} {
		if strings.HasPrefix(start, magic) {
			if format == "xlsx" {
				return input.ErrorAt(name, 1, `the file is not text; if it is xlsx, set format = "xlsx", or for an archive "zip"`)
			}
			return input.ErrorAt(name, 1, "the file is not text; if it is %s, set format = %q", format, format)
		}
	}
	if strings.HasPrefix(start, "\xd0\xcf\x11\xe0") {
		return input.ErrorAt(name, 1, "the file is an old or a protected workbook; save it as .xlsx or .csv")
	}
	if line, _, _ := strings.Cut(start, "\n"); strings.IndexByte(line, 0) >= 0 {
		return input.ErrorAt(name, 1, "the first line holds zero bytes, as UTF-16 without a byte-order mark does; "+
			`set encoding to what the file was saved in, such as encoding = "utf-16le"`)
	}
	return nil
}

// takeSeparatorLine moves past the line "sep=;" that some programs write first, and returns its separator, or 0.
func (r *rowReader) takeSeparatorLine() byte {
	end := strings.IndexAny(r.window, "\r\n")
	if end < 0 {
		return 0
	}
	line := strings.Trim(r.window[:end], `"`)
	const prefix = "sep="
	if len(line) <= len(prefix) || !strings.EqualFold(line[:len(prefix)], prefix) {
		return 0
	}
	separator := line[len(prefix)]
	if !IsSeparator(separator) || strings.Trim(line[len(prefix):], string(separator)+" ") != "" {
		return 0
	}
	if strings.HasPrefix(r.window[end:], "\r\n") {
		end++
	}
	r.advance(end + 1)
	return separator
}
