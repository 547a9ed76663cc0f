package format_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// rewritten returns a Parquet file with its pages and its footer changed, as another writer might have made them.
func rewritten(t *testing.T, content string, page func(*meta.PageHeader, []byte) []byte, footer func(*meta.FileMetaData)) string {
	file, err := parquet.OpenFile(strings.NewReader(content), int64(len(content)))
	must(t, err)
	encoded := func(v any) []byte {
		data, err := thrift.Marshal(new(thrift.CompactProtocol), v)
		must(t, err)
		return data
	}
	out := []byte("PAR1")
	for _, group := range file.Metadata().RowGroups {
		for i := range group.Columns {
			chunk, start := &group.Columns[i].MetaData, int64(len(out))
			if chunk.DictionaryPageOffset != 0 {
				chunk.DataPageOffset = chunk.DictionaryPageOffset
			}
			for rest := []byte(content[chunk.DataPageOffset:][:chunk.TotalCompressedSize]); len(rest) > 0; {
				var h meta.PageHeader
				r := new(thrift.CompactProtocol).NewReaderFromBytes(rest)
				must(t, thrift.NewDecoder(r).Decode(&h))
				body := rest[r.BytesRead():][:h.CompressedPageSize]
				if rest = rest[r.BytesRead()+len(body):]; page != nil {
					body = page(&h, body)
				}
				h.CRC, h.CompressedPageSize = 0, int32(len(body))
				out = slices.Concat(out, encoded(&h), body)
			}
			chunk.DictionaryPageOffset, chunk.DataPageOffset, chunk.TotalCompressedSize = 0, start, int64(len(out))-start
		}
	}
	if footer != nil {
		footer(file.Metadata())
	}
	end := encoded(file.Metadata())
	return string(binary.LittleEndian.AppendUint32(append(out, end...), uint32(len(end)))) + "PAR1"
}

func TestParquetOfOtherWriters(t *testing.T) {
	type list struct {
		L []int64 `parquet:"l,list,optional"`
	}
	lists, wantLists := make([]list, 600), "l\n"
	for i := range lists {
		lists[i].L = make([]int64, min(i%3, i%400/300, 1))
		wantLists += fmt.Sprintln(lists[i].L)
	}
	noNulls := func(h *meta.PageHeader, body []byte) []byte {
		h.DataPageHeaderV2.V.NumNulls = 0
		return body
	}
	type nullable struct {
		K string
		F *float32
	}
	noBody := func(h *meta.PageHeader, body []byte) []byte {
		if v2 := &h.DataPageHeaderV2.V; v2.NumNulls == v2.NumValues {
			v2.IsCompressed.V, v2.IsCompressed.Valid = true, true
			return body[:v2.DefinitionLevelsByteLength]
		}
		return body
	}
	type phone struct{ N int32 }
	type phones struct{ Phone []phone }
	contacts := parquetOf(t, []struct{ Has *phones }{{nil}, {&phones{}}, {&phones{[]phone{{1}}}}})
	asOldList := func(m *meta.FileMetaData) {
		m.Schema[1].LogicalType.Value, m.Schema[2].Name = new(meta.ListType), "array"
	}
	times := parquet.NewSchema("t", parquet.Group{"T": parquet.Time(parquet.Microsecond)})
	checkAll(t, "in.parquet", []example{
		{name: "empty lists not counted as nulls", in: rewritten(t, parquetOf(t, lists, parquet.DataPageVersion(2)), noNulls, nil), want: wantLists},
		{
			name: "no body after the levels", want: "K,F\na,\n",
			in: rewritten(t, parquetOf(t, []nullable{{K: "a"}}, parquet.DataPageVersion(2), parquet.Compression(&parquet.Snappy)), noBody, nil),
		},
		{
			name: "no total of rows, and no annotation", in: rewritten(t, contacts, nil, func(m *meta.FileMetaData) { m.NumRows = 0 }),
			want: "Has.Phone\n\n[]\n\"[{\"\"N\"\":1}]\"\n",
		},
		{name: "wrong total of rows", in: rewritten(t, contacts, nil, func(m *meta.FileMetaData) { m.NumRows = 4 }), err: "number of rows"},
		{name: "list of two levels", in: rewritten(t, contacts, nil, asOldList), want: "Has\n\n[]\n\"[{\"\"N\"\":1}]\"\n"},
		{name: "end of day", in: parquetOf(t, []struct{ T int64 }{{86400e6}, {15e5}}, times), want: "T\n24:00:00\n00:00:01.5\n"},
		{
			name: "half floats", want: "H\n1.5\n-65504\n0.000000059604645\nInf\n",
			in: rewritten(t, parquetOf(t, []struct{ H [2]byte }{{[2]byte{0, 0x3e}}, {[2]byte{0xff, 0xfb}}, {[2]byte{1, 0}}, {[2]byte{0, 0x7c}}}),
				nil, func(m *meta.FileMetaData) { m.Schema[1].LogicalType.Value = new(meta.Float16Type) }),
		},
		{
			name: "BSON", err: "BSON or geometry",
			in: parquetOf(t, []struct{ B []byte }{{[]byte{5, 0, 0, 0, 0}}}, parquet.NewSchema("t", parquet.Group{"B": parquet.BSON()})),
		},
	})
}

