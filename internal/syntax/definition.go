package syntax

import "slices"

// IsKeyword reports whether a word is part of the grammar, and so cannot name a definition or a parameter.
func IsKeyword(word string) bool {
	return slices.Contains(reserved, word) || word == "def" || word == "import"
}

// startsDefinition reports whether the tokens start with `def` and a name.
func startsDefinition(tokens []Token) bool {
	return len(tokens) > 1 && tokens[0].Text == "def" && tokens[1].Kind == Name && tokens[1].breaks == 0
}

// startsImport reports whether the tokens start with `import`, and not as a call.
func startsImport(tokens []Token) bool {
	return tokens[0].Text == "import" && tokenAt(tokens, 1).Text != "("
}

// startsEnd reports whether the tokens start with an `end` that has its line to itself.
func startsEnd(tokens []Token) bool {
	return tokens[0].Text == "end" && (len(tokens) == 1 || tokens[1].breaks > 0)
}

// importLine reads `import "path"`.
func (f *File) importLine(tokens []Token) *Statement {
	n := 1
	for n < len(tokens) && tokens[n].breaks == 0 {
		n++
	}
	s := &Statement{Form: Import, Tokens: tokens[:n], Span: f.span(tokens[0], tokens[n-1])}
	if n != 2 || tokens[1].Kind != Text {
		s.Err = f.errorAt(tokens[0], "%s", importHint)
		return s
	}
	s.Value = f.node(Text, tokens[1])
	s.Value.Text, s.Err = f.unquote(tokens[1])
	return s
}

// definition reads `def name(parameters)`, and then `= value`, or statements up to `end`. To the grammar, the name
// and the parameters are a call.
func (f *File) definition(tokens []Token) *Statement {
	s := &Statement{Form: Instruction, Name: f.node(Name, tokens[1])}
	n := 2
	if tokenAt(tokens, n).Text != "(" || tokens[n].breaks > 0 {
		s.Err = f.errorAt(tokens[1], "a definition needs brackets; write def %s(...)", s.Name.Text)
	} else if n, s.Err = f.matchBrackets(tokens[1:]); s.Err == nil {
		n++
		tokens[2].role = listing
		f.parseCall(s, tokens[1:n])
	}
	switch next := tokenAt(tokens, n); {
	case s.Err != nil:
		n = f.nextCall(tokens, 2)
	case next.is("="):
		s.Form = Function
		n += 1 + f.functionValue(s, next, tokens[n+1:])
	case n < len(tokens) && next.breaks == 0:
		s.Err = f.errorAt(next, "write def %s(...) = value for a function; for an instruction, "+
			"put its statements on the lines below, and then end", s.Name.Text)
		n = f.nextCall(tokens, n)
	default:
		n += f.body(s, tokens[n:])
	}
	s.Tokens, s.Span = tokens[:n], f.span(tokens[0], tokens[n-1])
	return s
}

// functionValue reads what follows a function's =, and returns its length. It goes on until a line starts with a name
// that cannot continue it.
func (f *File) functionValue(s *Statement, equals Token, tokens []Token) (n int) {
	for before := equals; n < len(tokens); before, n = tokens[n], n+1 {
		t := tokens[n]
		if t.breaks > 0 && (t.Kind == Name && endsValue(t) && endsValue(before) || startsDefinition(tokens[n:])) {
			break
		}
	}
	if n == 0 {
		s.Err = f.errorAt(equals, "a value is missing after =; write one")
		return 0
	}
	if s.Value, s.ValueErrors = f.expression(tokens[:n]); slices.ContainsFunc(tokens[:n], func(t Token) bool { return t.Kind == Broken }) {
		s.Err, s.ValueErrors = s.ValueErrors[0], nil // its end is not known
	}
	return n
}

// body reads an instruction's statements and its end, and returns their length.
func (f *File) body(s *Statement, tokens []Token) (n int) {
	for n < len(tokens) && !f.full() && !startsDefinition(tokens[n:]) {
		if startsEnd(tokens[n:]) {
			return n + 1
		}
		inner := f.statement(tokens[n:])
		if inner.Form == Import && inner.Err == nil {
			inner.Err = f.errorAt(tokens[n], "an import cannot stand inside a definition; move it to the top of the script")
		}
		f.keepError(inner)
		s.Body, n = append(s.Body, inner), n+len(inner.Tokens)
	}
	s.Err = f.errorAt(Token{Text: s.Name.Text, Start: s.Name.At.Start},
		"%s has no end; put end on a line of its own after its statements", s.Name.Text)
	return n
}
