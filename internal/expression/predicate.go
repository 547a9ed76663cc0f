package expression

import (
	"slices"
	"sync"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/jsontext"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/syntax"
)

// predicate is a list and a value that is worked out for each of its items, such as the condition of filter.
//
// It is still evaluated by column, in rounds: first for the first item of every row, then for the second item of the
// rows that have one, and so on. A row drops out once its result is settled, so that, as in expr, the items after
// the one that find has found cost nothing and cannot fail.
type predicate struct {
	items
	body value
	// standIn is the column of the item if the list reads none, and keeps the body from being taken for a constant.
	standIn columnRef
	// columns are all that the body may read, also through a let. They are nil if it reads none of its own.
	columns []int
	// keys are the fields of a JSON item that the body names.
	keys []string
}

// currentItem is the item that a predicate is at in each of a batch's rows.
type currentItem struct {
	of    *predicate
	byRow []string
	raws  []string // the fields of one row after another
	outer *currentItem
}

func (b *binder) predicate(l items, body func(item value) value) *predicate {
	b.predicates++
	defer func() { b.predicates-- }()
	p, read := &predicate{items: l, standIn: columnRef(-b.predicates)}, len(b.read)
	var item value
	if l.text.kind != kindUnknown {
		text := value{kind: kindText, eval: eval[string](p.current), column: l.text.column.or(p.standIn), size: 1, at: l.text.at}
		text.itemOf = p
		item = b.itemOf(l, text).named(syntax.Item)
	}
	p.body = body(item)
	if len(b.read) > read {
		p.columns = slices.Compact(slices.Sorted(slices.Values(b.read)))
	}
	return p
}

// overItems binds a call whose second argument is worked out for each item of its first.
func (b *binder) overItems(n *syntax.Node, f *function) value {
	if len(n.Args) != 2 {
		return b.errorf(n.At, "%s takes a list and what to work out for each item, which is called it; write %s", n.Text, f.usage)
	}
	return f.overItems(b, b.predicate(b.asItems(b.bind(n.Args[0])), func(item value) value {
		b.variables = append(b.variables, variable{syntax.Item, n.At.Source, item})
		defer func() { b.variables = b.variables[:len(b.variables)-1] }()
		return b.bind(n.Args[1])
	}))
}

func (p *predicate) currentIn(f *frame) *currentItem {
	item := f.item
	for item.of != p {
		item = item.outer
	}
	return item
}

// field returns a member of the current JSON item. It is picked up as the item is cut, unless that is no object.
func (p *predicate) field(key string, ofAny eval[string]) eval[string] {
	at := slices.Index(p.keys, key)
	if at < 0 {
		at, p.keys = len(p.keys), append(p.keys, key)
	}
	return func(f *frame) []string {
		item, raws := p.currentIn(f), engine.MakeDirty[string](f.batch.Arena, f.len)
		for i := range raws {
			row := f.batchRow(i)
			if !jsontext.IsObject(item.byRow[row]) {
				return ofAny(f)
			}
			raws[i] = item.raws[row*len(p.keys)+at]
		}
		return raws
	}
}

func (p *predicate) current(f *frame) []string {
	item := p.currentIn(f)
	if f.rows == nil {
		return item.byRow
	}
	return engine.Gather(f.batch.Arena, item.byRow, f.rows)
}

// derive is [binder.derive] for a value that is worked out from the list and a body.
func (p *predicate) derive(b *binder, k kind, e evaluator, body value) value {
	if body.column == p.standIn {
		body.column = 0
	}
	return b.derive(k, e, p.text, body)
}

// roundArenas hold what a round works out, so that a long list takes no more scratch memory than a short one.
var roundArenas = sync.Pool{New: func() any { return new(engine.Arena) }}

// walk calls visit with each row's items in turn and the body's result for them, until it returns false for that row.
// A result lasts only as long as the call.
func walk[T comparable](p *predicate, f *frame, lists []string, body eval[T], visit func(row int32, item string, result T) bool) {
	// A column's cells are indexed at its first use, which must not be in memory that the next round takes back.
	for _, column := range p.columns {
		f.take([]int32{0}).only(columnRef(column + 1)).Texts(0)
	}
	arena, batch, inner := f.batch.Arena, *f.batch, *f
	batch.Arena = roundArenas.Get().(*engine.Arena)
	defer roundArenas.Put(batch.Arena)
	current, rests := engine.MakeDirty[string](arena, batch.Len), engine.MakeDirty[string](arena, f.len)
	raws, fields := engine.MakeDirty[string](arena, batch.Len*len(p.keys)), &jsontext.Fields{Keys: p.keys}
	inner.batch, inner.item = &batch, &currentItem{p, current, raws, f.item}
	copy(rests, lists)
	rows := engine.Where(arena, results[bool](f), false)
	for {
		live := rows[:0]
		for _, row := range rows {
			at, ok := f.batchRow(int(row)), false
			fields.Raws = raws[at*len(p.keys):]
			if current[at], rests[row], ok = p.cut(rests[row], fields); ok {
				live = append(live, row)
			}
		}
		if len(live) == 0 {
			p.checkRests(f, lists, rests)
			return
		}
		batch.Arena.Reset()
		values := body(inner.take(live))
		m := mask(values)
		rows = live[:0]
		for i, row := range live {
			if visit(row, current[f.batchRow(int(row))], values[i&m]) && rests[row] != "" {
				rows = append(rows, row)
			}
		}
	}
}