// Appending to a file, or merging several, keeps the codec that each row group had.
func TestParquetRowGroupsHaveTheirOwnCodecs(t *testing.T) {
	type row struct {
		N int64  `parquet:"n,plain"`
		T string `parquet:"t,delta"`
	}
	codecs := []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd}
	for range codecs {
		codecs = append(codecs[1:], codecs[0])
		out, want := []byte("PAR1"), "n,t\n"
		var merged meta.FileMetaData
		for i, codec := range codecs {
			content := parquetOf(t, []row{{int64(i), "ab"}, {7, "ac"}}, parquet.Compression(codec), parquet.DataPageVersion(1))
			file, err := parquet.OpenFile(strings.NewReader(content), int64(len(content)))
			must(t, err)
			group := file.Metadata().RowGroups[0]
			for c := range group.Columns {
				group.Columns[c].MetaData.DataPageOffset += int64(len(out))
			}
			merged.Schema, merged.RowGroups, merged.NumRows = file.Metadata().Schema, append(merged.RowGroups, group), merged.NumRows+2
			out, want = append(out, content...), want+fmt.Sprintf("%d,ab\n7,ac\n", i)
		}
		footer, err := thrift.Marshal(new(thrift.CompactProtocol), &merged)
		must(t, err)
		out = binary.LittleEndian.AppendUint32(append(out, footer...), uint32(len(footer)))
		checkAll(t, "in.parquet", []example{{name: codecs[0].String() + " first", in: string(out) + "PAR1", want: want}})
	}
}

func TestParquetVariantsReadTheSameHoweverShredded(t *testing.T) {
	type object = map[string]any
	rows := []struct{ V any }{{int64(42)}, {`say "hi"`}, {nil}, {true}, {1.5}, {[]any{int64(1), "x", nil}}, {object{}},
		{object{"a": int64(1), "b": object{"c": "x"}}}, {object{"a": nil}}, {object{"b": []any{}}}}
	want := result{rows: [][]string{{"V"}, {"42"}, {`say "hi"`}, {""}, {"true"}, {"1.5"}, {`[1,"x",null]`}, {"{}"},
		{`{"a":1,"b":{"c":"x"}}`}, {`{"a":null}`}, {`{"b":[]}`}}}.text()
	nodes := []parquet.Node{parquet.Variant()}
	for _, typed := range []parquet.Node{parquet.Int(64), parquet.String(), parquet.List(parquet.Int(64)), parquet.Group{"a": parquet.Int(64)},
		parquet.Group{"b": parquet.Group{"c": parquet.String()}}} {
		node, err := parquet.ShreddedVariant(typed)
		must(t, err)
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		example{in: parquetOf(t, rows, parquet.NewSchema("t", parquet.Group{"V": node})), want: want}.check(t, "in.parquet")
	}
}

