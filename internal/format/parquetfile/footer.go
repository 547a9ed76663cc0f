package parquetfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
)

const (
	magic         = "PAR1"
	creator       = "weft"
	formatVersion = 2
)

// footer writes row groups, and then their description. That has an entry for each column of each group, so it is
// encoded as it comes, and not held as a [format.FileMetaData].
type footer struct {
	out         io.Writer
	size        int64 // of what has been written
	groups      input.Spool
	count, rows int
}

// fields encodes a Thrift struct whose fields come one by one. Writing to a buffer cannot fail.
type fields struct {
	bytes.Buffer
	thrift thrift.Writer
	lastID int16
}

func (f *fields) start(id int16, t thrift.Type) {
	if f.thrift == nil {
		f.thrift = new(thrift.CompactProtocol).NewWriter(&f.Buffer)
	}
	_ = f.thrift.WriteField(thrift.Field{ID: id - f.lastID, Type: t, Delta: true})
	f.lastID = id
}

func (f *fields) add(id int16, t thrift.Type, value any) {
	f.start(id, t)
	f.encode(value)
}

func (f *fields) encode(value any) { _ = thrift.NewEncoder(f.thrift).Encode(value) }

// list starts a list of structs.
func (f *fields) list(id int16, size int) {
	f.start(id, thrift.LIST)
	_ = f.thrift.WriteList(thrift.List{Size: int32(size), Type: thrift.STRUCT})
}

func (f *footer) put(data []byte) error {
	if f.size == 0 {
		if _, err := io.WriteString(f.out, magic); err != nil {
			return err
		}
	}
	f.size += int64(len(data))
	_, err := f.out.Write(data)
	return err
}

// add writes a group's pages, and keeps its [format.RowGroup].
func (f *footer) add(g *group, header engine.Header, storages []storage) error {
	var group fields
	first := int64(len(magic)) + f.size
	at, unpacked := first, int64(0)
	group.list(1, len(g.chunks))
	entry := new(format.ColumnChunk)
	for c, chunk := range g.chunks {
		entry.MetaData = format.ColumnMetaData{
			Type: *storages[c].PhysicalType(), Encoding: []format.Encoding{format.Plain, format.RLE}, Codec: format.Snappy,
			PathInSchema: []string{header[c].Name}, NumValues: int64(g.rows), DataPageOffset: at + int64(chunk.dictionarySize),
			TotalUncompressedSize: int64(chunk.unpackedSize), TotalCompressedSize: int64(chunk.size),
			Statistics: format.Statistics{NullCount: int64(chunk.nulls), MinValue: chunk.least, MaxValue: chunk.greatest},
		}
		if m := &entry.MetaData; chunk.dictionarySize > 0 {
			m.DictionaryPageOffset, m.Encoding = at, append(m.Encoding, format.RLEDictionary)
		}
		group.encode(entry)
		at, unpacked = at+int64(chunk.size), unpacked+int64(chunk.unpackedSize)
	}
	group.add(2, thrift.I64, unpacked)
	group.add(3, thrift.I64, int64(g.rows))
	group.add(5, thrift.I64, first)
	group.add(6, thrift.I64, at-first)
	f.count, f.rows = f.count+1, f.rows+g.rows
	_, err := f.groups.Append(append(group.Bytes(), byte(thrift.STOP)))
	return cmp.Or(err, f.put(g.pages))
}

// write ends the file.
func (f *footer) write(header engine.Header, storages []storage) error {
	var file fields
	file.add(1, thrift.I32, int32(formatVersion))
	file.list(2, 1+len(header))
	file.encode(&format.SchemaElement{Name: "rows", NumChildren: thrift.New(int32(len(header)))})
	for c, field := range header {
		file.encode(storages[c].element(field.Name))
	}
	file.add(3, thrift.I64, int64(f.rows))
	file.list(4, f.count)
	groupsAt := file.Len()
	file.add(6, thrift.BINARY, creator+" version 1(build )")
	file.list(7, len(header))
	for range header {
		file.encode(&format.ColumnOrder{Value: new(format.TypeDefinedOrder)})
	}
	data := append(file.Bytes(), byte(thrift.STOP))
	size := int64(len(data)) + f.groups.Size()
	if size > math.MaxInt32 {
		return errors.New("the footer of the Parquet file would be over 2 GiB; write fewer columns, or raise --memory for larger row groups")
	}
	data = append(binary.LittleEndian.AppendUint32(data, uint32(size)), magic...)
	if err := f.put(data[:groupsAt]); err != nil {
		return err
	}
	_, err := io.Copy(f.out, io.MultiReader(f.groups.Reader(), bytes.NewReader(data[groupsAt:])))
	return err
}
