package rules

import (
	"iter"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// needsOf returns lists of texts such that whatever the pattern matches has one from each list, letter case aside.
func needsOf(re *syntax.Regexp) (needs [][]string) {
	switch re.Op {
	case syntax.OpLiteral:
		return [][]string{{string(re.Rune)}}
	case syntax.OpCharClass:
		return classNeeds(re.Rune)
	case syntax.OpCapture, syntax.OpPlus:
		return needsOf(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return needsOf(re.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			needs = append(needs, needsOf(sub)...)
		}
	case syntax.OpAlternate:
		var either []string
		for _, sub := range re.Sub {
			own := needsOf(sub)
			if len(own) == 0 {
				return nil
			}
			either = append(either, slices.MaxFunc(own, func(a, b []string) int { return len(a[0]) - len(b[0]) })...)
		}
		return [][]string{either}
	}
	return needs
}

// classNeeds takes the ranges of a class such as [ab], which is also what the parser makes of a|b.
func classNeeds(ranges []rune) [][]string {
	const most = 8
	var either []string
	for bounds := range slices.Chunk(ranges, 2) {
		for r := bounds[0]; r <= bounds[1]; r++ {
			if either = append(either, string(r)); len(either) > most {
				return nil
			}
		}
	}
	if len(either) == 0 {
		return nil
	}
	return [][]string{either}
}

// appendFolded appends text with one character for all those that a pattern with (?i) takes for the same.
func appendFolded(dst []byte, text string) []byte {
	for _, r := range text {
		least := r
		if r >= utf8.RuneSelf {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				least = min(least, other)
			}
		} else if 'a' <= r && r <= 'z' {
			least -= 'a' - 'A'
		}
		dst = utf8.AppendRune(dst, least)
	}
	return dst
}

// literal is a text that some rule looks for in one of the cells: a node of a [trie].
type literal int32

// trie has a node for each start of a literal. Node 0 is none.
type trie struct {
	roots  [][256]literal     // by cell and first byte
	edges  map[uint64]literal // by node and next byte
	isLast []bool             // by node
}

// longestLiteral bounds the walk from each place in a cell. The start of a longer one does as well.
const longestLiteral = 200

func (t *trie) len() int { return len(t.isLast) }

func edge(from literal, next byte) uint64 { return uint64(from)<<8 | uint64(next) }

func (t *trie) add(cell int, text string) literal {
	if t.edges == nil {
		t.edges, t.isLast = map[uint64]literal{}, []bool{false}
	}
	for len(t.roots) <= cell {
		t.roots = append(t.roots, [256]literal{})
	}
	orNew := func(node literal) literal {
		if node == 0 {
			node, t.isLast = literal(t.len()), append(t.isLast, false)
		}
		return node
	}
	folded := appendFolded(nil, text)
	node := orNew(t.roots[cell][folded[0]])
	t.roots[cell][folded[0]] = node
	for _, c := range folded[1:min(len(folded), longestLiteral)] {
		at := edge(node, c)
		node = orNew(t.edges[at])
		t.edges[at] = node
	}
	t.isLast[node] = true
	return node
}

// within gives the literals that a cell's folded text has, each as often as it occurs.
func (t *trie) within(cell int, text []byte) iter.Seq[literal] {
	return func(yield func(literal) bool) {
		for start := 0; start < len(text) && cell < len(t.roots); start++ {
			for node, at := t.roots[cell][text[start]], start+1; node != 0; node, at = t.edges[edge(node, text[at])], at+1 {
				if t.isLast[node] && !yield(node) {
					return
				}
				if at == len(text) {
					break
				}
			}
		}
	}
}
