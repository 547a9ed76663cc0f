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
	"github.com/weft/weft/internal/format/delimited"
)

const (
	creator = "weft"
	// groupBytes is the size of a row group, in CSV.
	groupBytes = 12 << 20
	// maxDictionary is the size at which a column goes over to plain values for the rest of its row group.
	maxDictionary = 512 << 10
)

// file gathers blocks of CSV into row groups, which are encoded side by side and written in order.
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
	csv     []byte
	ends    []int // of its blocks
	arena   engine.Arena
	columns *parquet.ConcurrentRowGroupWriter
}

func newFile(run *engine.Run, out io.Writer, header engine.Header, shapes []shape) *file {
	f := &file{out: out, header: header, spare: make(chan *group, run.Workers+1)}
	for _, s := range shapes {
		f.storages = append(f.storages, s.storage())
	}
	f.encoding, f.ctx = errgroup.WithContext(run.Context())
	// A group takes about four times its size while it is encoded.
	f.encoding.SetLimit(max(min(run.Workers, int(run.Memory/(4*groupBytes))), 1))
	return f
}

// Write takes the CSV of one batch.
func (f *file) Write(csv []byte) (int, error) {
	if err := cmp.Or(context.Cause(f.ctx), f.start(csv)); err != nil {
		return 0, err
	}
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
		g.csv = slices.Grow(g.csv, groupBytes+len(csv)-len(g.csv))
	}
	g.csv = append(g.csv, csv...)
	g.ends = append(g.ends, len(g.csv))
	if len(g.csv) >= groupBytes {
		f.flush()
	}
	return len(csv), nil
}

// start makes the writer, unless there is one.
func (f *file) start(csv []byte) error {
	if f.writer != nil {
		return nil
	}
	sample, err := delimited.ParseBlock(new(engine.Arena), csv, len(f.header))
	if err != nil {
		return err
	}
	f.writer = parquet.NewGenericWriter[any](f.out, schemaOf(f.header, f.storages, sample),
		parquet.Compression(new(quickSnappy)), parquet.DataPageVersion(1), parquet.DictionaryMaxBytes(maxDictionary),
		parquet.CreatedBy(creator, "1", ""))
	return nil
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
		g.csv, g.ends = g.csv[:0], g.ends[:0]
		f.spare <- g
		return err
	})
}

func (f *file) encode(g *group) error {
	start := 0
	for _, end := range g.ends {
		g.arena.Reset()
		b, err := delimited.ParseBlock(&g.arena, g.csv[start:end], len(f.header))
		if err != nil {
			return err
		}
		values := engine.MakeDirty[parquet.Value](&g.arena, b.Len)
		for c, column := range g.columns.ColumnWriters() {
			f.storages[c].fill(b.Arena, values, b.Texts(c))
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
	if err := cmp.Or(f.encoding.Wait(), f.start(nil)); err != nil {
		return err
	}
	return f.writer.Close()
}

// quickSnappy packs as other Parquet writers do. The library's own takes twice as long to save a few percent.
type quickSnappy struct{ snappy.Codec }

func (*quickSnappy) Encode(dst, src []byte) ([]byte, error) { return s2.EncodeSnappy(dst, src), nil }
