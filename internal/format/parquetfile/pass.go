package parquetfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

// pass cuts a file's pages into batches. Each column is unpacked by a goroutine of its own, a page ahead. Some
// writers make a page of a whole row group, so to save memory a group starts only when the one before is used up.
type pass struct {
	*Table
	wanted     []int              // the column of each feed
	groups     []parquet.RowGroup // that have not started
	feeds      []feed
	done, left int64 // rows of the file, and of the current group

	suppliers sync.WaitGroup
	stop      chan struct{}
}

func (p *pass) close() {
	close(p.stop)
	p.suppliers.Wait()
}

// narrowestRow keeps a batch of few columns from having too many rows for a cache.
const narrowestRow = 64

// next returns each column's pages for a batch of about size bytes, or no rows at the end.
func (p *pass) next(a *engine.Arena, size int) (pages [][]page, rows int64, err error) {
	rowSize, err := p.fill()
	for err == nil && p.left == 0 && len(p.groups) > 0 {
		p.startGroup()
		rowSize, err = p.fill()
	}
	if err != nil || p.left == 0 {
		return nil, 0, err
	}
	rows, pages = min(int64(size/max(rowSize, narrowestRow)+1), p.left), engine.MakeDirty[[]page](a, len(p.feeds))
	for i := range p.feeds {
		f := &p.feeds[i]
		pages[i] = f.take(pages[i][:0], int(rows))
		if pages[i] == nil {
			return nil, 0, cmp.Or(f.err, p.damaged(errRowCount))
		}
	}
	p.done, p.left = p.done+rows, p.left-rows
	return pages, rows, nil
}

// addCells gives a batch its columns, from the pages of each.
func (p *pass) addCells(b *engine.Batch, pages [][]page) (err error) {
	defer p.contain(&err)
	b.Columns = engine.MakeDirty[engine.Column](b.Arena, len(p.columns))
	empty := b.ConstantColumn("")
	for c := range b.Columns {
		b.Columns[c] = empty
	}
	for i, c := range p.wanted {
		if b.Columns[c], err = p.columns[c].columnOf(b, pages[i]); err != nil {
			return p.damaged(err)
		}
	}
	return nil
}

var errRowCount = errors.New("its columns do not have the stated number of rows")

// fill waits for the next cell of each column, and returns the likely size of a row.
func (p *pass) fill() (rowSize int, err error) {
	for i := range p.feeds {
		f := &p.feeds[i]
		switch more := f.fill(); {
		case !more && f.err != nil:
			return 0, f.err
		case more != (p.left > 0):
			return 0, p.damaged(errRowCount)
		case more:
			rowSize += f.rest.cellSize
		}
	}
	return rowSize, nil
}

func (p *pass) startGroup() {
	group := p.groups[0]
	p.groups, p.left, p.feeds = p.groups[1:], group.NumRows(), make([]feed, len(p.wanted))
	for i, c := range p.wanted {
		f := &p.feeds[i]
		f.pages = make(chan page)
		p.suppliers.Go(func() {
			f.err = p.supply(p.columns[c], group, f.pages)
			close(f.pages)
		})
	}
}

func (p *pass) supply(c column, group parquet.RowGroup, pages chan<- page) (err error) {
	defer p.contain(&err)
	decode := decodeLeaf
	if isCollection(c.node) {
		decode = p.decodeCollection
	}
	err = decode(c, group, func(next page) error {
		select {
		case pages <- next:
			return nil
		case <-p.stop:
			return engine.ErrEnough
		}
	})
	switch {
	case errors.Is(err, errNotText):
		return fmt.Errorf("%s: column %s: %w", p.name, phrase.Quote(c.Name), err)
	case err != nil:
		return p.damaged(err)
	}
	return nil
}

// decodeLeaf sends one row group's pages of a column that is no list or map.
func decodeLeaf(c column, group parquet.RowGroup, send func(page) error) error {
	pages := group.ColumnChunks()[c.node.Index()].Pages()
	defer pages.Close()
	var spelled *form // of the dictionary
	for {
		stored, err := pages.ReadPage()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		p := c.pageOf(stored)
		if stored.Dictionary() == nil {
			p.form, err = c.describe(stored)
		} else {
			if spelled == nil {
				spelled, err = c.spellDictionary(stored.Dictionary())
			}
			p.form = spelled
		}
		if err != nil {
			return err
		}
		if err := send(p); err != nil {
			return err
		}
	}
}

// feed hands out one column's cells.
type feed struct {
	pages chan page
	err   error // set before pages is closed
	rest  page  // of the latest page
}

// fill reports whether there are more cells.
func (f *feed) fill() bool {
	for f.rest.cells == 0 {
		parquet.Release(f.rest.stored)
		var ok bool
		if f.rest, ok = <-f.pages; !ok {
			return false
		}
	}
	return true
}

// take appends the pages that hold the next cells, or returns nil if there are too few.
func (f *feed) take(taken []page, rows int) []page {
	for rows > 0 {
		if !f.fill() {
			return nil
		}
		n := min(rows, f.rest.cells)
		taken, rows = append(taken, f.rest.cut(n)), rows-n
	}
	return taken
}
