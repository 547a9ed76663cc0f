//go:build cgo

package sql

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
	"github.com/weft/weft/internal/typing"
)

// input is one table of the query.
type input struct {
	name     string
	all      engine.Header // also has the columns that the query does not read
	rows     *spill.Buffer
	profiles []typing.Profile
	types    []typing.Type
	// notations has the distinct notations of each column, for the text that comes back.
	notations []scalar.NotationSet
	// scanError is why DuckDB could not read the rows. It passes on only the message.
	scanError atomic.Pointer[error]
}

// readInput buffers a table, and profiles its columns on the way.
func readInput(run *engine.Run, from namedRows) (in *input, err error) {
	header := from.Rows.Header
	if err := checkNames(from.Name, from.All); err != nil {
		return nil, err
	}
	profiles := typing.NewTable(header, func(field engine.Field) engine.Type { return field.Type })
	in = &input{name: from.Name, all: from.All, profiles: profiles.Columns, notations: make([]scalar.NotationSet, len(header))}
	var mu sync.Mutex
	in.rows, err = spill.All(run, from.Rows.Map(header, func(b *engine.Batch) error {
		for column := range header {
			own := notationsOf(b, column)
			mu.Lock()
			in.notations[column].Add(own...)
			mu.Unlock()
		}
		return profiles.Add(b)
	}))
	return in, err
}

// sqlName returns what two names that are the same in SQL have in common.
func sqlName(name string) string { return strings.ToLower(name) }

func checkNames(tableName string, header engine.Header) error {
	seen := map[string]string{}
	for _, field := range header {
		if other, ok := seen[sqlName(field.Name)]; ok {
			return fmt.Errorf("SQL cannot tell the columns %s and %s of %s apart; rename one",
				phrase.Quote(other), phrase.Quote(field.Name), phrase.Quote(tableName))
		}
		seen[sqlName(field.Name)] = field.Name
	}
	return nil
}

// agreeOnTypes gives the columns of one name one type. Otherwise a join would cast 007 to meet 7.
func agreeOnTypes(inputs []*input) {
	agreed := map[string]typing.Profile{}
	for _, in := range inputs {
		for column, field := range in.rows.Header {
			profile := agreed[sqlName(field.Name)]
			profile.Merge(in.profiles[column])
			agreed[sqlName(field.Name)] = profile
		}
	}
	for _, in := range inputs {
		for _, field := range in.rows.Header {
			profile := agreed[sqlName(field.Name)]
			in.types = append(in.types, profile.Type())
		}
	}
}

// view returns the statement that shows the rows of a table function as the input. Without a function it shows a row
// of NULLs of the same types, since DuckDB cannot print a plan that has weft's functions in it.
//
// A column without a single cell is a bare NULL, which suits both sum and upper. So is one that the query does not
// read, which is there only for DuckDB to suggest after a misspelled name.
func (in *input) view(function string) string {
	columns, from, read := make([]string, len(in.all)), "", 0
	for i, field := range in.all {
		value := "NULL"
		if read < len(in.types) && in.rows.Header[read].Name == field.Name {
			if t := in.types[read]; t.Kind != typing.Empty && function != "" {
				value = scanColumn(read)
			} else if t.Kind != typing.Empty {
				value += "::" + typeName(t, leastWidth)
			}
			read++
		}
		columns[i] = value + " AS " + quoteName(field.Name)
	}
	if function != "" {
		from = " FROM " + function + "()"
	}
	return "CREATE OR REPLACE VIEW " + quoteName(in.name) + " AS SELECT " + strings.Join(columns, ", ") + from + ";"
}

func scanColumn(i int) string { return fmt.Sprint("c", i) }
