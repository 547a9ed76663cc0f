package blocks

import (
	"encoding/binary"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/scalar"
)

// The index of a data file is a series of strings, each an unsigned varint of its length and then its bytes:
//
//	blocks     per block, four varints: its bytes, rows, line feeds and CRC-32C
//	ranges     per block, two strings: the least and the greatest key       } once for
//	notations  per block, one string: pairs of varints, rows and notation   } each column
//	edition    one byte; the first release wrote none
//
// A column's ranges or notations are empty if they would say nothing.

// edition 1 added [Notation.Respelled], and dates in other languages than English, whose keys were text before.
const edition = 1

// block is some whole rows of a data file.
type block struct {
	size, rows, lines int
	sum               uint32
	// These follow from the blocks before it.
	offset, firstLine int64
}

type indexBuilder struct {
	Written
	blocks  []byte
	columns []columnIndex
}

// columnIndex grows only when a block has something to say, so that wide tables stay cheap.
type columnIndex struct {
	ranges, notations             []byte
	rangedBlocks, notationsBlocks int
}

func (x *indexBuilder) add(k block, ranges []engine.KeyRange, runs NotationRuns) {
	for _, n := range []uint64{uint64(k.size), uint64(k.rows), uint64(k.lines), uint64(k.sum)} {
		x.blocks = binary.AppendUvarint(x.blocks, n)
	}
	for i := range x.columns {
		c := &x.columns[i]
		if r := ranges[i]; len(r.Min)+len(r.Max) > 0 {
			c.ranges = appendStrings(appendEmpty(c.ranges, 2*(x.Count-c.rangedBlocks)), r.Min, r.Max)
			c.rangedBlocks = x.Count + 1
		}
		if len(runs[i]) > 0 {
			c.notations = appendStrings(appendEmpty(c.notations, x.Count-c.notationsBlocks), x.Columns[i].packRuns(runs[i]))
			c.notationsBlocks = x.Count + 1
		}
	}
	x.Count++
	x.Rows += int64(k.rows)
}

func (x *indexBuilder) finish() Written {
	x.Index = appendStrings(nil, x.blocks)
	for i, c := range x.columns {
		if len(x.Columns[i].Notations) < 2 {
			c.notations = nil
		}
		x.Index = appendStrings(x.Index, c.ranges, c.notations)
	}
	x.Index = appendStrings(x.Index, []byte{edition})
	return x.Written
}

func appendStrings(dst []byte, strings ...[]byte) []byte {
	for _, s := range strings {
		dst = append(binary.AppendUvarint(dst, uint64(len(s))), s...)
	}
	return dst
}

func appendEmpty(dst []byte, strings int) []byte { return append(dst, make([]byte, strings)...) }

// decoder reads what matched its checksum. Past the end it gives zeros and empty strings.
type decoder []byte

func (d *decoder) number() int {
	value, size := binary.Uvarint(*d)
	if size <= 0 {
		*d = nil
		return 0
	}
	*d = (*d)[size:]
	return int(value)
}

func (d *decoder) string() decoder {
	size := min(d.number(), len(*d))
	s := (*d)[:size:size]
	*d = (*d)[size:]
	return s
}

type index struct {
	blocks []block
	ranges []decoder
	// notations has, for each column whose notation varies, the runs of each block.
	notations map[int][]decoder
	// firstEdition is set for an index that names no edition.
	firstEdition bool
}

// parseIndex reads the index of a data file whose first line is header.
func parseIndex(data decoder, header []byte, width int) *index {
	x := &index{ranges: make([]decoder, width), notations: map[int][]decoder{}}
	k := block{offset: int64(len(header)), firstLine: 1 + int64(countLines(header))}
	for d := data.string(); len(d) > 0; {
		k.size, k.rows, k.lines, k.sum = d.number(), d.number(), d.number(), uint32(d.number())
		x.blocks = append(x.blocks, k)
		k.offset, k.firstLine = k.offset+int64(k.size), k.firstLine+int64(k.lines)
	}
	for c := range width {
		x.ranges[c] = data.string()
		if notations := data.string(); len(notations) > 0 {
			for range x.blocks {
				x.notations[c] = append(x.notations[c], notations.string())
			}
		}
	}
	x.firstEdition = len(data.string()) == 0
	return x
}

func (x *index) keyRanges(column int) []engine.KeyRange {
	d := x.ranges[column]
	if len(d) == 0 {
		return nil
	}
	ranges := make([]engine.KeyRange, len(x.blocks))
	for i := range ranges {
		least, greatest := d.string(), d.string()
		if x.firstEdition && scalar.IsTextRangeKey(greatest) {
			continue // it may cover "3 März 2026", which is now looked for among the dates
		}
		if len(least)+len(greatest) > 0 {
			ranges[i] = engine.KeyRange{Min: least, Max: greatest}
		}
	}
	return ranges
}
