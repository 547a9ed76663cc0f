package history

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/blocks"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// partBytes is the size of rows at which a part ends. Changing it would give the same rows other digests.
const partBytes = 1 << 20

// Splitting says how to cut rows into parts.
type Splitting struct {
	Layout
	// Window, if set, must hold every row's day.
	Window Window
	// Sorted promises that the rows come by day.
	Sorted bool
	// Keep stores a part, on any core. It calls file only if it has no part of that digest.
	Keep func(digest string, file func() []byte) error
}

// Split runs rows into parts, and returns those in order. Zoned says that the layout's zone decided some row's day.
func Split(run *engine.Run, rows engine.Rows, how Splitting) (parts []Part, zoned bool, err error) {
	s := &splitter{Splitting: how, header: rows.Header, headerLine: blocks.HeaderLine(rows.Header)}
	if how.By != "" {
		// A reply without rows may well have no header either, so a missing column counts only with the first row.
		var by []int
		if by, s.missing = findColumns(rows.Header, how.By); s.missing == nil {
			s.days = &dayReader{by[0], rows.Header[by[0]].Name, how.Zone}
		}
	}
	if rows = rows.Map(rows.Header, s.checkKeys); how.By != "" && !how.Sorted {
		rows = orderby.Sort(rows, s.sortKeys)
	}
	if err := rows.Each(run, s.add); err != nil {
		return nil, false, err
	}
	if s.open != nil {
		if err := s.seal(new(engine.Arena), s.open); err != nil {
			return nil, false, err
		}
	}
	for _, part := range s.parts {
		parts = append(parts, *part)
	}
	return parts, s.zoned.Load(), nil
}

type splitter struct {
	Splitting
	header     engine.Header
	headerLine []byte
	days       *dayReader // nil unless the parts are by day
	missing    error      // why the column of days cannot be read
	zoned      atomic.Bool
	sources    engine.SourceTable

	turn  engine.Turn // guards the rest
	open  *openPart
	parts []*Part
}

// openPart is a part whose rows are being gathered.
type openPart struct {
	*Part
	day   day
	csv   []byte
	marks []engine.Mark
}

var openParts = sync.Pool{New: func() any { return new(openPart) }}

var errNoKey = errors.New("the key is empty, so no later row could replace this one; fill it in, or drop the row with select")

// checkKeys finds bad keys while the rows still know their lines.
func (s *splitter) checkKeys(b *engine.Batch) error {
	if s.missing != nil || len(s.keyNames()) == 0 {
		return s.missing
	}
	keys, err := s.keysOf(b, s.header)
	if err != nil || len(s.Keys) == 0 || keys.Empty == nil {
		return err
	}
	if row := slices.Index(keys.Forms, engine.BlankLine(len(s.Keys))); row >= 0 {
		return &engine.DataError{Place: b.Place(row), Column: s.Keys[0], Err: errNoKey}
	}
	return nil
}

func (s *splitter) readDays(b *engine.Batch) ([]day, error) {
	if s.days == nil {
		return engine.Make[day](b.Arena, b.Len), nil
	}
	days, zoned, err := s.days.read(b)
	if zoned {
		s.zoned.Store(true)
	}
	return days, err
}

func (s *splitter) sortKeys(b *engine.Batch) ([]string, error) {
	days, err := s.readDays(b)
	if err != nil {
		return nil, err
	}
	if w := s.Window; w.IsSet() && !(w.has(slices.Min(days).String()) && w.has(slices.Max(days).String())) {
		row := slices.IndexFunc(days, func(d day) bool { return !w.has(d.String()) })
		return nil, s.days.errorAt(b, row, fmt.Errorf("%s is outside the window of this fetch, %s; "+
			"ask the source for those days, or change the window", days[row], w))
	}
	keys, data := engine.MakeDirty[string](b.Arena, b.Len), b.Arena.Bytes(4*b.Len)
	for row, d := range days {
		binary.BigEndian.PutUint32(data[4*row:], uint32(d))
		keys[row] = mem.View(data[4*row:][:4])
	}
	return keys, nil
}

// add appends a batch to the parts in its turn, and then seals those that it has filled, beside the other workers.
func (s *splitter) add(b *engine.Batch) error {
	days, err := s.readDays(b)
	if err != nil {
		return err
	}
	csv, marks := b.CSV(), s.sources.Marks(b)
	var full []*openPart
	err = s.turn.Do(b, func() error {
		for len(days) > 0 {
			if s.open != nil && days[0] < s.open.day {
				return errors.New("internal error, please report it: the rows of a history do not come by day")
			}
			if s.open == nil || s.open.day != days[0] || s.open.room(s.headerLine) <= 0 {
				full = append(full, s.begin(days[0]))
			}
			rows, size := leadingRows(csv, days, s.open.room(s.headerLine))
			s.open.csv, s.open.marks = append(s.open.csv, csv[:size]...), append(s.open.marks, marks[:rows]...)
			csv, marks, days = csv[size:], marks[rows:], days[rows:]
		}
		return nil
	})
	for _, part := range full {
		if part != nil && err == nil {
			err = s.seal(b.Arena, part)
		}
	}
	return err
}

