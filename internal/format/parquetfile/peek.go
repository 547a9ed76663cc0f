package parquetfile

import (
	"encoding/binary"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// For two kinds of page the header does not tell enough, so a chunk looks into the page before the library does.

// body reads a part of the current page.
func (c *chunk) body(start, size int64) ([]byte, error) {
	if start < 0 || size < 0 || start+size > c.bodyLeft {
		return nil, errPageHeader
	}
	data := make([]byte, size)
	_, err := c.file.ReadAt(data, c.at+start)
	return data, err
}

// correctNulls counts a page's nulls from its levels. Arrow leaves empty lists out of the count in the header.
func (c *chunk) correctNulls(h *format.PageHeader) error {
	v2, full := &h.DataPageHeaderV2.V, c.leaf.MaxDefinitionLevel()
	runs, err := c.body(int64(v2.RepetitionLevelsByteLength), int64(v2.DefinitionLevelsByteLength))
	if err != nil {
		return err
	}
	nulls := v2.NumValues - int32(countLevel(runs, full, int(v2.NumValues)))
	if nulls != v2.NumNulls {
		v2.NumNulls = nulls
		c.header, err = thrift.Marshal(new(thrift.CompactProtocol), h)
	}
	return err
}

// countLevel counts how many of the first n levels are the highest one. They come in runs: of one level repeated, or
// of groups of eight that are packed into bits. The library would first make room for all that the runs claim to hold.
func countLevel(runs []byte, highest, n int) (count int) {
	width := bits.Len(uint(highest))
	for n > 0 {
		header, size := binary.Uvarint(runs)
		if size <= 0 || size == len(runs) {
			break
		}
		length := int(min(header>>1, uint64(n)))
		if runs = runs[size:]; header&1 == 0 {
			if int(runs[0]) == highest {
				count += length
			}
			runs, n = runs[1:], n-length
			continue
		}
		packed := runs[:min(length*width, len(runs))]
		for bit := 0; bit+width <= 8*len(packed) && n > 0; bit, n = bit+width, n-1 {
			pair := int(packed[bit/8]) | int(packed[(bit+width-1)/8])<<8
			if pair>>(bit%8)&(1<<width-1) == highest {
				count++
			}
		}
		runs = runs[len(packed):]
	}
	return count
}

// prefixBytes returns how much a page of DELTA_BYTE_ARRAY grows when it is decoded. Each value is stored as the number
// of bytes that it shares with the one before, and the rest.
func (c *chunk) prefixBytes(h *format.PageHeader, count int32) (total int64, err error) {
	v2 := &h.DataPageHeaderV2.V
	levels := int64(v2.RepetitionLevelsByteLength) + int64(v2.DefinitionLevelsByteLength)
	data, err := c.body(levels, c.bodyLeft-levels)
	if codec := c.leaf.Compression(); err == nil && (!v2.IsCompressed.Valid || v2.IsCompressed.V) {
		data, err = codec.Decode(make([]byte, h.UncompressedPageSize), data)
	}
	if err != nil {
		return 0, err
	}
	for _, highest := range []int{c.leaf.MaxRepetitionLevel(), c.leaf.MaxDefinitionLevel()} {
		if h.Type == format.DataPage && highest > 0 {
			data = data[4+binary.LittleEndian.Uint32(data):]
		}
	}
	// The numbers start with the size of a block, the number of its parts, and their own count.
	var stated uint64
	for start, i := data, 0; i < 3; i++ {
		var size int
		stated, size = binary.Uvarint(start)
		start = start[size:]
	}
	if stated > uint64(count) {
		return 0, errPageHeader
	}
	if stated == 0 {
		return 0, nil
	}
	prefixes, err := parquet.DeltaBinaryPacked.DecodeInt32(nil, data)
	for _, size := range prefixes {
		total += int64(uint32(size))
	}
	return total, err
}
