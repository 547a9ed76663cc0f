package parquetfile

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/hashprobe"
	"github.com/zeebo/xxh3"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/typing"
)

var levelEncoding = rle.Encoding{BitWidth: 1}

// makeDraft joins the pieces of a group's blocks.
func (w *writer) makeDraft(g *group) error {
	g.draft = withRoom(g.draft, len(g.blocks))
	pieces := make([]piece, len(g.starts))
	for c, field := range w.header {
		g.arena.Reset()
		for i, at := range g.starts {
			pieces[i], g.starts[i] = pieceAt(g.blocks, at)
		}
		start := len(g.draft)
		// Parquet has no dictionaries of booleans.
		if err := g.join(pieces, storedType(field) != engine.BoolType); err != nil {
			return err
		}
		if joined, _ := pieceAt(g.draft, start); storedType(field) != engine.TextType && joined.filled > 0 {
			w.profile(c, joined, &g.arena)
		}
	}
	return nil
}

// join adds one column to the draft.
func (g *group) join(pieces []piece, mayHaveDictionary bool) error {
	a, rows, filled, size := &g.arena, 0, 0, 0
	mixed := slices.ContainsFunc(pieces, func(p piece) bool { return p.form != pieces[0].form })
	for i := range pieces {
		p := &pieces[i]
		if mixed {
			p.spellOut(a)
		}
		rows, filled, size = rows+p.rows, filled+p.filled, size+len(p.values)
	}
	levels := a.Bytes(rows)[:0]
	for _, p := range pieces {
		levels = append(levels, p.index...)
	}
	levels, err := levelEncoding.EncodeLevels(a.Bytes(rows), levels)
	var positions []byte
	if err == nil && mayHaveDictionary && g.dictionary.fill(a, pieces, filled) {
		positions, err = parquet.RLEDictionary.EncodeInt32(a.Bytes(4*filled), g.dictionary.positions)
		pieces, size = []piece{{form: pieces[0].form, values: g.dictionary.values}}, len(g.dictionary.values)
	}
	g.draft = pieces[0].appendStart(g.draft, rows, filled, lengthSize+len(levels)+len(positions), size)
	g.draft = append(append(binary.LittleEndian.AppendUint32(g.draft, uint32(len(levels))), levels...), positions...)
	for _, p := range pieces {
		g.draft = append(g.draft, p.values...)
	}
	return err
}

// dictionary is a column's values without their repeats.
type dictionary struct {
	values    []byte  // as in a piece
	starts    []int32 // of the texts
	positions []int32
	table     *hashprobe.Int64Table // gives a value, or the hash of a text, its position
}

// fill reports whether a dictionary pays, which it does if a value comes twice on average.
func (d *dictionary) fill(a *engine.Arena, pieces []piece, filled int) bool {
	const maxLoad = 0.6
	if d.table == nil {
		d.table = hashprobe.NewInt64Table(0, maxLoad)
	}
	d.table.Reset()
	d.values, d.starts, d.positions = d.values[:0], d.starts[:0], engine.MakeDirty[int32](a, filled)
	rest, hashes := d.positions, []int64(nil)
	for _, p := range pieces {
		keys, positions := hashes[:0], rest[:p.filled]
		if rest = rest[p.filled:]; p.kind == asText {
			for at := 0; at < len(p.values); {
				text := textAt(p.values, at)
				keys, at = append(keys, int64(xxh3.Hash(text))), at+len(text)
			}
			hashes = keys
		} else {
			keys = p.integers()
		}
		// If an eighth of the values have hardly a repeat, the rest are unlikely to make up for it.
		d.table.Probe(keys, positions)
		if seen, found := filled-len(rest), d.table.Len(); 2*found > filled || 8*seen > filled && seen > 4096 && 13*found > 12*seen {
			return false
		}
		if p.kind != asText {
			for i, position := range positions {
				if 8*int(position) == len(d.values) {
					d.values = append(d.values, p.values[8*i:][:8]...)
				}
			}
		} else if !d.addTexts(p.values, positions) {
			return false
		}
	}
	return filled > 0
}

// addTexts adds those that are new. It fails if two different ones have the same hash.
func (d *dictionary) addTexts(texts []byte, positions []int32) bool {
	at := 0
	for _, position := range positions {
		text := textAt(texts, at)
		if at += len(text); int(position) == len(d.starts) {
			d.starts, d.values = append(d.starts, int32(len(d.values))), append(d.values, text...)
		} else if !bytes.HasPrefix(d.values[d.starts[position]:], text) {
			return false
		}
	}
	return true
}

// extremes returns the values that decide the type of all: the least, the greatest, and the one that ends in the fewest
// zeros.
func (f form) extremes(values []int64) []int64 {
	finest := values[0]
	if f.trimmed || f.places == 9 {
		step := powerOfTen(min(f.places, shortDigits))
		for i := 0; i < len(values) && step > 1; i++ {
			for ; values[i]%step != 0; step /= 10 {
				finest = values[i]
			}
		}
	}
	return []int64{slices.Min(values), slices.Max(values), finest}
}

// profile adds a draft's values to what is known of their column's type.
func (w *writer) profile(c int, p piece, a *engine.Arena) {
	if p.kind == asDouble {
		return
	}
	if p.kind != asText {
		p.values = mem.BytesOf(p.extremes(p.integers()))
	}
	if cells := p.cells(a); !isDouble(w.header[c]) {
		w.profiles.Update(c, func(own *typing.Profile) { own.AddCells(engine.PlainColumn(nil), cells) })
	} else if slices.ContainsFunc(cells, func(cell string) bool { return !fitsDouble(cell) }) {
		w.inexact[c].Store(true)
	}
}

// fitsDouble reports whether a cell reads back from a double with the same value.
func fitsDouble(cell string) bool {
	const safeDigits = 15
	digits, plain := numeral.Measure(cell)
	if plain && digits.Total() <= safeDigits {
		return true
	}
	var room [32]byte
	return string(doubleStorage.spell(room[:0], doubleStorage.parse(cell))) == cell
}
