package history

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/blocks"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/orderby"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/format/delimited"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// partBytes is the size of rows at which a part ends. Changing it would give the same rows other digests.
const partBytes = 1 << 20

const mostUnsortedBytes = 128 << 20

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

// Split runs rows into parts, and returns those in order. Zone names the layout's zone if that decided some row's day.
func Split(run *engine.Run, rows engine.Rows, how Splitting) (parts []Part, zone string, err error) {
	s := &splitter{Splitting: how, header: rows.Header, headerLine: blocks.HeaderLine(rows.Header), open: map[day]*openPart{}}
	if how.By != "" {
		// A reply without rows may well have no header either, so a missing column counts only with the first row.
		var by []int
		if by, s.missing = findColumns(rows.Header, how.By); s.missing == nil {
			s.by = by[0]
		}
	}
	// Rows in any order keep a part open for each day. Unless they are known to be few, they are sorted instead, which spills.
	few := 0 < rows.Bytes && rows.Bytes < min(run.Memory/4, mostUnsortedBytes)
	if rows = rows.Map(rows.Header, s.checkKeys); how.By != "" && !how.Sorted && !few {
		rows, s.Sorted = orderby.Sort(rows, s.sortKeys), true
	}
	if err := rows.Each(run, s.add); err != nil {
		return nil, "", err
	}
	rest := slices.Sorted(maps.Keys(s.open))
	if err := run.Parallel(len(rest), func(a *engine.Arena, i int) error { return s.seal(a, s.open[rest[i]]) }); err != nil {
		return nil, "", err
	}
	for _, part := range s.parts {
		parts = append(parts, *part)
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return strings.Compare(a.Day, b.Day) })
	if s.zoned.Load() {
		zone = how.Zone.String()
	}
	return parts, zone, nil
}

type splitter struct {
	Splitting
	header     engine.Header
	headerLine []byte
	by         int   // the column of days
	missing    error // why it cannot be read
	zoned      atomic.Bool
	sources    engine.SourceTable

	turn  engine.Turn // guards the rest
	open  map[day]*openPart
	last  day
	parts []*Part
}

// openPart is a part whose rows are being gathered.
type openPart struct {
	*Part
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

func (s *splitter) sortKeys(b *engine.Batch) ([]string, error) {
	days, err := s.readDays(b)
	keys, data := engine.MakeDirty[string](b.Arena, b.Len), b.Arena.Bytes(4*b.Len)
	for row, d := range days {
		binary.BigEndian.PutUint32(data[4*row:], uint32(d))
		keys[row] = mem.View(data[4*row:][:4])
	}
	return keys, err
}

// dayRows is a batch's rows of one day.
type dayRows struct {
	day   day
	rows  []int32
	csv   []byte
	marks []engine.Mark
}

// groupByDay returns the rows of each day, in order of first appearance.
func groupByDay(days []day) (groups []dayRows) {
	positions, at := map[day]int{}, 0
	for row, d := range days {
		if row == 0 || groups[at].day != d { // rows mostly have the day of the row before
			var known bool
			if at, known = positions[d]; !known {
				at, positions[d], groups = len(groups), len(groups), append(groups, dayRows{day: d})
			}
		}
		groups[at].rows = append(groups[at].rows, int32(row))
	}
	return groups
}

// add appends a batch to the parts in its turn, and then seals those that it has ended, beside the other workers.
func (s *splitter) add(b *engine.Batch) error {
	days, err := s.readDays(b)
	if err != nil {
		return err
	}
	groups, marks := groupByDay(days), s.sources.Marks(b)
	for i := range groups {
		g := &groups[i]
		g.csv, g.marks = b.Take(g.rows).CSV(), engine.Gather(b.Arena, marks, g.rows)
	}
	var ended []*openPart
	err = s.turn.Do(b, func() error {
		if s.Sorted && (days[0] < s.last || !slices.IsSorted(days)) {
			return errors.New("internal error, please report it: the rows of a history do not come by day")
		}
		for _, g := range groups {
			ended = s.append(ended, g)
		}
		return nil
	})
	for i := 0; i < len(ended) && err == nil; i++ {
		err = s.seal(b.Arena, ended[i])
	}
	return err
}

// append adds rows to the parts of their day, and those parts that can take no more to ended.
func (s *splitter) append(ended []*openPart, g dayRows) []*openPart {
	if p := s.open[s.last]; s.Sorted && s.last != g.day && p != nil {
		delete(s.open, s.last)
		ended = append(ended, p)
	}
	for s.last = g.day; len(g.marks) > 0; {
		p := s.open[g.day]
		if p == nil {
			p = s.begin(g.day, len(s.open)+len(ended))
		}
		room := partBytes + len(s.headerLine) - len(p.csv)
		rows, size := len(g.marks), len(g.csv)
		if size >= room {
			rows, size = rowsFilling(g.csv, room)
			delete(s.open, g.day)
			ended = append(ended, p)
		}
		p.csv, p.marks = append(p.csv, g.csv[:size]...), append(p.marks, g.marks[:rows]...)
		g.csv, g.marks = g.csv[size:], g.marks[rows:]
	}
	return ended
}

// begin opens a part beside some others that are not sealed yet.
func (s *splitter) begin(d day, others int) *openPart {
	p := openParts.Get().(*openPart)
	// Growing a buffer copies it. But with many days open, most will stay small.
	const mostPresized, lastRow = 40, 8 << 10
	if p.csv == nil && others < mostPresized {
		p.csv = make([]byte, 0, len(s.headerLine)+partBytes+lastRow)
	}
	p.Part, p.csv, p.marks = new(Part), append(p.csv[:0], s.headerLine...), p.marks[:0]
	if s.By != "" {
		p.Day = d.String()
	}
	s.open[d], s.parts = p, append(s.parts, p.Part)
	return p
}

// rowsFilling measures the first rows of csv, up to and including the one that fills the room.
func rowsFilling(csv []byte, room int) (rows, size int) {
	for quotes := 0; size < room || quotes%2 == 1; {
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
	if len(s.keyNames()) == 0 && format.NeedsOf(engine.RowsBatch(a, len(s.header), nil), csv) == nil {
		return nil, nil
	}
	b, err := s.reread(a, csv, p.marks)
	if err != nil {
		return nil, err
	}
	if err := s.describeKeys(b, p.Part); err != nil {
		return nil, err
	}
	written, err := blocks.NotationsOf(b, csv)
	if err != nil || len(written) == 0 {
		return nil, err
	}
	if s.By != "" {
		for _, run := range written[s.by] {
			if order := run.Notation.DateOrder.Is; !strings.Contains(p.DateOrder, order) {
				p.DateOrder = strings.TrimPrefix(p.DateOrder+", "+order, ", ")
			}
		}
	}
	return json.Marshal(written)
}

// reread makes a batch of gathered rows, with their notations.
func (s *splitter) reread(a *engine.Arena, csv []byte, marks []engine.Mark) (*engine.Batch, error) {
	b, err := delimited.ParseBlock(a, csv, len(s.header))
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
