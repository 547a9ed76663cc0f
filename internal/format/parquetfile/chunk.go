package parquetfile

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weft/weft/internal/format/input"
)

// chunk reads one leaf's pages in a row group.
//
// The library decodes them, but it allocates whatever a page's header asks for, and believes a count of nulls that
// some writers get wrong. So it reads the file through the chunk, which checks and corrects each header on the way.
type chunk struct {
	ctx     context.Context
	file    *io.SectionReader
	leaf    *parquet.Column
	outline *parquet.FileColumnChunk // nil once it has been opened
	pages   *parquet.FilePages       // nil unless it is open
	memory  account

	values   int64  // that the pages still to come hold
	at       int64  // the next byte of the file
	served   int64  // the next byte as the library counts
	header   []byte // what the library has not yet read of the current page's header
	bodyLeft int64
	err      error // the library does not always pass it on
}

// readBufferSize is small because there is a buffer for each column. Whole pages go past it.
const readBufferSize = 256

var errPageHeader = errors.New("a page has a damaged header")

func (p *pass) openChunk(group *rowGroup, leaf *parquet.Column) *chunk {
	place := group.Chunks[leaf.Index()].Place
	outline := p.outlines[place.Codec].RowGroups()[0].ColumnChunks()[leaf.Index()].(*parquet.FileColumnChunk)
	return &chunk{
		ctx: p.ctx, file: p.bytes, leaf: outline.Node().(*parquet.Column), outline: outline,
		memory: account{budget: &p.budget}, values: place.Values, at: cmp.Or(place.Dictionary, place.Data),
	}
}

// next returns [io.EOF] after the last page.
func (c *chunk) next() (parquet.Page, error) {
	if c.outline != nil {
		c.pages, c.outline = c.outline.PagesFrom(c), nil
	}
	if c.pages == nil {
		return nil, io.EOF
	}
	stored, err := c.pages.ReadPage()
	if err != nil && c.err != nil {
		return nil, c.err
	}
	return stored, err
}

// closeIfRead gives back the library's buffers if there is no further page.
func (c *chunk) closeIfRead() {
	if c.values <= 0 && c.pages != nil {
		_ = c.pages.Close()
		c.pages, c.header = nil, nil
	}
}

func (c *chunk) close() {
	c.values = 0
	c.closeIfRead()
	c.memory.close()
}

// ReadAt serves the library, which reads a chunk from its start to its end. It stops short at the end of a page, as
// the library's buffer allows, so that the next page is not charged for until it is wanted.
func (c *chunk) ReadAt(into []byte, offset int64) (n int, err error) {
	switch {
	case c.err != nil:
	case offset != c.served:
		c.err = errors.New("a column lacks its dictionary")
	case len(c.header) > 0 || c.bodyLeft > 0:
	case c.values <= 0:
		return 0, io.EOF
	default:
		c.err = c.startPage()
	}
	if c.err != nil {
		return 0, c.err
	}
	if len(c.header) > 0 {
		n = copy(into, c.header)
		c.header = c.header[n:]
	} else {
		n, err = c.file.ReadAt(into[:min(int64(len(into)), c.bodyLeft)], c.at)
		c.at, c.bodyLeft = c.at+int64(n), c.bodyLeft-int64(n)
	}
	c.served += int64(n)
	return n, err
}

func (c *chunk) startPage() error {
	if err := context.Cause(c.ctx); err != nil {
		return err
	}
	h, err := c.readHeader()
	if err != nil {
		return err
	}
	c.bodyLeft = int64(h.CompressedPageSize)
	if c.bodyLeft < 0 || c.bodyLeft > c.file.Size()-c.at || h.UncompressedPageSize < 0 {
		return errPageHeader
	}
	if err := c.reserve(h); err != nil {
		return err
	}
	if h.Type == format.DataPageV2 && c.leaf.MaxDefinitionLevel() > 1 {
		return c.correctNulls(h)
	}
	return nil
}

// readHeader tries more and more bytes, since a header does not state its size and may hold long statistics.
func (c *chunk) readHeader() (*format.PageHeader, error) {
	for size := 256; size <= 4*input.MaxRecordBytes; size *= 16 {
		data := make([]byte, max(min(int64(size), c.file.Size()-c.at), 0))
		if _, err := c.file.ReadAt(data, c.at); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		h, r := new(format.PageHeader), new(thrift.CompactProtocol).NewReaderFromBytes(data)
		if thrift.NewDecoder(r).Decode(h) == nil {
			c.header, c.at = data[:r.BytesRead()], c.at+int64(r.BytesRead())
			return h, nil
		}
		if len(data) < size {
			break
		}
	}
	return nil, errPageHeader
}

// reserve charges for the memory that a page will take when it is decoded.
func (c *chunk) reserve(h *format.PageHeader) error {
	var count int32
	var encoding format.Encoding
	perValue := int64(8) // levels, and a position in a dictionary or an offset
	switch h.Type {
	case format.DataPage:
		count, encoding = h.DataPageHeader.V.NumValues, h.DataPageHeader.V.Encoding
	case format.DataPageV2:
		count, encoding = h.DataPageHeaderV2.V.NumValues, h.DataPageHeaderV2.V.Encoding
	default:
		count, perValue = h.DictionaryPageHeader.V.NumValues, 48 // also a value and a string
	}
	size := int64(max(h.UncompressedPageSize, h.CompressedPageSize))
	switch {
	case count < 0:
		return errPageHeader
	case count > 0 && size/int64(count) > input.MaxRecordBytes+1<<10:
		return errLongCell
	case size > maxPageBytes:
		return errLongPage
	}
	c.memory.turnPage()
	if err := c.memory.charge(size + perValue*int64(count)); err != nil {
		return err
	}
	if h.Type == format.DictionaryPage {
		defer c.memory.keep()
		return c.memory.charge(size) // it is copied when it is spelled
	}
	c.values -= int64(count)
	if encoding != format.DeltaByteArray {
		return nil
	}
	repeated, err := c.prefixBytes(h, count)
	if err != nil {
		return err
	}
	return c.memory.charge(size + repeated)
}
