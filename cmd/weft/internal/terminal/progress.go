package terminal

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/weft/weft/internal/engine"
)

const (
	redrawEvery = 200 * time.Millisecond
	barWidth    = 24
	clearLine   = "\r\x1b[K"
)

// Progress shows on one line how far a run has read its input. It does nothing unless the output is a terminal.
type Progress struct {
	out     *Output
	now     atomic.Pointer[inputProgress]
	quit    chan struct{}
	drawing sync.WaitGroup
}

type inputProgress struct {
	name        string
	size        int64
	started     time.Time
	rows, bytes atomic.Int64
}

// Progress starts to draw. Stop it before anything else is printed.
func (o *Output) Progress() *Progress {
	p := &Progress{out: o, quit: make(chan struct{})}
	if o.Width > 0 {
		p.drawing.Go(p.draw)
	}
	return p
}

// Stop clears the line. Call it once.
func (p *Progress) Stop() {
	close(p.quit)
	p.drawing.Wait()
}

// Watch returns the rows, and counts them as they pass.
func (p *Progress) Watch(name string, rows engine.Rows) engine.Rows {
	if p.out.Width == 0 {
		return rows
	}
	return rows.Wrap(func(each engine.Each, run *engine.Run, visit engine.Visit) error {
		r := &inputProgress{name: name, size: rows.Bytes, started: time.Now()}
		p.now.Store(r)
		return each(run, func(b *engine.Batch) error {
			r.rows.Add(int64(b.Len))
			r.bytes.Add(int64(b.Len * b.RowBytes()))
			return visit(b)
		})
	})
}

func (p *Progress) draw() {
	for tick, drawn := time.Tick(redrawEvery), false; ; {
		select {
		case <-p.quit:
			if drawn {
				fmt.Fprint(p.out, clearLine)
			}
			return
		case <-tick:
			if r := p.now.Load(); r != nil {
				fmt.Fprint(p.out, clearLine+cut(r.line(), p.out.Width-1))
				drawn = true
			}
		}
	}
}

func (r *inputProgress) line() string {
	var bar string
	if r.size > 0 {
		done := int(min(barWidth*r.bytes.Load()/r.size, barWidth))
		bar = strings.Repeat("█", done) + strings.Repeat("░", barWidth-done) + " "
	}
	elapsed := time.Since(r.started).Round(time.Second)
	return fmt.Sprintf("%s%s rows of %s, %s", bar, humanize.Comma(r.rows.Load()), Escape(r.name), elapsed)
}
