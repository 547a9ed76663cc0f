package parquetfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
)

// pass cuts a file's pages into batches, each of which lies within one page of every column. Some writers make a
// page of a whole row group, so to save memory a group starts only when the one before is used up.
type pass struct {
	*Table
	wanted        []int      // the column of each columnReader
	groups        []rowGroup // that have not started
	columnReaders []columnReader
	done, left    int64 // rows of the file, and of the current group
	budget        budget

	ctx        context.Context // ends with the pass
	cancel     context.CancelFunc
	goroutines sync.WaitGroup
}

// pageSource gives one column's pages in a row group, and then [io.EOF].
type pageSource interface {
	next() (page, error)
	close()
}

// columnReader hands out one column's cells.
type columnReader struct {
	pageSource      // nil after the last page
	rest       page // of the latest page
}

func newPass(run *engine.Run, t *Table, wanted []int) *pass {
	p := &pass{Table: t, wanted: wanted, groups: t.metadata.Groups, columnReaders: make([]columnReader, len(wanted))}
	p.budget.limit = pageBudget(t.bytes.Size(), len(wanted), run.Memory)
	p.ctx, p.cancel = context.WithCancel(run.Context())
	return p
}

func (p *pass) close() {
	p.cancel()
	p.goroutines.Wait()
}

const (
	// narrowestRow keeps a batch of few columns from having too many rows for a cache.
	narrowestRow = 64
	// fewestRows keeps a batch of very many columns from paying for each column on every row.
	fewestRows = 16
	// mostReaders is the number of columns up to which each is unpacked by a goroutine of its own.
	mostReaders = 1024
)

// next returns each column's cells for a batch of about size bytes, or no rows at the end.
func (p *pass) next(a *engine.Arena, size int) (pages []page, rows int, err error) {
	for err = p.fill(); err == nil && p.left == 0 && len(p.groups) > 0; err = p.fill() {
		p.startGroup()
	}
	if err != nil || p.left == 0 {
		return nil, 0, err
	}
	rows, usualRow, longestRow := int(p.left), 0, 1
	for i := range p.columnReaders {
		rest := &p.columnReaders[i].rest
		rows, usualRow, longestRow = min(rows, rest.cells), usualRow+rest.cellSize, longestRow+rest.longest
	}
	wanted := size/max(usualRow, narrowestRow) + 1
	if len(p.columnReaders) > mostReaders {
		wanted = max(wanted, fewestRows)
	}
	// A long cell in a dictionary can be in every row.
	rows = min(rows, wanted, max(input.MaxRecordBytes/longestRow, 1))
	pages = engine.MakeDirty[page](a, len(p.columnReaders))
	for i := range p.columnReaders {
		pages[i] = p.columnReaders[i].rest.cut(rows)
	}
	p.done, p.left = p.done+int64(rows), p.left-int64(rows)
	return pages, rows, nil
}

// addCells gives a batch that starts at a line its columns.
func (p *pass) addCells(b *engine.Batch, pages []page, line int64) (err error) {
	defer p.contain(&err)
	if b.Len == 1 && rowSize(pages) > input.MaxRecordBytes {
		return input.ErrorAt(p.name, line, "the row is over %d MiB, which is the limit; leave out its long columns",
			input.MaxRecordBytes>>20)
	}
	b.Columns = engine.MakeDirty[engine.Column](b.Arena, len(p.columns))
	empty := b.ConstantColumn("")
	for c := range b.Columns {
		b.Columns[c] = empty
	}
	for i, c := range p.wanted {
		if b.Columns[c], err = p.columns[c].columnOf(b, &pages[i]); err != nil {
			return p.damaged(err)
		}
	}
	return nil
}

// rowSize measures pages of one cell each. A row that could be past the limit is always in a batch of its own.
func rowSize(pages []page) (size int) {
	for i := range pages {
		switch p := &pages[i]; {
		case p.filled() == 0:
		case p.dictionary != nil:
			size += len(p.dictionary[p.values.Int32()[p.first]])
		case p.values.Kind() == encoding.ByteArray:
			text, _ := byteArrays(p.values, p.first, 1)
			size += len(text)
		default:
			size += p.longest
		}
	}
	return size
}

var errRowCount = errors.New("its columns do not have the stated number of rows")

// fill gets a page with cells for each column, or checks that none has any left at the end of a row group.
func (p *pass) fill() error {
	for i := range p.columnReaders {
		f := &p.columnReaders[i]
		for f.rest.cells == 0 && f.pageSource != nil {
			parquet.Release(f.rest.owner)
			var err error
			switch f.rest, err = f.next(); {
			case errors.Is(err, io.EOF):
				f.close()
				f.pageSource = nil
			case err != nil:
				return cmp.Or(context.Cause(p.ctx), p.explain(&p.columns[p.wanted[i]], err))
			}
		}
		if (f.rest.cells > 0) != (p.left > 0) {
			return p.damaged(errRowCount)
		}
	}
	return nil
}

func (p *pass) startGroup() {
	group := &p.groups[0]
	p.groups, p.left = p.groups[1:], group.Rows
	for i, position := range p.wanted {
		var source pageSource
		if c := &p.columns[position]; isNested(c.node) {
			source = p.newAssembler(c.node, group)
		} else {
			source = &leafPages{column: c, chunk: p.openChunk(group, c.node)}
		}
		if len(p.wanted) <= mostReaders {
			source = p.readAhead(source)
		}
		p.columnReaders[i] = columnReader{pageSource: source}
	}
}

// pagesAhead gives the pages of a source that a goroutine reads, one page ahead.
type pagesAhead struct {
	pageSource
	pages chan page
	err   error // set before pages is closed
}

func (p *pass) readAhead(source pageSource) pageSource {
	ahead := &pagesAhead{pageSource: source, pages: make(chan page)}
	p.goroutines.Go(func() {
		defer close(ahead.pages)
		defer func() {
			if cause := recover(); cause != nil {
				ahead.err = fmt.Errorf("%v", cause)
			}
		}()
		for ahead.err == nil {
			var next page
			if next, ahead.err = source.next(); ahead.err == nil {
				select {
				case ahead.pages <- next:
				case <-p.ctx.Done():
					ahead.err = context.Cause(p.ctx)
				}
			}
		}
	})
	return ahead
}

func (a *pagesAhead) next() (page, error) {
	if next, ok := <-a.pages; ok {
		return next, nil
	}
	return page{}, a.err
}