// lists returns each row's list. An array from fromJSON is not checked here, but by [walk] as it goes.
func (p *predicate) lists(f *frame) []string {
	if p.unparsed == nil {
		return spread(f, evalOf[string](p.text)(f))
	}
	return each(*p.unparsed, func(w *work, text string) string {
		if jsontext.IsArray(text) {
			return text
		}
		return jsonArray(w, parseJSON(w, text))
	})(f)
}

// checkRests fails the rows whose list is not JSON after the last item that was needed.
func (p *predicate) checkRests(f *frame, lists, rests []string) {
	if p.unparsed == nil {
		return
	}
	w := f.work(p.unparsed)
	for row, rest := range rests {
		for ok := true; ok && rest != ""; {
			_, rest, ok = p.cut(rest, nil)
		}
		if rest != "" {
			w.row = row
			parseJSON(w, lists[row])
		}
	}
}

// has gives whether a condition holds for some item.
func (b *binder) has(p *predicate, condition value) value {
	holds := evalOf[bool](condition)
	return p.derive(b, kindBool, eval[bool](func(f *frame) []bool {
		found := results[bool](f)
		walk(p, f, p.lists(f), holds, func(row int32, _ string, holds bool) bool {
			found[row] = holds
			return !holds
		})
		return found
	}), condition)
}

func (b *binder) anyItem(p *predicate) value  { return b.has(p, b.asCondition(p.body)) }
func (b *binder) allItems(p *predicate) value { return b.not(b.has(p, b.not(b.asCondition(p.body)))) }

func (b *binder) findItem(p *predicate) value {
	condition := b.asCondition(p.body)
	holds := evalOf[bool](condition)
	return b.itemOf(p.items, p.derive(b, kindText, eval[string](func(f *frame) []string {
		found := results[string](f)
		walk(p, f, p.lists(f), holds, func(row int32, item string, holds bool) bool {
			if holds {
				found[row] = item
			}
			return !holds
		})
		return found
	}), condition))
}

func (b *binder) filterItems(p *predicate) value {
	keep := func(_ *work, item string, holds bool) (string, bool) { return item, holds }
	return b.listLike(p.items, collect(b, p, b.asCondition(p.body), keep))
}

func (b *binder) mapItems(p *predicate) value {
	l, body := items{kind: max(p.body.kind, kindCell)}, p.body
	switch {
	case body.isJSON() || body.kind == kindList:
		l, body = items{kind: kindCell, isJSON: true}, b.toJSON(body)
	case body.source != nil && p.columns != nil:
		l = l.fromSeveralColumns()
	case body.source != nil:
		l.text.source = p.text.source
	}
	return b.listLike(l, collect(b, p, b.asText(body), func(w *work, _, result string) (string, bool) {
		w.add(result)
		return w.Done(), true
	}))
}

// collect packs, for each row, the texts that choose gives for its items.
func collect[T comparable](b *binder, p *predicate, body value, choose func(w *work, item string, result T) (string, bool)) value {
	type piece struct {
		row  int32
		text string
	}
	e := evalOf[T](body)
	return p.derive(b, kindText, eval[string](func(f *frame) []string {
		lists, sizes, w := p.lists(f), results[int](f), f.work(&p.text)
		pieces := engine.MakeDirty[piece](f.batch.Arena, 4*f.len)[:0]
		walk(p, f, lists, e, func(row int32, item string, result T) bool {
			text, wanted := choose(w, item, result)
			if w.row = int(row); !wanted {
				return true
			}
			pieces, sizes[row] = append(pieces, piece{row, text}), sizes[row]+len(text)+len(itemEnd)
			return w.mayGrow(lists[row], int64(sizes[row]))
		})
		packed, out := results[[]byte](f), results[string](f)
		for row, size := range sizes {
			packed[row] = slices.Clip(f.batch.Arena.Bytes(size))[:0]
		}
		for _, piece := range pieces {
			packed[piece.row] = append(append(packed[piece.row], piece.text...), itemEnd...)
		}
		for row := range out {
			out[row] = mem.View(packed[row])
		}
		return out
	}), body)
}
