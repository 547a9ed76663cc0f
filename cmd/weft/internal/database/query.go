package database

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Query is a user's query, with $from, $to and $date as parameters of the database.
type Query struct {
	// Text has no semicolon, so it may stand in brackets on lines of its own.
	Text string
	// Parameters has "from", "to" or "date" for each of them.
	Parameters []string
}

// placeholders have a parameter's number, for a day given as text.
var placeholders = map[Kind]string{Postgres: "($%d::date)", DuckDB: "($%d::DATE)", SQLite: "?%d", MySQL: "CAST(? AS DATE)"}

// ParseQuery refuses all but one statement that starts as a query does. The connection is what keeps that from writing.
// Without a kind, it checks only the first word and finds the parameters, since the rules for quotes differ.
func ParseQuery(text string, kind Kind) (q Query, err error) {
	var out strings.Builder
	started, ended := false, false
	for len(text) > 0 {
		token, isSpace := nextToken(text, kind)
		text = text[len(token):]
		switch word := strings.ToLower(token); {
		case isSpace:
		case token == ";":
			ended, token = true, " "
		case ended && kind != "":
			return q, errors.New("query has more than one statement; keep one")
		case word == "$from" || word == "$to" || word == "$date":
			q.Parameters = append(q.Parameters, word[1:])
			token = strings.Replace(placeholders[kind], "%d", fmt.Sprint(len(q.Parameters)), 1)
		case kind != "" && len(word) > 1 && word[0] == '$' && wordLength(word) == len(word) && !strings.HasSuffix(word, "$"):
			return q, fmt.Errorf("query has the parameter %s; use $from, $to or $date", token)
		case !started && token != "(":
			if started = slices.Contains([]string{"select", "with", "values", "table", "from"}, word); !started {
				return q, errNoQuery
			}
		}
		out.WriteString(token)
	}
	if q.Text = out.String(); !started {
		return q, errNoQuery
	}
	return q, nil
}

var errNoQuery = errors.New("query must start with SELECT or WITH, since it may only read")

// nextToken returns the word, quoted text, comment or other character at the start of a text.
func nextToken(text string, kind Kind) (token string, isSpace bool) {
	through := func(end string, from int) string {
		if at := strings.Index(text[from:], end); at >= 0 {
			return text[:from+at+len(end)]
		}
		return text
	}
	hasDollarQuotes := kind == Postgres || kind == DuckDB
	switch first, word := text[0], text[:wordLength(text)]; {
	case strings.HasPrefix(text, "--") && (kind != MySQL || len(text) == 2 || text[2] <= ' '), first == '#' && kind == MySQL:
		return through("\n", 0), true
	case strings.HasPrefix(text, "/*"):
		return through("*/", 2), true
	case first == '\'' || first == '"' || first == '`':
		return text[:quotedLength(text, kind == MySQL && first != '`')], false
	case first == '[' && kind == SQLite:
		return through("]", 0), false
	case hasDollarQuotes && strings.EqualFold(word, "e") && strings.HasPrefix(text[1:], "'"):
		return text[:1+quotedLength(text[1:], true)], false
	case hasDollarQuotes && first == '$' && strings.Contains(word[1:], "$"):
		tag := through("$", 1)
		return through(tag, len(tag)), false
	case word != "":
		return word, false
	}
	return text[:1], text[0] <= ' '
}

func wordLength(text string) int {
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return r == '$' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	return len(text) - len(rest)
}

// quotedLength returns where the quotes that open a text are closed.
func quotedLength(text string, backslashEscapes bool) int {
	for i := 1; i < len(text); i++ {
		switch doubled := i+1 < len(text) && text[i+1] == text[0]; {
		case text[i] == '\\' && backslashEscapes, text[i] == text[0] && doubled:
			i++
		case text[i] == text[0]:
			return i + 1
		}
	}
	return len(text)
}
