package parquetfile

import (
	"bytes"
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

// piece is one column of a block or a draft, which are such pieces end to end.
type piece struct {
	form
	rows, filled int
	// index says which value each row has. In a block, it is a byte that is 0 for null. In a draft, it is the start of a
	// data page: the levels, and then positions if the values are a dictionary.
	index []byte
	// values are int64s as they lie in memory, or texts in Parquet's plain encoding: each after four bytes of length.
	values []byte
}

const (
	lengthSize   = 4
	longestStart = 3 + 4*binary.MaxVarintLen32
)

// appendStart appends all that comes before a piece's index and values.
func (f form) appendStart(dst []byte, rows, filled, indexSize, valuesSize int) []byte {
	dst = append(dst, byte(f.kind), f.places, 0)
	if f.trimmed {
		dst[len(dst)-1] = 1
	}
	for _, n := range [...]int{rows, filled, indexSize, valuesSize} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return dst
}

// pieceAt returns the piece at an offset, and the offset of the next.
func pieceAt(data []byte, at int) (p piece, next int) {
	p.form, at = form{formKind(data[at]), data[at+1], data[at+2] == 1}, at+3
	number := func() int {
		n, size := binary.Uvarint(data[at:])
		at += size
		return int(n)
	}
	p.rows, p.filled = number(), number()
	indexSize, valuesSize := number(), number()
	p.index, p.values = data[at:][:indexSize], data[at+indexSize:][:valuesSize]
	return p, at + indexSize + valuesSize
}

func (p *piece) integers() []int64 {
	values := encoding.Int64ValuesFromBytes(p.values)
	return values.Int64()
}

// textAt returns one of some values, together with its length.
func textAt(values []byte, at int) []byte {
	return values[at : at+lengthSize+int(binary.LittleEndian.Uint32(values[at:]))]
}

// cells returns the values as text.
func (p *piece) cells(a *engine.Arena) []string {
	cells := engine.MakeDirty[string](a, p.filled)[:0]
	if p.kind != asText {
		builder := a.Builder()
		for _, value := range p.integers() {
			builder.Bytes = p.spell(builder.Bytes, value)
			cells = append(cells, builder.Done())
		}
		return cells
	}
	for at := 0; at < len(p.values); {
		text := textAt(p.values, at)
		cells, at = append(cells, mem.View(text[lengthSize:])), at+len(text)
	}
	return cells
}

// spellOut turns the values into texts.
func (p *piece) spellOut(a *engine.Arena) {
	if p.kind != asText {
		cells := p.cells(a)
		_, size := plainSize(cells)
		p.form, p.values = form{}, appendPlain(a.Bytes(size)[:0], cells)
	}
}

// plainSize returns how many cells are filled, and the size of what [appendPlain] appends.
func plainSize(cells []string) (filled, size int) {
	for _, cell := range cells {
		filled, size = filled+min(len(cell), 1), size+len(cell)
	}
	return filled, size + lengthSize*filled
}

// appendPlain appends the cells that are filled. dst must have room for them.
func appendPlain(dst []byte, cells []string) []byte {
	at, dst := len(dst), dst[:cap(dst)]
	for _, cell := range cells {
		if cell != "" {
			binary.LittleEndian.PutUint32(dst[at:], uint32(len(cell)))
			at += lengthSize + mem.CopyText(dst[at+lengthSize:], cell)
		}
	}
	return dst[:at]
}

func (w *writer) encodeBlock(b *engine.Batch) ([]byte, error) {
	size := len(b.Columns) * longestStart
	texts := engine.Make[[]string](b.Arena, len(b.Columns))
	for c, field := range w.header {
		stored, _ := b.Columns[c].Stored()
		if s, ok := stored.(*storedCells); ok && storedType(field) == s.cellType() && isDouble(field) == (s.kind == asDouble) {
			size += 9 * b.Len
			continue
		}
		texts[c] = b.Texts(c)
		_, plain := plainSize(texts[c])
		size += b.Len + plain
	}
	block := b.Arena.Bytes(size)[:0]
	for c, cells := range texts {
		if cells == nil {
			stored, rows := b.Columns[c].Stored()
			block = stored.(*storedCells).appendPiece(block, b, rows)
			continue
		}
		filled, plain := plainSize(cells)
		block = form{}.appendStart(block, b.Len, filled, b.Len, plain)
		for _, cell := range cells {
			block = append(block, byte(min(len(cell), 1)))
		}
		block = appendPlain(block, cells)
	}
	return block, nil
}

func (s *storedCells) appendPiece(block []byte, b *engine.Batch, rows []int32) []byte {
	levels, values := s.levels, s.values
	if rows != nil {
		levels, values = engine.Gather(b.Arena, s.levels, rows), engine.Gather(b.Arena, s.values, rows)
	}
	if bytes.IndexByte(levels, 0) >= 0 {
		filled, n := engine.MakeDirty[int64](b.Arena, b.Len), 0
		for row, value := range values {
			filled[n], n = value, n+int(levels[row])
		}
		values = filled[:n]
	}
	return append(append(s.appendStart(block, b.Len, len(values), b.Len, 8*len(values)), levels...), mem.BytesOf(values)...)
}
