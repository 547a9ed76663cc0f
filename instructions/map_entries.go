package instructions

import (
	"strings"
	"sync"

	"github.com/weft/weft/instructions/internal/rules"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/mem"
	"github.com/weft/weft/internal/scalar"
)

// mapping is the entries that map looks rows up in. A key is a row's cells as [engine.Batch.Encoded] joins them.
type mapping struct {
	*mapOptions
	width  int             // how many cells are matched
	blank  string          // the key of empty cells
	values [][]engine.Cell // by column and entry

	exact    map[string]int32
	rules    *rules.Set // nil without regex and wildcards
	matchers sync.Pool

	// answers has the entry that the rules gave for each key so far, since most columns repeat their values.
	mu      sync.RWMutex
	answers map[string]int32
	room    int64 // for more answers, in bytes
}

// readMapping reads a table of width columns to match, followed by the values.
func (o *mapOptions) readMapping(run *engine.Run, entries engine.Rows, width int) (*mapping, error) {
	const mostRemembered = 64 << 20
	m := &mapping{
		mapOptions: o, width: width, blank: engine.BlankLine(width), values: make([][]engine.Cell, len(entries.Header)-width),
		exact: map[string]int32{}, answers: map[string]int32{}, room: min(run.PartBytes(), mostRemembered),
	}
	if o.Regex || o.Wildcards {
		m.rules = new(rules.Set)
		m.matchers.New = func() any { return m.rules.Matcher() }
	}
	err := entries.Each(run, engine.InOrder(func(b *engine.Batch) error {
		keys := b.Encoded(engine.Positions(width)...)
		for row, cells := range b.Rows() {
			if column, err := m.add(keys[row], cells[:width]); err != nil {
				return b.CellError(row, column, entries.Header[column].Name, err)
			}
			for i, text := range cells[width:] {
				m.values[i] = append(m.values[i], engine.Cell{Text: text, Notation: b.Columns[width+i].Notation(row)})
			}
		}
		return nil
	}))
	if m.rules != nil {
		m.rules.Index()
	}
	return m, err
}

// add adds the next entry. If one of its patterns is wrong, it also returns which.
func (m *mapping) add(key string, matches []string) (column int, err error) {
	if m.rules == nil || key == m.blank {
		key = strings.Clone(m.fold(key))
		if _, known := m.exact[key]; !known {
			m.exact[key] = int32(len(m.values[0]))
		}
	}
	if m.rules == nil {
		return 0, nil
	}
	patterns := make([]string, len(matches))
	for i, match := range matches {
		switch {
		case match == "":
			patterns[i] = "^$"
		case m.Wildcards:
			patterns[i] = rules.FromWildcards(m.fold(match))
		case m.IgnoreCase:
			patterns[i] = "(?i)" + match
		default:
			patterns[i] = match
		}
	}
	return m.rules.Add(patterns)
}

// fold takes letter case and Unicode form out of a text if they do not count. A regular expression sees to its own.
func (m *mapping) fold(text string) string {
	if !m.IgnoreCase || m.Regex {
		return text
	}
	folded, _ := scalar.AppendFolded(nil, text)
	return string(folded)
}

// find returns the entry for each row, or [rules.None].
func (m *mapping) find(b *engine.Batch, columns []int, keys []string) []int32 {
	entries := engine.MakeDirty[int32](b.Arena, b.Len)
	if m.rules != nil {
		m.match(b, columns, keys, entries)
		return entries
	}
	var folded []byte
	for row, key := range keys {
		if m.IgnoreCase {
			folded, _ = scalar.AppendFolded(folded[:0], key)
			key = mem.View(folded)
		}
		entries[row] = m.findExact(key)
	}
	return entries
}

func (m *mapping) findExact(key string) int32 {
	if entry, ok := m.exact[key]; ok {
		return entry
	}
	return rules.None
}

// match tries the rules once for each key that it has no answer for.
func (m *mapping) match(b *engine.Batch, columns []int, keys []string, entries []int32) {
	open := engine.MakeDirty[int32](b.Arena, b.Len)[:0]
	m.mu.RLock()
	for row, key := range keys {
		var known bool
		if entries[row], known = m.answers[key]; !known {
			open = append(open, int32(row))
		}
	}
	m.mu.RUnlock()
	if len(open) == 0 {
		return
	}
	matcher := m.matchers.Get().(*rules.Matcher)
	defer m.matchers.Put(matcher)
	fresh, cells, texts := make(map[string]int32, len(open)), make([]string, m.width), make([][]string, m.width)
	for i, column := range columns {
		texts[i] = b.Texts(column)
	}
	for _, row := range open {
		entry, known := fresh[keys[row]]
		switch {
		case known:
		case m.Regex && keys[row] == m.blank:
			entry = m.findExact(m.blank)
		default:
			for i := range cells {
				cells[i] = m.fold(texts[i][row])
			}
			entry = matcher.First(cells)
		}
		entries[row], fresh[keys[row]] = entry, entry
	}
	m.remember(fresh)
}

func (m *mapping) remember(answers map[string]int32) {
	const overhead = 48
	m.mu.Lock()
	defer m.mu.Unlock()
	for key, entry := range answers {
		if m.room -= int64(len(key) + overhead); m.room < 0 {
			return
		}
		m.answers[strings.Clone(key)] = entry
	}
}
