package parquetfile

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

// longestBound keeps long texts out of the footer, where a column's least and greatest value go.
const longestBound = 256

// chunkSummary is what the footer says about one column of a row group.
type chunkSummary struct {
	size, unpackedSize, dictionarySize, nulls int
	least, greatest                           []byte
}

// pack turns each piece of a draft into a data page, after a dictionary page if it has positions.
func (w *writer) pack(g *group) (err error) {
	g.pages, g.chunks = withRoom(g.blocks, len(g.draft)), slices.Grow(g.chunks[:0], len(w.storages))
	for c, at := 0, 0; c < len(w.storages) && err == nil; c++ {
		var p piece
		p, at = pieceAt(g.draft, at)
		g.arena.Reset()
		values, count, least, greatest := w.storages[c].encode(&g.arena, p)
		chunk := chunkSummary{nulls: p.rows - p.filled}
		if max(len(least), len(greatest)) <= longestBound {
			chunk.least, chunk.greatest = slices.Clone(least), slices.Clone(greatest)
		}
		data := format.DataPageHeader{
			NumValues: int32(p.rows), Encoding: format.Plain, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
			Statistics: format.Statistics{NullCount: int64(chunk.nulls)},
		}
		if count < p.filled {
			header := format.DictionaryPageHeader{NumValues: int32(count), Encoding: format.Plain}
			err = g.addPage(&chunk, &format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(header)}, values)
			chunk.dictionarySize, data.Encoding, values = chunk.size, format.RLEDictionary, nil
		}
		// The encoded values overwrite the draft's, which follow the index, unless they are longer.
		body := p.index
		if len(values) > len(p.values) {
			body = append(g.arena.Bytes(len(body) + len(values))[:0], body...)
		}
		body = append(body, values...)
		err = cmp.Or(err, g.addPage(&chunk, &format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(data)}, body))
		g.rows, g.chunks = p.rows, append(g.chunks, chunk)
	}
	return err
}

func (g *group) addPage(chunk *chunkSummary, h *format.PageHeader, body []byte) error {
	// The library's own Snappy takes twice as long to save a few percent.
	packed := s2.EncodeSnappy(g.arena.Bytes(s2.MaxEncodedLen(len(body))), body)
	h.UncompressedPageSize, h.CompressedPageSize, h.CRC = int32(len(body)), int32(len(packed)), int32(crc32.ChecksumIEEE(packed))
	header, err := thrift.Marshal(new(thrift.CompactProtocol), h)
	g.pages = append(append(g.pages, header...), packed...)
	chunk.size, chunk.unpackedSize = chunk.size+len(header)+len(packed), chunk.unpackedSize+len(header)+len(body)
	return err
}

// encode returns a piece's values in the plain encoding, their number, and their bounds if they have any.
func (s storage) encode(a *engine.Arena, p piece) (plain []byte, count int, least, greatest []byte) {
	if len(p.values) == 0 {
		return nil, 0, nil, nil
	}
	if p.kind != asText && p.kind == s.kind && s.Kind() != parquet.FixedLenByteArray && p.places <= shortDigits {
		return s.encodeIntegers(a, rescale(p.integers(), p.places, s.places))
	}
	p.spellOut(a)
	cells := p.cells(a)
	switch s.Kind() {
	case parquet.ByteArray:
		return p.values, len(cells), []byte(slices.Min(cells)), []byte(slices.Max(cells))
	case parquet.FixedLenByteArray:
		return s.encodeLongDecimals(a, cells)
	}
	values := engine.MakeDirty[int64](a, len(cells))
	for i, cell := range cells {
		values[i] = s.parse(cell)
	}
	return s.encodeIntegers(a, values)
}

// rescale changes the places of values that are known to fit the new ones.
func rescale(values []int64, from, to uint8) []int64 {
	factor := powerOfTen(max(from, to) - min(from, to))
	for i := 0; i < len(values) && from != to; i++ {
		if from < to {
			values[i] *= factor
		} else {
			values[i] /= factor
		}
	}
	return values
}

func (s storage) encodeIntegers(a *engine.Arena, values []int64) (plain []byte, count int, least, greatest []byte) {
	size, low, high := 8, slices.Min(values), slices.Max(values)
	switch s.kind {
	case asBoolean:
		size, plain = 1, engine.Make[byte](a, (len(values)+7)/8)
		for i, value := range values {
			plain[i/8] |= byte(value) << (i % 8)
		}
	case asDay:
		size, plain = 4, a.Bytes(4 * len(values))[:0]
		for _, value := range values {
			plain = binary.LittleEndian.AppendUint32(plain, uint32(value))
		}
	default:
		plain, _ = parquet.Plain.EncodeInt64(mem.BytesOf(values), values)
	}
	if s.kind == asDouble {
		view := encoding.DoubleValuesFromBytes(mem.BytesOf(values))
		least, greatest := slices.Min(view.Double()), slices.Max(view.Double())
		if math.IsNaN(least) { // which readers do not agree how to order
			return plain, len(values), nil, nil
		}
		if low, high = int64(math.Float64bits(least)), int64(math.Float64bits(greatest)); least == 0 {
			low = math.MinInt64 // -0, since a bound must take in both zeros
		}
		if greatest == 0 {
			high = 0
		}
	}
	return plain, len(values), binary.LittleEndian.AppendUint64(nil, uint64(low))[:size], binary.LittleEndian.AppendUint64(nil, uint64(high))[:size]
}

func (s storage) encodeLongDecimals(a *engine.Arena, cells []string) (plain []byte, count int, least, greatest []byte) {
	isLess := func(x, y []byte) bool { return int8(x[0]) < int8(y[0]) || x[0] == y[0] && string(x) < string(y) }
	plain = a.Bytes(longSize * len(cells))[:0]
	for _, cell := range cells {
		high, low := unitsOf(cell, int(s.places))
		plain = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(plain, high), low)
		value := plain[len(plain)-longSize:]
		if least == nil || isLess(value, least) {
			least = value
		}
		if greatest == nil || isLess(greatest, value) {
			greatest = value
		}
	}
	return plain, len(cells), least, greatest
}
