package parquetfile

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/typing"
)

const (
	creator = "weft"
	// groupBytes is the size of the blocks of a row group.
	groupBytes = 12 << 20
	// maxDictionary is the size at which a column goes over to plain values for the rest of its row group.
	maxDictionary = 512 << 10
)

// file gathers blocks into row groups, which are encoded side by side and written in order.
type file struct {
	out      io.Writer
	header   engine.Header
	storages []storage

	writer   *parquet.GenericWriter[any] // made when the first block shows which columns repeat their values
	filling  *group
	spare    chan *group
	encoding *errgroup.Group
	ctx      context.Context // ends with the run, or when a group fails
	previous chan error      // gives the result of the group before
}

type group struct {
	data    []byte
	ends    []int // of its blocks
	arena   engine.Arena
	columns *parquet.ConcurrentRowGroupWriter
}

func newFile(run *engine.Run, out io.Writer, header engine.Header, types []typing.Type) *file {
	f := &file{out: out, header: header, spare: make(chan *group, run.Workers+1)}
	for _, t := range types {
		f.storages = append(f.storages, storageOf(t))
	}
	f.encoding, f.ctx = errgroup.WithContext(run.Context())
	// A group takes about four times its size while it is encoded.
	f.encoding.SetLimit(max(min(run.Workers, int(run.Memory/(4*groupBytes))), 1))
	return f
}

// Write takes one block.
func (f *file) Write(data []byte) (int, error) {
	if err := context.Cause(f.ctx); err != nil {
		return 0, err
	}
	f.start(data)
	if f.filling == nil {
		select {
		case f.filling = <-f.spare:
		default:
			f.filling = &group{columns: f.writer.BeginRowGroup()}
		}
	}
	g := f.filling
	if len(g.ends) == 1 {
		// There is more than one block, so the group is likely to fill up.
		g.data = slices.Grow(g.data, groupBytes+len(data)-len(g.data))
	}
	g.data = append(g.data, data...)
	g.ends = append(g.ends, len(g.data))
	if len(g.data) >= groupBytes {
		f.flush()
	}
	return len(data), nil
}

// start makes the writer, unless there is one.
func (f *file) start(sample block) {
	if f.writer != nil {
		return
	}
	f.writer = parquet.NewGenericWriter[any](f.out, schemaOf(f.header, f.storages, sample),
		parquet.Compression(new(quickSnappy)), parquet.DataPageVersion(1), parquet.DictionaryMaxBytes(maxDictionary),
		parquet.CreatedBy(creator, "1", ""))
}

// flush hands the group that is being filled to a goroutine.
func (f *file) flush() {
	g, previous, done := f.filling, f.previous, make(chan error, 1)
	f.filling, f.previous = nil, done
	f.encoding.Go(func() error {
		err := f.encode(g)
		if previous != nil {
			err = cmp.Or(<-previous, err)
		}
		if err == nil {
			_, err = g.columns.Commit()
		}
		done <- err
		g.data, g.ends = g.data[:0], g.ends[:0]
		f.spare <- g
		return err
	})
}

func (f *file) encode(g *group) error {
	start := 0
	for _, end := range g.ends {
		g.arena.Reset()
		rows, columns := block(g.data[start:end]).rows()
		values := engine.MakeDirty[parquet.Value](&g.arena, rows)
		for c, column := range g.columns.ColumnWriters() {
			columns = f.storages[c].fill(&g.arena, values, columns)
			if _, err := column.WriteRowValues(values); err != nil {
				return err
			}
		}
		start = end
	}
	return g.columns.Flush()
}

func (f *file) finish() error {
	if f.filling != nil {
		f.flush()
	}
	if err := f.encoding.Wait(); err != nil {
		return err
	}
	f.start(nil)
	return f.writer.Close()
}

// quickSnappy packs as other Parquet writers do. The library's own takes twice as long to save a few percent.
type quickSnappy struct{ snappy.Codec }

func (*quickSnappy) Encode(dst, src []byte) ([]byte, error) { return s2.EncodeSnappy(dst, src), nil }
