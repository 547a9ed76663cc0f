package parquetfile

import (
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/numeral"
	"github.com/weft/weft/internal/format/output"
	"github.com/weft/weft/internal/scalar"
)

// Write writes a stream. Empty cells are null, typed columns keep their types, and the rest are strings.
//
// A decimal's scale goes into the schema, so if a column is typed, the rows wait in a spool until all are measured.
func Write(run *engine.Run, w io.Writer, s engine.Rows) error {
	shapes := make([]shape, len(s.Header))
	for i, field := range s.Header {
		if t := output.TypeOf(field); t != engine.TextType {
			shapes[i].Type = t
		}
	}
	writeRows := func(to io.Writer) error {
		return output.Ordered(run, to, s, func(b *engine.Batch) ([]byte, error) { return b.CSV(), nil })
	}
	if slices.ContainsFunc(shapes, func(s shape) bool { return s.Type != engine.Untyped }) {
		waiting := &blocks{spool: input.Spool{Dir: run.SpillDir}}
		defer waiting.spool.Close()
		if err := output.Ordered(run, waiting, s, measuring(shapes)); err != nil {
			return err
		}
		writeRows = waiting.replay
	}
	f := newFile(run, w, s.Header, shapes)
	if err := writeRows(f); err != nil {
		_ = f.encoding.Wait()
		return err
	}
	return f.finish()
}

// measuring returns an encoder of CSV that adds the cells of typed columns to their shapes.
func measuring(shapes []shape) output.Encoder {
	var mu sync.Mutex
	unmeasured := slices.Clone(shapes)
	return func(b *engine.Batch) ([]byte, error) {
		for c, own := range unmeasured {
			if own.Type != engine.Untyped {
				own.measure(b.Texts(c))
				mu.Lock()
				shapes[c].merge(own)
				mu.Unlock()
			}
		}
		return b.CSV(), nil
	}
}

// blocks keeps what is written to it, to write it again in the same pieces.
type blocks struct {
	spool   input.Spool
	extents []input.Extent
}

func (k *blocks) Write(csv []byte) (int, error) {
	at, err := k.spool.Append(csv)
	k.extents = append(k.extents, at)
	return len(csv), err
}

func (k *blocks) replay(w io.Writer) error {
	var a engine.Arena
	for _, at := range k.extents {
		a.Reset()
		csv, err := k.spool.Load(&a, at)
		if err != nil {
			return err
		}
		if _, err := w.Write(csv); err != nil {
			return err
		}
	}
	return nil
}

// shape is what the cells of a typed column need, which Parquet must know before the first of them.
type shape struct {
	engine.Type
	unfit bool // some cell is not in the type's plain form

	digits   numeral.Digits
	pastLong bool // some whole number does not fit in 64 bits

	local, zoned, days bool
	nanos, farYears    bool
}

func (s *shape) measure(cells []string) {
	for _, cell := range cells {
		switch {
		case cell == "" || s.unfit:
		case s.Type == engine.NumberType:
			s.measureNumber(cell)
		case s.Type == engine.DateType:
			s.measureDate(cell)
		default:
			s.unfit = cell != "true" && cell != "false"
		}
	}
}

func (s *shape) measureNumber(cell string) {
	digits, plain := numeral.Measure(cell)
	if !plain {
		// A double from another file may be -0, and a number from JSON may have an exponent.
		n, _, err := scalar.ParseNumber(cell, scalar.Point)
		digits, plain = numeral.Measure(n.String())
		if err != nil || !plain || !isScientific(cell) {
			s.unfit = true
			return
		}
	}
	s.digits = s.digits.Max(digits)
	if digits.Whole > shortDigits {
		_, small := numberOf(cell).Int()
		s.pastLong = s.pastLong || !small
	}
}

func isScientific(cell string) bool { return cell == "-0" || strings.ContainsAny(cell, "eE") }

func (s *shape) measureDate(cell string) {
	d, _, err := scalar.ParseDate(cell, scalar.UnknownOrder)
	if err != nil || d.IsEmpty() || cell[4] != '-' {
		s.unfit = true
		return
	}
	seconds, nanos := d.Instant(time.UTC)
	const nanoSeconds = math.MaxInt64/int64(time.Second) - 1 // as far as nanoseconds reach in 64 bits
	s.days, s.zoned, s.local = s.days || d.IsDay(), s.zoned || d.HasOffset(), s.local || !d.IsDay() && !d.HasOffset()
	s.nanos, s.farYears = s.nanos || nanos%1000 != 0, s.farYears || max(seconds, -seconds) > nanoSeconds
}

func (s *shape) merge(o shape) {
	s.unfit, s.digits, s.pastLong = s.unfit || o.unfit, s.digits.Max(o.digits), s.pastLong || o.pastLong
	s.local, s.zoned, s.days = s.local || o.local, s.zoned || o.zoned, s.days || o.days
	s.nanos, s.farYears = s.nanos || o.nanos, s.farYears || o.farYears
}
