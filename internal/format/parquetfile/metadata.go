package parquetfile

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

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

// outlines opens an outline for each codec that the file uses. The library would unpack all of a column's row groups
// with the codec of its first, though appending to a file or merging several can mix them.
func (m *metadata) outlines() (_ map[format.CompressionCodec]*parquet.File, err error) {
	const mostCodecs = 16 // twice as many as the format has
	files := map[format.CompressionCodec]*parquet.File{}
	for _, group := range m.Groups {
		for _, stored := range group.Chunks {
			if files[stored.Place.Codec] = nil; len(files) > mostCodecs {
				return nil, errors.New("it names codecs that do not exist")
			}
		}
	}
	if len(files) == 0 {
		files[format.Uncompressed] = nil // for the schema
	}
	for codec := range files {
		if files[codec], err = m.outline(codec); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// outline opens a file with the same schema and at most one row group, whose chunks never end.
func (m *metadata) outline(codec format.CompressionCodec) (*parquet.File, error) {
	file := format.FileMetaData{Version: formatVersion, Schema: m.Schema, RowGroups: []format.RowGroup{}}
	if len(m.Groups) > 0 {
		endless := []format.ColumnChunk{{MetaData: format.ColumnMetaData{
			Codec: codec, TotalCompressedSize: outlineSize, Encoding: []format.Encoding{}, PathInSchema: []string{},
		}}}
		file.RowGroups = []format.RowGroup{{NumRows: 1, Columns: slices.Repeat(endless, len(m.Groups[0].Chunks))}}
	}
	data, err := thrift.Marshal(new(thrift.CompactProtocol), &file)
	if err != nil {
		return nil, err
	}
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
