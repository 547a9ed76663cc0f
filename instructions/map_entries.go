package instructions

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/expression/pattern"
	"github.com/weft/weft/internal/scalar"
)

// mapping is the entries that map looks cells up in.
type mapping struct {
	ignoreCase bool
	exact      map[string]*cell
	patterns   []patternEntry

	answers    sync.Map // of the patterns, by text
	remembered atomic.Int32
}

type patternEntry struct {
	pattern *pattern.Pattern
	value   *cell
}

// readMapping reads a stream of the columns Match and Value.
func readMapping(run *engine.Run, entries engine.Rows, regex, ignoreCase bool) (*mapping, error) {
	m := &mapping{ignoreCase: ignoreCase, exact: map[string]*cell{}}
	return m, entries.Each(run, engine.InOrder(func(b *engine.Batch) error {
		for row, cells := range b.Rows() {
			match, value := cells[0], &cell{cells[1], b.Columns[1].Notation(row)}
			if !regex || match == "" {
				m.addExact(match, value)
			} else if err := m.addPattern(match, value); err != nil {
				return b.CellError(row, 0, entries.Header[0].Name, err)
			}
		}
		return nil
	}))
}

func (m *mapping) addExact(match string, value *cell) {
	if m.ignoreCase {
		folded, _ := scalar.AppendFolded(nil, match)
		match = string(folded)
	}
	m.exact[match] = cmp.Or(m.exact[match], value)
}

func (m *mapping) addPattern(match string, value *cell) error {
	if m.ignoreCase {
		match = "(?i)" + match
	}
	p, err := pattern.Compile(match)
	if err != nil {
		return err
	}
	m.patterns = append(m.patterns, patternEntry{p, value})
	return nil
}

// find returns the value for each text, or nil where there is none.
func (m *mapping) find(a *engine.Arena, texts []string) []*cell {
	values := engine.Make[*cell](a, len(texts))
	var folded []byte
	for i, text := range texts {
		switch {
		case len(m.patterns) > 0 && text != "":
			values[i] = m.match(text)
		case m.ignoreCase:
			folded, _ = scalar.AppendFolded(folded[:0], text)
			values[i] = m.exact[string(folded)]
		default:
			values[i] = m.exact[text]
		}
	}
	return values
}

// match remembers its answers, since trying each pattern is slow and most columns repeat a few values.
func (m *mapping) match(text string) (value *cell) {
	const mostRemembered, longestRemembered = 1 << 14, 256
	if known, ok := m.answers.Load(text); ok {
		return known.(*cell)
	}
	if i := slices.IndexFunc(m.patterns, func(e patternEntry) bool { return e.pattern.Matches(text) }); i >= 0 {
		value = m.patterns[i].value
	}
	if len(text) <= longestRemembered && m.remembered.Load() < mostRemembered {
		m.answers.Store(strings.Clone(text), value)
		m.remembered.Add(1)
	}
	return value
}
