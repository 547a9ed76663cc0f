package instructions

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/instructions/expression"
)

// mapping is the entries that map looks cells up in.
type mapping struct {
	ignoreCase bool
	exact      map[string]*keptCell
	patterns   []patternEntry
}

type patternEntry struct {
	pattern *regexp.Regexp
	value   *keptCell
}

// readMapping reads a stream of the columns Match and Value.
func readMapping(run *table.Run, entries table.Stream, regex, ignoreCase bool) (*mapping, error) {
	m := &mapping{ignoreCase: ignoreCase, exact: map[string]*keptCell{}}
	return m, entries.Each(run, table.InOrder(func(b *table.Batch) error {
		for row, cells := range b.Rows() {
			match, value := cells[0], &keptCell{cells[1], b.Columns[1].Habit(row)}
			if !regex || match == "" {
				m.addExact(match, value)
			} else if err := m.addPattern(match, value); err != nil {
				return b.CellError(row, 0, entries.Header[0].Name, err)
			}
		}
		return nil
	}))
}

func (m *mapping) addExact(match string, value *keptCell) {
	if m.ignoreCase {
		match = string(appendFolded(nil, match))
	}
	m.exact[match] = cmp.Or(m.exact[match], value)
}

func (m *mapping) addPattern(match string, value *keptCell) error {
	if m.ignoreCase {
		match = "(?i)" + match
	}
	pattern, err := expression.CompilePattern(match)
	if err != nil {
		return err
	}
	m.patterns = append(m.patterns, patternEntry{pattern, value})
	return nil
}

// finder returns a function for one core that gives the value for a cell, or nil.
func (m *mapping) finder() func(text string) *keptCell {
	switch {
	case len(m.patterns) > 0:
		return m.patternFinder()
	case m.ignoreCase:
		var folded []byte
		return func(text string) *keptCell {
			folded = appendFolded(folded[:0], text)
			return m.exact[string(folded)]
		}
	}
	return func(text string) *keptCell { return m.exact[text] }
}

// patternFinder remembers its answers, since trying each pattern is slow and most columns repeat a few values.
func (m *mapping) patternFinder() func(text string) *keptCell {
	const mostRemembered, longestRemembered = 1 << 14, 256
	known := map[string]*keptCell{"": m.exact[""]}
	return func(text string) *keptCell {
		value, ok := known[text]
		if ok {
			return value
		}
		for _, entry := range m.patterns {
			if entry.pattern.MatchString(text) {
				value = entry.value
				break
			}
		}
		if len(known) < mostRemembered && len(text) <= longestRemembered {
			known[strings.Clone(text)] = value
		}
		return value
	}
}

func appendFolded(dst []byte, text string) []byte {
	for i := range len(text) {
		c := text[i]
		if c >= utf8.RuneSelf {
			return append(dst, cases.Fold().String(text[i:])...)
		}
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}
