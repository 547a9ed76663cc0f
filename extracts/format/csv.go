package format

import (
	"cmp"

	"github.com/weft/weft/extracts/format/internal/delimited"
	"github.com/weft/weft/extracts/format/internal/output"
	"github.com/weft/weft/extracts/table"
)

// textTable is a reader of tables as people lay them out, with things around them to skip.
type textTable interface {
	Skipped() delimited.Skipped
	TotalRows() [][]string
	UsesSemicolons() bool
}

func openCSV(o opening) (reader, error) {
	return delimited.Open(o.bytes.Name, o.text, o.layout, o.ahead)
}

func openTSV(o opening) (reader, error) {
	o.layout.Separator = cmp.Or(o.layout.Separator, '\t')
	return openCSV(o)
}

func encodeCSV(header table.Header) output.Text { return delimited.Encode(header, ',') }
func encodeTSV(header table.Header) output.Text { return delimited.Encode(header, '\t') }
