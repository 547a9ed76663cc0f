package plan

import (
	"errors"
	"math/big"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
)

// Plan is the nodes of one run. Neither it nor its rows may be used by two goroutines at once.
//
// A node that one other reads is streamed. One that several read is made once, held under the run's memory budget,
// and freed after its last reader. A table that none reads is still made, because making it may stop the run or fill
// a report.
type Plan struct {
	// Nodes has every node after its inputs.
	Nodes []*Node

	tables  []*Node // those that were given to Add
	waiting []*spill.Buffer
}

// state is what a plan keeps about a node.
type state struct {
	plan    *Plan   // nil until it is added
	readers int     // those that have not run yet
	kept    bool    // further readers may come
	used    big.Int // a bit for each column that is used
	ordered bool    // a reader needs its rows in order

	rows    engine.Rows // once built
	started bool
	held    engine.Rows
	free    func() // set while the rows are held
}

// Add adds a table and the nodes that it is made from. Those that are new get the step's number.
func (p *Plan) Add(step int, table *Node) {
	p.add(step, table)
	p.tables = append(p.tables, table)
}

func (p *Plan) add(step int, n *Node) {
	if n.plan != nil {
		return
	}
	for _, input := range n.Inputs {
		p.add(step, input.Node)
		input.Node.readers++
	}
	n.plan, n.Step = p, step
	p.Nodes = append(p.Nodes, n)
}

// Shared reports whether several nodes read this one, so that it is held unless it can be read again.
func (n *Node) Shared() bool { return n.readers > 1 || n.kept }

// Waiting returns the plan's stack of buffers whose owners are waiting for rows. A node that starts meanwhile may
// spill them, and must load them again before it passes on a row.
func (n *Node) Waiting() *[]*spill.Buffer { return &n.plan.waiting }

// Open runs a node from [Later] as far as it takes to know its columns. Nodes that are added afterwards may read
// only this one and the kept ones.
func (p *Plan) Open(run *engine.Run, n *Node, kept []*Node) error {
	p.keep(kept)
	p.Prune(kept...)
	rows, err := n.open(run, n.inputRows())
	if err == nil {
		n.Header, n.rows, n.open = rows.Header, rows, nil
	}
	return err
}

// Result ends the plan and returns the rows of one table. Running them also makes the tables that nothing has read.
func (p *Plan) Result(table *Node) engine.Rows {
	table.readers++
	p.keep(nil)
	p.Prune(table)
	result := table.read()
	// An input that is safe to read again is also safe to leave unread.
	unread := slices.DeleteFunc(slices.Clone(p.tables), func(n *Node) bool {
		return n.readers > 0 || len(n.Inputs) == 0 && n.build().Repeatable
	})
	// A step may also skip its input, as a join may when the other side is empty. Making a newer table makes those
	// that it reads, so these go newest first.
	skipped := slices.DeleteFunc(slices.Clone(p.tables), func(n *Node) bool { return n.build().Repeatable })
	slices.Reverse(skipped)
	return result.Pipe(result.Header, func(run *engine.Run, visit engine.Visit) error {
		if err := drain(run, unread); err != nil {
			return err
		}
		err := result.Each(run, visit)
		if err != nil && !errors.Is(err, engine.ErrEnough) {
			return err
		}
		if failed := drain(run, skipped); failed != nil {
			return failed
		}
		return err
	})
}

// Free gives back the rows that are still held.
func (p *Plan) Free() {
	for _, n := range p.Nodes {
		n.release()
	}
}

func (p *Plan) keep(kept []*Node) {
	for _, n := range p.Nodes {
		n.kept = false
	}
	for _, n := range kept {
		n.kept = true
	}
	for _, n := range p.Nodes {
		n.releaseIfDone()
	}
}

func drain(run *engine.Run, tables []*Node) error {
	for _, n := range tables {
		if n.started {
			continue
		}
		n.readers++
		if err := n.each(run, func(*engine.Batch) error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) build() engine.Rows {
	if n.rows.Each == nil {
		n.rows = n.make(n.inputRows())
	}
	return n.rows
}

func (n *Node) inputRows() []engine.Rows {
	rows := make([]engine.Rows, len(n.Inputs))
	for i, input := range n.Inputs {
		rows[i] = input.Node.read()
	}
	return rows
}

// read returns the rows for one reader.
func (n *Node) read() engine.Rows {
	rows := n.build()
	rows.Each = n.each
	return rows
}

func (n *Node) each(run *engine.Run, visit engine.Visit) error {
	n.started = true
	rows := n.build()
	if rows.Repeatable {
		return rows.Each(run, visit)
	}
	if n.free == nil && n.Shared() {
		n.held, n.free = spill.Repeatable(rows)
	}
	if n.free != nil {
		rows = n.held
	}
	err := rows.Each(run, visit)
	n.readers--
	n.releaseIfDone()
	return err
}

func (n *Node) releaseIfDone() {
	if n.readers == 0 && !n.kept {
		n.release()
	}
}

func (n *Node) release() {
	if n.free != nil {
		n.free()
		n.free = nil
	}
}
