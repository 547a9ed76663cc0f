package blocks

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/go-git/go-billy/v5"

	"github.com/weft/weft/internal/durable"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/delimited"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/scalar"
)

// Table is a stored table. Its blocks become batches with none of the guesswork that a received file needs.
type Table struct {
	// Name is the table's name in messages.
	Name    string
	Columns []Column
	Rows    int64
	// Count is the number of blocks, and Bytes the size of the data file.
	Count int
	Bytes int64

	// ReadIndex returns the index as it was written. It is called once, when the index is first needed.
	ReadIndex func() ([]byte, error)
	OpenData  func() (billy.File, error)
	// Damaged makes the error for what is wrong with the data file.
	Damaged func(problem string) error

	once sync.Once
	err  error
	// These are set by prepare.
	index     *index
	header    []byte
	source    *engine.Source
	notations [][]*scalar.Notation // by column
	// mixed says that the cells of some column come from files with different notations.
	mixed bool
	ahead input.Lookahead
}

// prepare reads the index, which a table that is only listed or described can do without.
func (t *Table) prepare() error {
	t.once.Do(func() {
		var packed []byte
		if packed, t.err = t.ReadIndex(); t.err != nil {
			return
		}
		t.header = HeaderLine(Header(t.Columns))
		t.index = parseIndex(packed, t.header, len(t.Columns))
		t.source = &engine.Source{Name: t.Name}
		for _, column := range t.Columns {
			notations := column.liveNotations()
			t.notations, t.source.Notations = append(t.notations, notations), append(t.source.Notations, notations[0])
			t.mixed = t.mixed || len(notations) > 1
		}
		if t.index.firstEdition {
			t.inferRespelling()
		}
	})
	return t.err
}

// Stream returns the rows. Each block is checked as it is read.
func (t *Table) Stream() engine.Rows {
	_ = t.prepare() // now, while other tables are opened on other cores; an error comes again with the rows
	all := t.stream(engine.Positions(t.Count), t.Bytes)
	all.Blocks = &engine.Blocks{Count: t.Count, Rows: t.Rows, Ranges: t.ranges, Only: t.only}
	return all
}

// Page returns up to count rows from offset on, and reads only their blocks.
func (t *Table) Page(run *engine.Run, offset int64, count int) ([][]string, error) {
	if err := t.prepare(); err != nil {
		return nil, err
	}
	return Page(run, engine.Positions(t.Count), func(k int) int { return t.index.blocks[k].rows }, t.only, offset, count)
}

// Page returns up to count rows from offset on of a table that is in pieces, and reads only the pieces that have them.
func Page[P any](run *engine.Run, pieces []P, rowsIn func(P) int, read func([]P) engine.Rows, offset int64, count int) ([][]string, error) {
	for len(pieces) > 0 && offset >= int64(rowsIn(pieces[0])) {
		offset, pieces = offset-int64(rowsIn(pieces[0])), pieces[1:]
	}
	if len(pieces) == 0 || offset < 0 || count <= 0 {
		return nil, nil
	}
	end := 0
	for covered := -int(offset); end < len(pieces) && covered < count; end++ {
		covered += rowsIn(pieces[end])
	}
	rows, err := engine.Collect(run, read(pieces[:end]))
	if err != nil {
		return nil, err
	}
	rows = rows[offset:]
	return rows[:min(count, len(rows))], nil
}

func (t *Table) ranges(column int) ([]engine.KeyRange, error) {
	if err := t.prepare(); err != nil {
		return nil, err
	}
	return t.index.keyRanges(column), nil
}

func (t *Table) only(blocks []int) engine.Rows {
	var size int64
	if t.prepare() == nil { // or else the stream gives the error when it runs
		for _, k := range blocks {
			size += int64(t.index.blocks[k].size)
		}
	}
	return t.stream(slices.Clone(blocks), size)
}

// stream returns the rows of the blocks at these positions.
func (t *Table) stream(blocks []int, size int64) engine.Rows {
	each := func(run *engine.Run, visit engine.Visit) error {
		if err := t.prepare(); err != nil || len(blocks) == 0 && t.Count > 0 {
			return err
		}
		t.ahead.Follow(run)
		if t.mixed {
			run.StartStacking()
		}
		file, err := t.OpenData()
		if err != nil {
			return err
		}
		defer file.Close()
		if err := t.checkEnds(file); err != nil {
			return err
		}
		return run.ProduceN(visit, len(blocks), func(a *engine.Arena, i int) (*engine.Batch, error) {
			return t.load(a, file, blocks[i])
		})
	}
	return engine.Rows{Header: Header(t.Columns), Each: each, Repeatable: true, Bytes: size}
}

// checkEnds checks what no block covers: the header and the size.
func (t *Table) checkEnds(file billy.File) error {
	size, err := durable.Size(file)
	if err != nil {
		return err
	}
	if size != t.Bytes {
		return t.Damaged(fmt.Sprintf("has %d bytes instead of %d", size, t.Bytes))
	}
	got := make([]byte, len(t.header))
	if _, err := file.ReadAt(got, 0); err != nil {
		return err
	}
	if !bytes.Equal(got, t.header) {
		return t.Damaged("has a header that differs from the manifest's")
	}
	return nil
}

func (t *Table) load(a *engine.Arena, file io.ReaderAt, position int) (*engine.Batch, error) {
	k := t.index.blocks[position]
	data := a.Bytes(k.size)
	if _, err := file.ReadAt(data, k.offset); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if durable.Checksum(data) != k.sum {
		lines := fmt.Sprintf(" in lines %d to %d", k.firstLine, k.firstLine+int64(k.lines)-1)
		return nil, t.Damaged(durable.ChecksumDiffers + lines)
	}
	var lines []int64
	if k.lines != k.rows {
		lines = rowLines(a, data, k)
	}
	b, err := delimited.ParseBlock(a, data, len(t.Columns))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	if lines == nil {
		b.From(t.source, k.firstLine)
	} else {
		b.FromLines(t.source, lines)
	}
	for column, runs := range t.index.notations {
		if len(runs[position]) > 0 {
			applyRuns(b, column, runs[position], t.notations[column])
		}
	}
	return b, nil
}

// rowLines returns the line on which each row starts, for a block with line breaks inside cells.
func rowLines(a *engine.Arena, data []byte, k block) []int64 {
	starts := engine.MakeDirty[int64](a, k.rows)[:0]
	number, quotes := k.firstLine, 0
	for line := range bytes.Lines(data) {
		if quotes%2 == 0 {
			starts = append(starts, number)
		}
		number, quotes = number+1, quotes+bytes.Count(line, []byte{'"'})
	}
	return starts
}