func TestParquetThatUnpacksToTooMuch(t *testing.T) {
	type row struct {
		S string `parquet:"s,plain"`
	}
	rows := slices.Repeat([]row{{strings.Repeat("x", 100)}}, 1000)
	claiming := func(codec compress.Codec, size, values int32) string {
		return rewritten(t, parquetOf(t, rows, parquet.Compression(codec), parquet.DataPageVersion(1)), func(h *meta.PageHeader, body []byte) []byte {
			h.UncompressedPageSize, h.DataPageHeader.V.NumValues = size, values
			return body
		}, nil)
	}
	examples := []example{
		{name: "cell", in: claiming(&parquet.Zstd, 200e6, 1), err: `column "s": a cell is over 64 MiB`},
		{name: "page", in: claiming(&parquet.Zstd, 2e9, 1000), err: "a page is over 256 MiB"},
		{name: "values", in: claiming(&parquet.Zstd, 104_000, 2e9), err: "take over 384 MiB"},
		{
			name: "shared prefixes", err: "take over 384 MiB",
			in: rewritten(t, parquetOf(t, rows[:3], parquet.DataPageVersion(1)), func(h *meta.PageHeader, _ []byte) []byte {
				body, err := parquet.DeltaBinaryPacked.EncodeInt32(nil, []int32{0, 1e9, 1e9})
				must(t, err)
				h.DataPageHeader.V.Encoding = meta.DeltaByteArray
				return body
			}, nil),
		},
	}
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Zstd, &parquet.Gzip, &parquet.Brotli, &parquet.Lz4Raw} {
		examples = append(examples,
			example{name: codec.String(), in: claiming(codec, 104_000, 1000), want: "s\n" + strings.Repeat(rows[0].S+"\n", 1000)},
			example{name: codec.String() + " past its size", in: claiming(codec, 100, 1000), err: "cannot be read as Parquet"})
	}
	checkAll(t, "in.parquet", examples)
}

func TestParquetRowsHaveALimit(t *testing.T) {
	long := strings.Repeat("x", 33<<20)
	content := parquetOf(t, []struct{ A, B string }{{"a", "b"}, {long, long}}, parquet.Compression(&parquet.Snappy))
	got := readWith("in.parquet", strings.NewReader(content), format.Settings{}, engine.Limits{})
	if got.err == nil || !strings.Contains(got.err.Error(), "in.parquet:2: the row is over 64 MiB") {
		t.Fatalf("the error is %v", got.err)
	}
}

func TestWideParquet(t *testing.T) {
	const width = 1100
	columns, rows := parquet.Group{}, make([]parquet.Row, 40)
	want := result{rows: make([][]string, 1+len(rows))}
	for c := range width {
		name := fmt.Sprintf("c%04d", c)
		columns[name], want.rows[0] = parquet.Int(64), append(want.rows[0], name)
		for r := range rows {
			rows[r] = append(rows[r], parquet.Int64Value(int64(r*width+c)).Level(0, 0, c))
			want.rows[r+1] = append(want.rows[r+1], fmt.Sprint(r*width+c))
		}
	}
	var out bytes.Buffer
	w := parquet.NewWriter(&out, parquet.NewSchema("t", columns), parquet.MaxRowsPerRowGroup(25), parquet.PageBufferSize(1024))
	_, err := w.WriteRows(rows)
	must(t, errors.Join(err, w.Close()))
	example{in: out.String(), want: want.text()}.check(t, "in.parquet")
}

