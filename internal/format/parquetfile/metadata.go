package parquetfile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// metadata is the part of a file's footer that reading needs. The library would hold some 700 bytes for each column of
// each row group, so it is shown only an outline, and a [chunk] serves it the pages.
type metadata struct {
	Schema    thrift.Slice[format.SchemaElement] `thrift:"2,required"`
	Rows      int64                              `thrift:"3,required"`
	Groups    thrift.Slice[rowGroup]             `thrift:"4,required"`
	CreatedBy string                             `thrift:"6,optional"`
}

type rowGroup struct {
	Chunks thrift.Slice[storedChunk] `thrift:"1,required"`
	Rows   int64                     `thrift:"3,required"`
}

type storedChunk struct {
	Place struct {
		Codec      format.CompressionCodec `thrift:"4,required"`
		Values     int64                   `thrift:"5,required"`
		Data       int64                   `thrift:"9,required"`
		Dictionary int64                   `thrift:"11,optional"`
	} `thrift:"3,optional"`
}

func (c *storedChunk) start() int64 { return cmp.Or(c.Place.Dictionary, c.Place.Data) }

func readMetadata(file *io.SectionReader) (*metadata, error) {
	var end [lengthSize + len(magic)]byte
	if _, err := file.ReadAt(end[:], file.Size()-int64(len(end))); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(end[:]))
	switch mark := string(end[lengthSize:]); {
	case mark == "PARE":
		return nil, errors.New("it is encrypted")
	case mark != magic || size > file.Size()-int64(len(magic)+len(end)):
		return nil, errors.New("it does not end in a footer")
	}
	data, m := make([]byte, size), new(metadata)
	if _, err := file.ReadAt(data, file.Size()-int64(len(end))-size); err != nil {
		return nil, err
	}
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(data)).Decode(m); err != nil {
		return nil, err
	}
	// Some writers leave the file's number of rows at 0.
	var total int64
	for _, group := range m.Groups {
		if total += group.Rows; group.Rows < 0 || total < 0 || len(group.Chunks) != len(m.Groups[0].Chunks) {
			return nil, errRowCount
		}
	}
	if m.Rows != total && m.Rows != 0 {
		return nil, errRowCount
	}
	return m, nil
}

func (m *metadata) leaves() (n int) {
	for i := range m.Schema {
		if i > 0 && m.Schema[i].NumChildren.V == 0 {
			n++
		}
	}
	return n
}

// outline opens a file with the same schema and at most one row group, whose chunks never end.
func (m *metadata) outline() (*parquet.File, error) {
	var file fields
	file.add(1, thrift.I32, int32(formatVersion))
	file.list(2, len(m.Schema))
	for i := range m.Schema {
		file.encode(&m.Schema[i])
	}
	m.Schema = nil
	file.add(3, thrift.I64, int64(0))
	file.list(4, min(len(m.Groups), 1))
	if len(m.Groups) > 0 {
		group := format.RowGroup{NumRows: 1, Columns: make([]format.ColumnChunk, len(m.Groups[0].Chunks))}
		for c, stored := range m.Groups[0].Chunks {
			group.Columns[c].MetaData = format.ColumnMetaData{
				Codec: stored.Place.Codec, TotalCompressedSize: outlineSize, Encoding: []format.Encoding{}, PathInSchema: []string{},
			}
		}
		file.encode(&group)
	}
	data := append(file.Bytes(), byte(thrift.STOP))
	data = append(binary.LittleEndian.AppendUint32(data, uint32(len(data))), magic...)
	return parquet.OpenFile(fileEnd(data), outlineSize, parquet.SkipMagicBytes(true), parquet.SkipPageIndex(true),
		parquet.SkipBloomFilters(true), parquet.ReadBufferSize(readBufferSize), parquet.FileCompressionCodecs(boundedCodecs()...))
}

const outlineSize = math.MaxInt64 / 2

// fileEnd is the last bytes of an outline, and the only ones that are read.
type fileEnd []byte

func (f fileEnd) ReadAt(into []byte, offset int64) (int, error) {
	return copy(into, f[int64(len(f))-(outlineSize-offset):]), nil
}
