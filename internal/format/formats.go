package format

import (
	"cmp"
	"io"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/delimited"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/jsonrows"
	"github.com/weft/weft/internal/format/output"
	"github.com/weft/weft/internal/format/parquetfile"
	"github.com/weft/weft/internal/format/typedcsv"
	"github.com/weft/weft/internal/format/xlsx"
)

// format is one way to store a table. A format that is text has an encoder, and can be compressed.
// Any other writes its own file.
type format struct {
	extensions []string
	open       func(opening) (reader, error)
	encode     func(engine.Header) output.Text
	write      func(*engine.Run, io.Writer, engine.Rows) error
}

var formats = []format{
	{extensions: []string{"csv"}, open: openCSV, encode: encodeCSV},
	{extensions: []string{"tsv", "tab"}, open: openTSV, encode: encodeTSV},
	{extensions: []string{"jsonl", "ndjson"}, open: openJSONLines, encode: jsonrows.EncodeLines},
	{extensions: []string{"json"}, open: openJSON, encode: jsonrows.EncodeArray},
	{extensions: []string{"xlsx"}, open: openSheet, write: xlsx.Write},
	{extensions: []string{"parquet"}, open: openParquet, write: parquetfile.Write},
}

// opening is what a format needs to open a file.
type opening struct {
	choices
	bytes       *input.Source
	compression *compression
	ahead       *input.Lookahead
}

// text starts a pass over the bytes, unpacked and in UTF-8.
func (o opening) text() (io.ReadCloser, error) {
	if o.compression == nil {
		return input.Text(o.bytes.Reader(), o.encoding)
	}
	plain, err := o.compression.reader(o.bytes.Name, o.bytes.Reader())
	if err != nil {
		return nil, err
	}
	return input.Text(plain, o.encoding)
}

// checkNotWebPage gives the cause when a page was saved under the name of a workbook, an archive or any other format.
func checkNotWebPage(bytes *input.Source) error {
	start := make([]byte, input.StartBytes)
	n, _, _ := input.Fill(bytes.Reader(), start)
	return input.CheckNotWebPage(bytes.Name, string(start[:n]))
}

// reader is an open file of any format. If it is an [io.Closer], it is closed with the file.
type reader interface {
	// Header returns the columns, with their names as written.
	Header() engine.Header
	// Each makes a pass over the rows. It may be called again, also during a pass.
	Each(run *engine.Run, source *engine.Source, visit engine.Visit) error
}

// columnar is a reader that saves work if only some columns are wanted. The others come empty.
type columnar interface {
	EachOf(wanted []int, run *engine.Run, source *engine.Source, visit engine.Visit) error
}

// laidOut is a reader of tables as people lay them out, with things around them to skip.
type laidOut interface {
	Skipped() []Skipped
	TotalRows() [][]string
	UsesSemicolons() bool
	HadNoDecimalComma() bool
}

func openCSV(o opening) (reader, error) {
	return delimited.Open(o.bytes.Name, o.text, o.layout, o.ahead)
}

func openTSV(o opening) (reader, error) {
	o.layout.Separator = cmp.Or(o.layout.Separator, '\t')
	return openCSV(o)
}

func encodeCSV(header engine.Header) output.Text { return delimited.Encode(header, ',') }
func encodeTSV(header engine.Header) output.Text { return delimited.Encode(header, '\t') }

func openJSON(o opening) (reader, error) {
	if o.records == "" {
		text, err := o.text()
		if err != nil {
			return nil, err
		}
		err = o.ahead.Do(func(run *engine.Run) error {
			return jsonrows.CheckNotEnvelope(o.bytes.Name, input.Until(run.Context(), text))
		})
		if _ = text.Close(); err != nil {
			return nil, err
		}
	}
	return openJSONLines(o)
}

func openJSONLines(o opening) (reader, error) {
	if o.records == "" || o.records == jsonrows.TopLevel {
		return jsonrows.Open(o.bytes.Name, o.text, o.ahead)
	}
	return jsonrows.Open(o.bytes.Name, jsonrows.Unwrap(o.bytes.Name, o.records, o.text), o.ahead)
}

func openTyped(o opening) (reader, error)   { return typedcsv.Open(o.bytes.Name, o.text) }
func openParquet(o opening) (reader, error) { return parquetfile.Open(o.bytes) }

// sheetTable is a table in a sheet that has been turned into CSV.
type sheetTable struct {
	*delimited.Table
	sheet *xlsx.Sheet
}

func openSheet(o opening) (reader, error) {
	var sheet *xlsx.Sheet
	err := o.ahead.Do(func(run *engine.Run) (err error) {
		sheet, err = xlsx.Open(run.Context(), o.bytes, o.sheet)
		return err
	})
	if err != nil {
		return nil, err
	}
	o.layout.IsSheet = true
	found, err := delimited.Open(o.bytes.Name, sheet.Text, o.layout, o.ahead)
	if err != nil {
		_ = sheet.Close()
		return nil, err
	}
	return sheetTable{found, sheet}, nil
}

func (t sheetTable) HoldsNumbers(column int) bool {
	return t.sheet.HoldsNumbers(t.HeaderLine(), column)
}
func (t sheetTable) Close() error { return t.sheet.Close() }
