package summary

import (
	"cmp"
	"strings"

	"github.com/tidwall/btree"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// frame is an aggregate over values that come and go. They leave in the order in which they came, and none is empty.
type frame interface {
	add(member) error
	remove(member) error
	result(to *frameResults, row int) error
}

// member is a value of a frame. It is valid only during the call that gets it.
type member struct {
	*values
	row int
	// cohort is the same for members that leave together: it is their day, or else their position.
	cohort int64
}

// frameResults is a column of numbers or of cells.
type frameResults struct {
	batch   *engine.Batch
	numbers []scalar.Number
	cells   []engine.Cell
}

func (r *frameResults) number(row int) *scalar.Number {
	if r.numbers == nil {
		r.numbers = engine.Make[scalar.Number](r.batch.Arena, r.batch.Len)
	}
	return &r.numbers[row]
}

func (r *frameResults) cell(row int) *engine.Cell {
	if r.cells == nil {
		r.cells = engine.Make[engine.Cell](r.batch.Arena, r.batch.Len)
	}
	return &r.cells[row]
}

func (r *frameResults) column() engine.Column {
	if r.numbers != nil {
		return r.batch.NumberColumn(r.numbers)
	}
	return r.batch.CellColumn(r.cells)
}

// totalFrame is sum, count or avg. Its numbers are exact, so taking one out again leaves no error behind.
type totalFrame struct {
	total Total
	of    func(Total) (scalar.Number, error)
}

func slideTotal(of func(Total) (scalar.Number, error)) func(expression.Aggregate) frame {
	return func(expression.Aggregate) frame { return &totalFrame{of: of} }
}

func (f *totalFrame) add(m member) error {
	if m.numbers == nil {
		f.total.Count++
		return nil
	}
	return f.total.Add(m.numbers[m.row])
}

func (f *totalFrame) remove(m member) (err error) {
	if f.total.Count--; f.total.Count == 0 {
		f.total = Total{}
	} else if m.numbers != nil {
		f.total.Sum, err = f.total.Sum.Sub(m.numbers[m.row])
	}
	return err
}

func (f *totalFrame) result(to *frameResults, row int) (err error) {
	*to.number(row), err = f.of(f.total)
	return err
}

// choiceFrame is first, last, min or max. It keeps only the members that may yet be chosen, the best one first.
type choiceFrame struct {
	beats      preference
	candidates []candidate
	texts      keeper
}

type candidate struct {
	cell   engine.Cell
	rank   string
	cohort int64
}

func slideChoice(beats preference) func(expression.Aggregate) frame {
	return func(expression.Aggregate) frame { return &choiceFrame{beats: beats} }
}

func (f *choiceFrame) add(m member) error {
	rank, n := "", len(f.candidates)
	if m.ranks != nil {
		rank = m.ranks[m.row]
	}
	for n > 0 && f.beats(rank, f.candidates[n-1].rank) {
		n--
	}
	if f.candidates = f.candidates[:n]; n == 0 || f.candidates[n-1].cohort != m.cohort {
		f.candidates = append(f.candidates, candidate{f.texts.cell(m), f.texts.keep(rank), m.cohort})
	}
	return nil
}

func (f *choiceFrame) remove(m member) error {
	if len(f.candidates) > 0 && f.candidates[0].cohort == m.cohort {
		f.candidates = f.candidates[1:]
	}
	return nil
}

func (f *choiceFrame) result(to *frameResults, row int) error {
	if chosen := to.cell(row); len(f.candidates) > 0 {
		*chosen = f.candidates[0].cell
	}
	return nil
}

// keeper copies short texts, many to an allocation.
type keeper struct{ block []byte }

func (k *keeper) keep(text string) string {
	const blockSize = 1 << 10
	if len(text) > cap(k.block)-len(k.block) {
		k.block = make([]byte, 0, max(blockSize, len(text)))
	}
	k.block = append(k.block, text...)
	return mem.View(k.block[len(k.block)-len(text):])
}

func (k *keeper) cell(m member) engine.Cell {
	return engine.Cell{Text: k.keep(m.texts[m.row]), Notation: m.column.Notation(m.row)}
}

// distinctFrame is count_distinct. It has how often each text is there.
type distinctFrame map[string]*int

func (f distinctFrame) add(m member) error {
	if count := f[m.texts[m.row]]; count != nil {
		*count++
	} else {
		f[strings.Clone(m.texts[m.row])] = new(1)
	}
	return nil
}

func (f distinctFrame) remove(m member) error {
	count := f[m.texts[m.row]]
	if *count--; *count == 0 {
		delete(f, m.texts[m.row])
	}
	return nil
}

func (f distinctFrame) result(to *frameResults, row int) error {
	*to.number(row) = scalar.NewNumber(int64(len(f)), 0)
	return nil
}

type listFrame struct {
	list  list
	cells []engine.Cell
	texts keeper
}

func (f *listFrame) add(m member) error {
	f.cells = append(f.cells, f.texts.cell(m))
	return nil
}

func (f *listFrame) remove(member) error {
	f.cells = f.cells[1:]
	return nil
}

func (f *listFrame) result(to *frameResults, row int) error {
	var notations scalar.NotationSet
	for i, c := range f.cells {
		if err := f.list.next("", c.Text, int64(i), 0); err != nil {
			return err
		}
		notations.Add(c.Notation)
	}
	if joined := to.cell(row); len(f.cells) > 0 {
		*joined = engine.Cell{Text: mem.View(f.list.result(nil)), Notation: notations.Agreed()}
	}
	return nil
}

// medianFrame keeps its numbers in a tree that can find one by its place in their order.
type medianFrame struct {
	sorted         *btree.BTreeG[arrival]
	added, removed int
}

// arrival is a number, and how many came before it, which tells equal ones apart.
type arrival struct {
	scalar.Number
	after int
}

func slideMedian(expression.Aggregate) frame {
	less := func(a, b arrival) bool { return cmp.Or(a.Cmp(b.Number), a.after-b.after) < 0 }
	return &medianFrame{sorted: btree.NewBTreeGOptions(less, btree.Options{NoLocks: true})}
}

func (f *medianFrame) add(m member) error {
	f.sorted.Set(arrival{m.numbers[m.row], f.added})
	f.added++
	return nil
}

func (f *medianFrame) remove(m member) error {
	f.sorted.Delete(arrival{m.numbers[m.row], f.removed})
	f.removed++
	return nil
}

func (f *medianFrame) result(to *frameResults, row int) (err error) {
	middle, _ := f.sorted.GetAt(f.sorted.Len() / 2) // empty if there is none
	if lower, ok := f.sorted.GetAt((f.sorted.Len() - 1) / 2); ok && lower.after != middle.after {
		middle.Number, err = halfway(lower.Number, middle.Number)
	}
	*to.number(row) = middle.Number
	return err
}
