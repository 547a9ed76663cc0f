package syntax

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

const (
	lineWidth  = 100
	indentUnit = "    "
	// shortGroup is the width up to which nested brackets stay on their line, however long that is.
	shortGroup = 40
)

// Format returns a script that has no errors in the one layout.
//
// A call stays on one line if it fits, holds no comment and has no comma after its last argument. Otherwise each
// argument gets a line, and the same goes for the brackets within it. A condition that is still too long breaks before
// each "and", "or" and "else". Tokens are never respelled, and one blank line between statements is kept.
func (f *File) Format() string {
	script := tokenize(f.source)
	p := &printer{comments: script.comments}
	for code := script.code; len(code) > 0; {
		p.newline(0)
		p.token(code[0], 0)
		var arguments term
		arguments, code = cutTerm(code[1:])
		p.group(arguments, 0, true)
	}
	p.flush(math.MaxInt, 0)
	if p.out.Len() > 0 {
		p.out.WriteByte('\n')
	}
	return p.out.String()
}

type printer struct {
	out      strings.Builder
	comments []lexer.Token // those that are still to be written
	column   int           // the width of the current line
	line     int           // the source line on which the last token ended

	// What goes before the next token. It is held back so that a comment can still join the current line.
	space, broken bool
	depth         int
}

func (p *printer) newline(depth int) { p.broken, p.depth = true, depth }

// position returns the column at which the next token would start.
func (p *printer) position() int {
	switch {
	case p.broken:
		return p.depth * len(indentUnit)
	case p.space:
		return p.column + 1
	}
	return p.column
}

func (p *printer) write(s string) {
	switch {
	case p.broken && p.out.Len() > 0:
		s = "\n" + strings.Repeat(indentUnit, p.depth) + s
	case p.space:
		s = " " + s
	}
	p.space, p.broken = false, false
	p.out.WriteString(s)
	if i := strings.LastIndexByte(s, '\n'); i >= 0 {
		s, p.column = s[i+1:], 0
	}
	p.column += utf8.RuneCountInString(s)
}

// token writes a token, after the comments that precede it. If these end the line, it goes on at this depth.
func (p *printer) token(t lexer.Token, depth int) {
	p.flush(t.Pos.Offset, depth)
	p.source(t, t.Value)
}

func (p *printer) source(t lexer.Token, value string) {
	if p.broken && p.depth == 0 && !isClose(t) && p.line > 0 && t.Pos.Line > p.line+1 {
		p.out.WriteByte('\n')
	}
	p.write(value)
	p.line = lastLine(t)
}

// flush writes the comments before an offset. One that followed a token on its line still does.
func (p *printer) flush(offset, depth int) {
	if p.broken {
		depth = max(depth, p.depth)
	}
	for p.commentBefore(offset) {
		next := p.comments[0]
		value := strings.TrimSpace(next.Value)
		if next.Pos.Line == p.line {
			p.space, p.broken = false, false
			p.write("  " + value)
		} else {
			p.newline(depth)
			p.source(next, value)
		}
		p.comments = p.comments[1:]
		p.newline(depth)
	}
}

func (p *printer) commentBefore(offset int) bool {
	return len(p.comments) > 0 && p.comments[0].Pos.Offset < offset
}

// group writes brackets and their items. A listing is a statement's arguments or a list, where a last comma is free.
func (p *printer) group(g term, depth int, listing bool) {
	p.flush(g.first().Pos.Offset, depth+1)
	index := g.first().Value == "[" && !listing
	limit := lineWidth - p.position()
	if depth > 0 {
		limit = max(limit-len(","), shortGroup)
	}
	line := flatGroup(g, index)
	if !p.commentBefore(g.last().Pos.Offset) && !g.asksForLines(listing) && (width(line) <= limit || len(g.items) == 0) {
		p.write(line)
		p.line = g.last().Pos.Line
		return
	}
	p.source(g.first(), g.first().Value)
	for _, item := range g.items {
		p.newline(depth + 1)
		p.argument(item.terms, depth+1, index)
		if item.comma || listing {
			p.write(",")
		}
	}
	p.newline(depth + 1)
	p.flush(g.last().Pos.Offset, depth+1)
	p.newline(depth)
	p.source(g.last(), g.last().Value)
}

func (p *printer) argument(terms []term, depth int, inIndex bool) {
	start, end := terms[0].first().Pos.Offset, endOf(terms[len(terms)-1].last())
	p.flush(start, depth)
	fits := !p.commentBefore(end) && !asksForLines(terms) && p.position()+width(flat(terms, inIndex)) < lineWidth
	spaces, inner := spacing(terms, inIndex), depth
	for i, term := range terms {
		p.space = spaces[i]
		if !fits && i > 0 && slices.Contains([]string{"and", "or", "else", "&&", "||"}, term.first().Value) && spaces[i] {
			inner = depth + 1
			p.newline(inner)
		}
		if term.isGroup() {
			p.group(term, inner, isList(terms, i))
		} else {
			p.token(term.first(), depth+1)
		}
	}
}

// width measures the first line: those within a long text, such as a query, are its author's.
func width(s string) int {
	first, _, _ := strings.Cut(s, "\n")
	return utf8.RuneCountInString(first)
}

// asksForLines reports whether the group, or one within it, is a listing with a comma after its last item.
func (g term) asksForLines(listing bool) bool {
	return listing && len(g.items) > 0 && g.items[len(g.items)-1].comma ||
		slices.ContainsFunc(g.items, func(i item) bool { return asksForLines(i.terms) })
}

func asksForLines(terms []term) bool {
	for i, term := range terms {
		if term.isGroup() && term.asksForLines(isList(terms, i)) {
			return true
		}
	}
	return false
}