func TestAParquetPassCanBeCancelled(t *testing.T) {
	content := parquetOf(t, make([]struct{ L []int32 }, 5000), parquet.MaxRowsPerRowGroup(100))
	file, err := format.OpenReader("in.parquet", strings.NewReader(content), format.Settings{})
	must(t, err)
	defer file.Close()
	ctx, cancel := context.WithCancel(t.Context())
	run := engine.NewRun(ctx, engine.Limits{})
	defer run.Close()
	if err := file.Stream().Each(run, func(*engine.Batch) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Fatalf("the error is %v", err)
	}
}

// Tables that differ in a column's type lose no cell when they are stacked and written.
func TestStackedParquetKeepsItsCells(t *testing.T) {
	type cents struct {
		V int64 `parquet:"V,decimal(2:18)"`
	}
	doubles, text := parquetOf(t, []struct{ V float64 }{{0.1}, {1e-3}}), parquetOf(t, []struct{ V string }{{"n/a"}})
	trimmed := write(t, "parquet", engine.FromRows("rows", engine.Header{{Name: "V", Type: engine.NumberType}}, [][]string{{"1"}, {"1.125"}, {"2"}}), engine.Limits{})
	for want, files := range map[string][]string{
		"DOUBLE 0.1 0.001 0.1 0.001":         {doubles, doubles},
		"DECIMAL(18,3) 0.1 0.001 90.5":       {doubles, parquetOf(t, []cents{{9050}})},
		"DECIMAL(18,3) 1 1.125 2":            {trimmed},
		"DECIMAL(18,3) 1 1.125 2 7":          {trimmed, parquetOf(t, []struct{ V int32 }{{7}})},
		"STRING 90.50 n/a":                   {parquetOf(t, []cents{{9050}}), text},
		"STRING 0.1 0.001 n/a":               {doubles, text},
		"DOUBLE 0.1":                         {parquetOf(t, []struct{ V float32 }{{0.1}})},
		"DECIMAL(38,0) -9223372036854775808": {parquetOf(t, []struct{ V int64 }{{math.MinInt64}})},
	} {
		var tables []engine.Rows
		for _, content := range files {
			file, err := format.OpenReader("in.parquet", strings.NewReader(content), format.Settings{})
			must(t, err)
			tables = append(tables, file.Stream())
			t.Cleanup(func() { must(t, file.Close()) })
		}
		content := write(t, "parquet", engine.Stack(tables...), engine.Limits{})
		stored, err := parquet.OpenFile(strings.NewReader(content), int64(len(content)))
		must(t, err)
		cells := slices.Concat(read(t, "in.parquet", content, format.Settings{}).rows[1:]...)
		if got := stored.Schema().Fields()[0].Type().String() + " " + strings.Join(cells, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestDoublesAreTextIfACellIsNone(t *testing.T) {
	header := engine.Header{{Name: "V", Native: engine.NumberType, Float: true}}
	for _, cell := range []string{"120200002733322171", "007", "free", "1e3"} {
		rows := engine.FromRows("rows", header, [][]string{{"0.30000000000000004"}, {cell}})
		example{in: write(t, "parquet", rows, engine.Limits{}), want: "V\n0.30000000000000004\n" + cell + "\n"}.check(t, "in.parquet")
	}
}

func TestParquetRefusesTooManyColumns(t *testing.T) {
	header := make(engine.Header, 1<<16)
	if _, err := tryWrite("parquet", engine.Empty(header), engine.Limits{}); err == nil || !strings.Contains(err.Error(), "is 65535") {
		t.Errorf("the error is %v", err)
	}
	content := rewritten(t, parquetOf(t, []struct{ A int32 }{}), nil, func(m *meta.FileMetaData) {
		m.Schema = append(m.Schema[:1], slices.Repeat(m.Schema[1:2], len(header))...)
	})
	if got := readWith("in.parquet", strings.NewReader(content), format.Settings{}, engine.Limits{}); !strings.Contains(got.String(), "has 65536 columns") {
		t.Errorf("got %s", got)
	}
}
