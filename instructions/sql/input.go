//go:build cgo

package sql

import (
	"fmt"
	"strings"

	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// input is one table of the query.
type input struct {
	name  string
	rows  *spill.Buffer
	types []columnType
	// notations has the distinct notations of each column, for the text that comes back.
	notations []scalar.NotationSet
}

// readInput buffers a table up, and finds the types of its columns on the way.
func readInput(run *engine.Run, from spec.Input) (*input, error) {
	header := from.Rows.Header
	if err := checkNames(from.Name, header); err != nil {
		return nil, err
	}
	// Each worker keeps its own findings. The first one's take in the others' at the end.
	found := make([]input, run.Workers)
	for i := range found {
		found[i].notations = make([]scalar.NotationSet, len(header))
		for _, field := range header {
			found[i].types = append(found[i].types, declaredType(field.Type))
		}
	}
	rows, err := spill.All(run, from.Rows.Map(header, func(b *engine.Batch) error {
		own := &found[b.Worker()]
		for column := range header {
			own.types[column] = own.types[column].widen(b, column)
			addNotations(&own.notations[column], b, column)
		}
		return nil
	}))
	all := &input{from.Name, rows, found[0].types, found[0].notations}
	for _, other := range found[1:] {
		for column := range header {
			all.types[column] = all.types[column].merge(other.types[column])
			all.notations[column].Add(other.notations[column]...)
		}
	}
	return all, err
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
	agreed := map[string]columnType{}
	for _, in := range inputs {
		for column, field := range in.rows.Header {
			agreed[sqlName(field.Name)] = agreed[sqlName(field.Name)].merge(in.types[column])
		}
	}
	for _, in := range inputs {
		for column, field := range in.rows.Header {
			in.types[column] = agreed[sqlName(field.Name)]
		}
	}
}

// view returns the statement that shows the rows of a table function as the input. A column without a single cell
// is a bare NULL there, which suits both sum and upper.
func (in *input) view(function string) string {
	columns := make([]string, len(in.types))
	for i, field := range in.rows.Header {
		value := scanColumn(i)
		if in.types[i].kind == emptyKind {
			value = "NULL"
		}
		columns[i] = value + " AS " + quoteName(field.Name)
	}
	return fmt.Sprintf("CREATE VIEW %s AS SELECT %s FROM %s()", quoteName(in.name), strings.Join(columns, ", "), function)
}

func scanColumn(i int) string { return fmt.Sprint("c", i) }
