package parquetfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
	fastutf8 "github.com/segmentio/asm/utf8"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
)

const errNotText = refusal("it holds bytes that are not UTF-8 text; export it as hex or base64, or leave it out")

// page is some cells of one column, in buffers that the library uses again once their owner is released.
type page struct {
	*pageStats
	owner  parquet.Page    // nil if the buffers are not the library's
	values encoding.Values // without the nulls
	cells  int
	first  int    // the place of its first value
	levels []byte // one for each cell, unless none is null
	full   byte   // the level of a cell that is not null
}

// pageStats is what the cells of a page have in common.
type pageStats struct {
	// If the page holds positions in a dictionary, that is either stored or spelled out.
	stored     *storedDictionary
	dictionary []string

	plain    bool // no cell needs quotes in CSV
	cellSize int  // on average, with a separator
	longest  int  // the size that no cell is over, leaving aside numbers and dates
}

// leafPages reads one row group's pages of a column that is not nested.
type leafPages struct {
	*column
	chunk   *chunk
	spelled *pageStats // of the dictionary
}

func (l *leafPages) close() { l.chunk.close() }

func (l *leafPages) next() (page, error) {
	stored, err := l.chunk.next()
	if err != nil {
		return page{}, err
	}
	p := page{owner: stored, values: stored.Data(), cells: int(stored.NumValues()), full: byte(l.node.MaxDefinitionLevel())}
	if stored.NumNulls() > 0 {
		p.levels = stored.DefinitionLevels()
	}
	if stored.Dictionary() == nil {
		p.pageStats, err = l.describe(stored)
	} else if p.pageStats = l.spelled; l.spelled == nil {
		l.spelled, err = l.spellDictionary(stored.Dictionary())
		p.pageStats = l.spelled
	}
	if stored.Size() < smallPage {
		p.detach()
		l.chunk.closeIfRead()
	}
	return p, err
}

// smallPage is the size of the least of the library's buffers, of which a page holds several.
const smallPage = 4 << 10

// detach copies a page out of the library's buffers, which counts in a file of many columns.
func (p *page) detach() {
	data, offsets := p.values.Data()
	if len(offsets) > 0 {
		data = data[:offsets[len(offsets)-1]]
	}
	p.values, p.levels = p.owner.Type().NewValues(bytes.Clone(data), slices.Clone(offsets)), bytes.Clone(p.levels)
	parquet.Release(p.owner)
	p.owner = nil
}

// filled returns how many cells are not null.
func (p *page) filled() int {
	if p.levels == nil {
		return p.cells
	}
	return bytes.Count(p.levels, []byte{p.full})
}

// cut takes off the first n cells, as a page that is released on its own.
func (p *page) cut(n int) page {
	parquet.Retain(p.owner)
	start := *p
	start.cells = n
	if p.levels != nil {
		start.levels, p.levels = p.levels[:n], p.levels[n:]
	}
	p.cells, p.first = p.cells-n, p.first+start.filled()
	return start
}

// describe checks a page that holds its own values.
func (c *column) describe(stored parquet.Page) (*pageStats, error) {
	const likelySize = 10
	if err := checkReadable(stored, c.node.Type()); err != nil {
		return nil, err
	}
	if c.spell != nil {
		size := likelySize
		if c.node.Type().Kind() == parquet.FixedLenByteArray {
			size = 2 * c.node.Type().Length()
		}
		return &pageStats{plain: true, cellSize: size, longest: size}, nil
	}
	data, offsets := byteArrays(stored.Data(), 0, int(stored.NumValues()-stored.NumNulls()))
	splitsRune := func(offset uint32) bool {
		at := int(offset - offsets[0])
		return at < len(data) && !utf8.RuneStart(data[at])
	}
	if v := fastutf8.Validate(data); !v.IsASCII() && (!v.IsUTF8() || slices.ContainsFunc(offsets, splitsRune)) {
		return nil, errNotText
	}
	holds := func(c byte) bool { return bytes.IndexByte(data, c) >= 0 }
	plain := !slices.ContainsFunc([]byte(",\"\r\n"), holds)
	return &pageStats{plain: plain, cellSize: len(data)/max(int(stored.NumValues()), 1) + 1, longest: longestOf(offsets)}, nil
}

func longestOf(offsets []uint32) int {
	var longest uint32
	for i := 1; i < len(offsets); i++ {
		longest = max(longest, offsets[i]-offsets[i-1])
	}
	return int(longest)
}

