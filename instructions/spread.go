package instructions

import (
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/instructions/internal/share"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/plan"
	"github.com/weft/weft/internal/scalar"
)

var spreadSpec = spec.Spec{
	Name:    "spread",
	Summary: "Makes a row for each day of an interval, and splits its amounts over them.",
	Details: "The shares add up to the amount exactly. They have as many decimal places as any cell of their column, " +
		"and at least two; what is left over goes to the first days. The row's other cells are repeated. A time counts " +
		"as its day, which is covered whole unless the interval stops at its very start. A row with neither a start nor a " +
		"stop stays as it is, without a day. One that lacks either, or has no day, stops the run.",
	Leading: 5,
	Example: spec.Example{
		Script: `spread(["Budget"], start = "From", stop = "To", include_stop = true, to = "Day")`,
		Input:  "From,To,Budget\n2026-02-27,2026-03-01,100\n",
		Want: "From,To,Budget,Day\n2026-02-27,2026-03-01,33.34,2026-02-27\n2026-02-27,2026-03-01,33.33,2026-02-28\n" +
			"2026-02-27,2026-03-01,33.33,2026-03-01\n",
	},
	New: func() spec.Options { return &spreadOptions{To: "Date", MaxDays: defaultMaxDays} },
}

type spreadOptions struct {
	Columns     []spec.Column `option:"columns,required" help:"The amounts to split."`
	Start       spec.Column   `option:"start,required" help:"Where a row's interval starts."`
	Stop        spec.Column   `option:"stop,required" help:"Where it stops."`
	IncludeStop bool          `option:"include_stop,required" help:"Whether the day of the stop is part of it."`
	To          string        `option:"to" help:"The new column for the day."`
	MaxDays     int           `option:"max_days" help:"Stop at a longer interval, which is most likely a mistyped year."`
}

const leastSpreadPlaces = 2

func (o *spreadOptions) Bind(c *spec.Context, in *plan.Node) *plan.Node {
	s := &spreader{
		spreadOptions: o, amounts: c.DistinctColumns(in.Header, o.Columns),
		start: c.Column(in.Header, o.Start), stop: c.Column(in.Header, o.Stop),
		header: slices.Clone(c.NewColumn(in.Header, c.At(&o.To), engine.Field{Name: o.To, Type: engine.DateType})),
	}
	for _, column := range s.amounts {
		if field := &s.header[column]; !c.Failed() && (column == s.start || column == s.stop) {
			c.Errorf(c.At(&o.Columns), "%s bounds the interval, so it cannot be split; remove it", phrase.Quote(field.Name))
		} else if field.Places < leastSpreadPlaces {
			field.Fixed = ""
		}
	}
	// The places of a share depend on the whole column, so no row is taken alone.
	out := in.Apply(s.header, s.apply).Making(len(in.Header), s.start, s.stop)
	for _, column := range s.amounts {
		out.Making(column, column, s.start, s.stop)
	}
	out.AnyOrder = true
	return out
}

type spreader struct {
	*spreadOptions
	amounts     []int
	start, stop int
	header      engine.Header
	places      []int // of each amount's shares
}

func (s *spreader) apply(in engine.Rows) engine.Rows {
	return in.Pipe(s.header, func(run *engine.Run, visit engine.Visit) (err error) {
		rows, free := spill.Repeatable(in)
		defer free()
		if s.places, err = share.Places(run, rows, s.amounts); err != nil {
			return err
		}
		return rows.Expand(s.header, s.pieces).Each(run, visit)
	})
}

// dayRange is n days from the first, which is counted as by [scalar.Date.Days].
type dayRange struct{ first, n int }

// intervals returns the days of each row, of which there are none only if it has neither a start nor a stop.
func (s *spreader) intervals(b *engine.Batch) ([]dayRange, error) {
	starts, err := b.Dates(s.start, s.header[s.start].Name)
	if err != nil {
		return nil, err
	}
	stops, err := b.Dates(s.stop, s.header[s.stop].Name)
	if err != nil {
		return nil, err
	}
	ranges := engine.Make[dayRange](b.Arena, b.Len)
	for row, start := range starts {
		if ranges[row], err = s.interval(start, stops[row]); err != nil {
			return nil, b.RowError(row, err)
		}
	}
	return ranges, nil
}

func (s *spreader) interval(start, stop scalar.Date) (dayRange, error) {
	days := dayRange{int(start.Days()), int(stop.Days() - start.Days())}
	if s.IncludeStop || !stop.IsMidnight() {
		days.n++
	}
	switch {
	case start.IsEmpty() && stop.IsEmpty():
		return dayRange{}, nil
	case start.IsEmpty() || stop.IsEmpty():
		return days, errors.New("the interval has only one end, so its amounts cannot be split; fill in the other with convert")
	case days.n <= 0:
		return days, fmt.Errorf("the interval from %s to %s has no day; correct it, or check include_stop", start, stop)
	case days.n > s.MaxDays:
		return days, fmt.Errorf("the interval from %s to %s has %d days; correct it, or raise max_days from %d",
			start, stop, days.n, s.MaxDays)
	}
	return days, nil
}

// pieces gives whole intervals, so that each amount is split once.
func (s *spreader) pieces(b *engine.Batch) (engine.Pieces, error) {
	intervals, err := s.intervals(b)
	texts := make([][]string, len(s.amounts))
	for i, column := range s.amounts {
		texts[i] = b.Texts(column)
	}
	var splitter share.Splitter
	next := 0
	return func() (*engine.Batch, bool, error) {
		first, size := next, 0
		for ; next < b.Len && size < pieceRows(b); next++ {
			size += max(intervals[next].n, 1)
		}
		rows, days := engine.MakeDirty[int32](b.Arena, size)[:0], engine.Make[scalar.Date](b.Arena, size)
		for row := first; row < next; row++ {
			for day := range max(intervals[row].n, 1) {
				if intervals[row].n > 0 {
					days[len(rows)] = scalar.DayAt(int64(intervals[row].first + day))
				}
				rows = append(rows, int32(row))
			}
		}
		piece, builder := b.Take(rows), b.Arena.Builder()
		for i, column := range s.amounts {
			amounts := share.Column{Batch: b, Index: column, Field: s.header[column], Places: max(s.places[i], leastSpreadPlaces)}
			cells := engine.Gather(b.Arena, texts[i], rows)
			for row, at := first, 0; row < next; row, at = row+1, at+max(intervals[row].n, 1) {
				if n := intervals[row].n; n > 0 {
					if err := splitter.SplitCell(amounts, row, cells[at], nil, &builder, cells[at:at+n]); err != nil {
						return nil, false, err
					}
				}
			}
			piece.Columns[column] = piece.Like(piece.TextColumn(cells), piece.Columns[column])
		}
		piece.Add(piece.DateColumn(days))
		return piece, next < b.Len, nil
	}, err
}
