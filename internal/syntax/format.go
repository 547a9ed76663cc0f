package syntax

import (
	"math"
	"strings"
	"unicode/utf8"
)

const (
	lineWidth  = 100
	indentUnit = "    "
	// shortGroup is the width up to which nested brackets stay on their line, however long that is.
	shortGroup = 40
)

// Format returns a file that has no broken statement in the one layout.
//
// A call stays on one line if it fits, holds no comment and has no comma after its last argument. Otherwise each
// argument gets a line, and the same goes for the brackets within it. A condition that is still too long breaks before
// each "and", "or" and "else". One blank line between statements is kept, and those of a definition are indented.
//
// It writes each statement's tokens in order and as they are spelled, spaced by the roles that the parser gave them.
// All that it adds is a last comma where that changes nothing, so the result has the same tree. A value that cannot be
// read is left exactly as it is.
func (f *File) Format() string {
	p := &printer{source: f.Source.Text, comments: f.Comments}
	for _, s := range f.Statements {
		p.statement(s, 0)
	}
	p.flush(math.MaxInt32, 0)
	if p.out.Len() > 0 {
		p.out.WriteByte('\n')
	}
	return p.out.String()
}

type printer struct {
	source    string
	out       strings.Builder
	comments  []Token // those that are still to be written
	column    int     // the width of the current line
	commented bool    // the current line ends with a comment

	// What goes before the next token. It is held back so that a comment can still join the current line.
	space, broken bool
	depth         int

	base int // the depth of the current statement
}

func (p *printer) statement(s *Statement, depth int) {
	tokens := s.Tokens
	p.base = depth
	p.newline(depth)
	if s.Form != Invocation {
		p.token(tokens[0], depth)
		p.space, tokens = true, tokens[1:]
	}
	if p.token(tokens[0], depth); s.Form == Import {
		return
	}
	arguments := group(tokens[1:])
	p.brackets(arguments, depth)
	switch rest := tokens[1+len(arguments):]; s.Form {
	case Function:
		p.flush(rest[0].Start, depth+1)
		p.space = true
		p.item(rest, depth)
	case Instruction:
		for _, inner := range s.Body {
			p.statement(inner, depth+1)
		}
		end := rest[len(rest)-1]
		p.flush(end.Start, depth+1)
		p.base, end.breaks = depth, 1
		p.newline(depth)
		p.write(end)
	case Invocation, Import:
	}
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

func (p *printer) write(t Token) {
	s := t.Text
	switch {
	case p.broken && p.out.Len() == 0:
	case p.broken && p.depth == p.base && t.breaks > 1 && !t.closes():
		s = "\n\n" + strings.Repeat(indentUnit, p.depth) + s
	case p.broken:
		s = "\n" + strings.Repeat(indentUnit, p.depth) + s
	case p.space:
		s = " " + s
	}
	p.space, p.broken, p.commented = false, false, t.Kind == Comment
	p.out.WriteString(s)
	if i := strings.LastIndexByte(s, '\n'); i >= 0 {
		s, p.column = s[i+1:], 0
	}
	p.column += utf8.RuneCountInString(s)
}

// token writes a token, after the comments that precede it. If these end the line, it goes on at this depth.
func (p *printer) token(t Token, depth int) {
	p.flush(t.Start, depth)
	p.write(t)
	for p.commentBefore(t.End()) { // within an unread value, and so written with it
		p.comments = p.comments[1:]
	}
}

// flush writes the comments before an offset. One that followed a token on its line still does.
func (p *printer) flush(offset int32, depth int) {
	if p.broken {
		depth = max(depth, p.depth)
	}
	for ; p.commentBefore(offset); p.comments = p.comments[1:] {
		comment := p.comments[0]
		comment.Text = strings.TrimSpace(comment.Text)
		if p.newline(depth); comment.breaks == 0 && !p.commented {
			p.space, p.broken, comment.Text = false, false, "  "+comment.Text
		}
		p.write(comment)
		p.newline(depth)
	}
}

func (p *printer) commentBefore(offset int32) bool {
	return len(p.comments) > 0 && p.comments[0].Start < offset
}

// brackets writes a pair of brackets and the items between them.
func (p *printer) brackets(tokens []Token, depth int) {
	opener, closer := tokens[0], tokens[len(tokens)-1]
	p.flush(opener.Start, depth+1)
	limit := lineWidth - p.position()
	if depth > p.base {
		limit = max(limit-len(","), shortGroup)
	}
	if line, ok := p.flat(tokens); ok && (width(line) <= limit || len(tokens) == 2) {
		p.write(Token{Text: line})
		return
	}
	p.write(opener)
	for item, comma := range items(tokens) {
		p.newline(depth + 1)
		p.item(item, depth+1)
		if comma || opener.role == listing {
			p.write(Token{Text: ","})
		}
	}
	p.newline(depth + 1)
	p.flush(closer.Start, depth+1)
	p.newline(depth)
	p.write(closer)
}

func (p *printer) item(tokens []Token, depth int) {
	p.flush(tokens[0].Start, depth)
	line, ok := p.flat(tokens)
	fits, inner := ok && p.position()+width(line) < lineWidth, depth
	for i := 0; i < len(tokens); i += len(group(tokens[i:])) {
		t := p.whole(tokens[i:])
		if i > 0 {
			p.space = spaceBetween(tokens[i-1], t)
		}
		if !fits && t.role != unread && t.is("and", "or", "else", "&&", "||") {
			inner = depth + 1
			p.newline(inner)
		}
		if t.opens() {
			p.brackets(group(tokens[i:]), inner)
		} else {
			p.token(t, depth+1)
		}
	}
}

// whole returns the first token, or all of the unread value that it starts.
func (p *printer) whole(tokens []Token) Token {
	t := tokens[0]
	if t.role == unread {
		t.Text = p.source[t.Start:tokens[t.size].End()]
	}
	return t
}

// flat returns tokens on one line, unless a comment or the last comma of a listing asks for several.
func (p *printer) flat(tokens []Token) (string, bool) {
	if p.commentBefore(tokens[len(tokens)-1].Start) {
		return "", false
	}
	var line strings.Builder
	for i := 0; i < len(tokens); i++ {
		t := p.whole(tokens[i:])
		if t.role == listing && tokens[i+int(t.size)-1].is(",") {
			return "", false
		}
		if i > 0 && spaceBetween(tokens[i-1], t) {
			line.WriteByte(' ')
		}
		if line.WriteString(t.Text); t.role == unread {
			i += int(t.size)
		}
	}
	return line.String(), true
}

func spaceBetween(left, right Token) bool {
	switch {
	case left.opens(), right.closes(), right.is(","):
		return false
	case right.role == unread, right.role == itemDot && left.role != sign && left.role != sliceColon:
		return true
	case left.is(".."), right.is(".."), left.Kind == Number && right.is(".", "?."):
		return left.End() < right.Start // as it was written, since 1 .e3 is not 1.e3
	case left.role == sign:
		return right.role == sign
	case right.role == postfix, left.role == sliceColon, right.role == sliceColon, left.is(".", "?."), right.is(".", "?.", ";"):
		return false
	}
	return true
}

// width measures the first line: those within a long text, such as a query, are its author's.
func width(s string) int { return utf8.RuneCountInString(s[:lengthBefore(s, "\n")]) }