// checkReadable refuses values that have no text, or whose text would take too long to work out.
func checkReadable(stored parquet.Page, t parquet.Type) error {
	const mostDigits = 1000
	filled := int(stored.NumValues() - stored.NumNulls())
	switch l := logicalType(t).(type) {
	case *format.BsonType, *format.GeometryType, *format.GeographyType:
		if filled > 0 {
			return refusal("it holds BSON or geometry; export it as JSON or text, or leave it out")
		}
	case *format.DecimalType:
		size := t.Length()
		if t.Kind() == parquet.ByteArray && stored.Dictionary() == nil {
			_, offsets := byteArrays(stored.Data(), 0, filled)
			size = longestOf(offsets)
		}
		if l.Scale < 0 || l.Scale > mostDigits || size > mostDigits {
			return refusal("it holds decimals of over 1,000 digits; export it as text, or leave it out")
		}
	}
	return nil
}

func (c *column) spellDictionary(dictionary parquet.Dictionary) (_ *pageStats, err error) {
	stored := dictionary.Page()
	p := page{values: stored.Data(), cells: dictionary.Len()}
	if p.pageStats, err = c.describe(stored); err != nil {
		return nil, err
	}
	switch p.stored = c.storedDictionaryOf(p); {
	case p.stored != nil:
	case c.spell == nil || p.cells == 0:
		texts := make([]string, p.cells)
		err = c.readCells(new(engine.Arena), p, texts)
		p.dictionary = texts
	default:
		p.dictionary = compactly(p.cells, func(a *engine.Arena, cells []string) { err = c.spellCells(a, p, cells) })
	}
	return p.pageStats, err
}

var scratchArenas = sync.Pool{New: func() any { return new(engine.Arena) }}

// compactly returns cells that hold on to no more memory than their text, which counts in a file of many columns.
func compactly(n int, spell func(a *engine.Arena, cells []string)) []string {
	cells, scratch := make([]string, n), scratchArenas.Get().(*engine.Arena)
	defer scratchArenas.Put(scratch)
	scratch.Reset()
	spell(scratch, cells)
	text := strings.Clone(strings.Join(cells, "")) // Join does not copy a lone cell
	for i, cell := range cells {
		cells[i], text = text[:len(cell)], text[len(cell):]
	}
	return cells
}

// byteArrays returns n of a page's values that are not null, end to end. The offsets count from offsets[0].
func byteArrays(values encoding.Values, first, n int) (data []byte, offsets []uint32) {
	if n == 0 {
		return nil, []uint32{0}
	}
	data, offsets = values.ByteArray()
	offsets = offsets[first : first+n+1]
	return data[offsets[0]:offsets[n]], offsets
}

// columnOf returns a page's cells, and releases it.
func (c *column) columnOf(b *engine.Batch, p *page) (engine.Column, error) {
	defer func() {
		parquet.Release(p.owner)
		*p = page{}
	}()
	if stored := c.storedCellsOf(b.Arena, p); stored != nil {
		return engine.StoredColumn(stored), nil
	}
	cells := engine.MakeDirty[string](b.Arena, b.Len)
	if err := c.readCells(b.Arena, *p, cells); p.plain || err != nil {
		return engine.PlainColumn(cells), err
	}
	return b.TextColumn(cells), nil
}

// readCells sets a page's cells. They outlast the page.
func (c *column) readCells(a *engine.Arena, p page, cells []string) (err error) {
	filled := cells[:p.filled()]
	switch {
	case len(filled) == 0:
	case p.dictionary != nil:
		for i, position := range p.values.Int32()[p.first:][:len(filled)] {
			filled[i] = p.dictionary[position]
		}
	case c.spell != nil:
		err = c.spellCells(a, p, filled)
	default:
		data, offsets := byteArrays(p.values, p.first, len(filled))
		text, start := mem.View(append(a.Bytes(len(data))[:0], data...)), uint32(0)
		for i, offset := range offsets[1:] {
			end := offset - offsets[0]
			filled[i], start = text[start:end], end
		}
	}
	spread(cells, len(filled), p.levels, p.full)
	return err
}

// spread moves the first n cells to the places whose level is full, and empties the others.
func spread[T any](cells []T, n int, levels []byte, full byte) {
	var empty T
	for i := len(cells) - 1; i >= n; i-- {
		if levels[i] == full {
			n--
			cells[i] = cells[n]
		} else {
			cells[i] = empty
		}
	}
}

func (c *column) spellCells(a *engine.Arena, p page, cells []string) error {
	end := p.first + len(cells)
	reader := c.node.Type().NewPage(0, end, p.values).Slice(int64(p.first), int64(end)).Values()
	values := engine.MakeDirty[parquet.Value](a, len(cells))
	defer clear(values)
	for rest := values; len(rest) > 0; {
		n, err := reader.ReadValues(rest)
		if rest = rest[n:]; errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if err != nil && len(rest) > 0 {
			return err
		}
	}
	builder := a.Builder()
	for i := range values {
		builder.Bytes = c.spell(builder.Bytes, &values[i])
		cells[i] = builder.Done()
	}
	return nil
}