func (p *openPart) room(headerLine []byte) int { return partBytes + len(headerLine) - len(p.csv) }

// begin opens the next part, and returns the one that was open.
func (s *splitter) begin(d day) *openPart {
	before, p := s.open, openParts.Get().(*openPart)
	p.Part, p.day, p.csv, p.marks = new(Part), d, append(p.csv[:0], s.headerLine...), p.marks[:0]
	if s.days != nil {
		p.Day = d.String()
	}
	s.open, s.parts = p, append(s.parts, p.Part)
	return before
}

// leadingRows measures the first rows of csv that share a day, up to and including the one that fills the room.
func leadingRows(csv []byte, days []day, room int) (rows, size int) {
	if len(csv) <= room && slices.Min(days) == slices.Max(days) {
		return len(days), len(csv)
	}
	for quotes := 0; rows < len(days) && days[rows] == days[0] && (size < room || quotes%2 == 1); {
		line := csv[size:][:bytes.IndexByte(csv[size:], '\n')+1]
		size, quotes = size+len(line), quotes+bytes.Count(line, []byte{'"'})
		rows += 1 - quotes%2
	}
	return rows, size
}

// seal describes a part and hands it to Keep.
func (s *splitter) seal(a *engine.Arena, p *openPart) (err error) {
	defer openParts.Put(p)
	defer a.Mark()()
	p.Rows, p.Bytes = len(p.marks), len(p.csv)
	notes, err := s.describe(a, p)
	if err != nil {
		return err
	}
	p.Digest = digestOf(notes, p.csv)
	return s.Keep(p.Digest, func() []byte { return encodePart(a, notes, p.csv) })
}

// describe fills in what a part's rows say about it, and returns the notations that they need.
func (s *splitter) describe(a *engine.Arena, p *openPart) (notes []byte, err error) {
	csv := p.csv[len(s.headerLine):]
	if len(s.keyNames()) == 0 && format.Doubts(engine.RowsBatch(a, len(s.header), nil), csv) == nil {
		return nil, nil
	}
	b, err := s.reread(a, csv, p.marks)
	if err != nil {
		return nil, err
	}
	if err := s.describeKeys(b, p.Part); err != nil {
		return nil, err
	}
	written, err := notationsOf(b, csv)
	if err != nil || len(written) == 0 {
		return nil, err
	}
	if s.days != nil {
		for _, run := range written[s.days.column] {
			if order := run.Notation.DateOrder.Is; !strings.Contains(p.DateOrder, order) {
				p.DateOrder = strings.TrimPrefix(p.DateOrder+", "+order, ", ")
			}
		}
	}
	return json.Marshal(written)
}

// reread makes a batch of gathered rows, with their notations.
func (s *splitter) reread(a *engine.Arena, csv []byte, marks []engine.Mark) (*engine.Batch, error) {
	b, err := format.ParseBlock(a, csv, len(s.header))
	if err != nil {
		return nil, err
	}
	sources := s.sources.Sources()
	b.From(sources[marks[0].Source], int64(marks[0].Line))
	if slices.ContainsFunc(marks, func(m engine.Mark) bool { return m.Source != marks[0].Source }) {
		for c, column := range b.Columns {
			b.Columns[c] = b.WithNotations(column, func(row int) *scalar.Notation { return sources[marks[row].Source].Notation(c) })
		}
	}
	return b, nil
}

func (s *splitter) describeKeys(b *engine.Batch, p *Part) error {
	if len(s.keyNames()) == 0 {
		return nil
	}
	keys, err := s.keysOf(b, s.header)
	if err != nil {
		return err
	}
	if len(s.Keys) > 0 {
		p.Least = strings.Clone(slices.MinFunc(keys.Forms, compareKeys))
		p.Greatest, p.Respelled = strings.Clone(slices.MaxFunc(keys.Forms, compareKeys)), keys.Respelled
		return nil
	}
	counts := map[string]int{}
	for _, key := range keys.Forms {
		counts[key]++
	}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		p.Groups = append(p.Groups, Group{Key: strings.Clone(key), Rows: counts[key]})
	}
	return nil
}
