//go:build cgo

package sql

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"github.com/weft/weft/internal/duck"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/scalar"
)

// leastMemory is what a thread of DuckDB needs to sort or group at all, spilling or not.
const leastMemory = 128 << 20

// execute runs a query that has been vetted, and returns its result.
func execute(run *engine.Run, query string, from []namedRows, scope *expression.Scope) (engine.Rows, error) {
	var inputs []*input
	spare := run.Memory
	for _, source := range from {
		in, err := readInput(run, source)
		if err != nil {
			return engine.Rows{}, err
		}
		defer in.rows.Free()
		inputs = append(inputs, in)
		if !in.rows.Spilled() {
			spare -= in.rows.Bytes()
		}
	}
	agreeOnTypes(inputs)

	j := &job{run: run, inputs: inputs, scope: scope, memory: max(spare, run.Memory/2, leastMemory)}
	j.threads = min(run.Workers, int(j.memory/leastMemory))
	rows, err := j.attempt(query)
	if err != nil && j.threads > 1 && run.Context().Err() == nil {
		// One thread needs less memory, and always meets the same bad row first.
		j.threads = 1
		rows, err = j.attempt(query)
	}
	if err != nil {
		return engine.Rows{}, cmp.Or(context.Cause(run.Context()), err)
	}
	return rows.Stream().Then(func() error {
		rows.Free()
		return nil
	}), nil
}

type job struct {
	run     *engine.Run
	inputs  []*input
	scope   *expression.Scope
	memory  int64
	threads int // the most that DuckDB may use
	db      *database
}

// attempt runs a query in a database of its own.
func (j *job) attempt(query string) (*spill.Buffer, error) {
	spillDir, err := os.MkdirTemp(j.run.SpillDir, "weft-sql-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(spillDir)
	j.db, err = openDatabase(duck.Setting{"temp_directory", spillDir}, duck.Setting{"memory_limit", fmt.Sprint(j.memory, "B")})
	if err != nil {
		return nil, err
	}
	defer j.db.Close()
	defer j.db.InterruptOn(j.run.Context())()
	rows, err := j.answer(query)
	for _, in := range j.inputs {
		if cause := in.scanError.Swap(nil); cause != nil && err != nil {
			err = *cause
		}
	}
	return rows, err
}

// setUp readies the database for a query, and returns the query as it is to be run.
func (j *job) setUp(query string) (string, error) {
	threads := j.threads
	j.threads = 1
	// The zone and the calendar would otherwise be the machine's.
	statements := "SET TimeZone = " + quoteText(j.scope.Zone.String()) + `; SET Calendar = 'gregorian';
		SET error_on_division_by_zero = false;` + clockMacros(query, j.scope.Zone)
	for _, in := range j.inputs {
		statements += in.view("")
	}
	if err := j.db.exec(statements); err != nil {
		return "", err
	}
	if err := j.db.setParams(query, j.scope.Params); err != nil {
		return "", err
	}
	found, err := j.db.exact(query, j.scope.Zone)
	for i := 0; i < len(j.inputs) && err == nil; i++ {
		err = j.db.addTable(j.inputs[i], fmt.Sprint("weft_input_", i))
	}
	if err != nil {
		return "", err
	}
	if threads > 1 && ignoresThreads(found.plan) {
		j.threads = threads
	}
	return found.query, j.db.exec(fmt.Sprintf("SET threads = %d; SET lock_configuration = true", j.threads))
}

func (j *job) answer(query string) (*spill.Buffer, error) {
	query, err := j.setUp(query)
	if err != nil {
		return nil, err
	}
	result, err := j.db.Start(query)
	if err != nil {
		return nil, err
	}
	header := headerOf(result)
	readers, casts := readersOf(result, j.scope.Zone)
	if casts != "" {
		duckdb.DestroyResult(result)
		if result, err = j.db.Start("SELECT " + casts + " FROM (\n" + withoutSemicolon(query) + "\n)"); err != nil {
			return nil, err
		}
		readers, _ = readersOf(result, j.scope.Zone)
	}
	defer duckdb.DestroyResult(result)
	return j.collect(result, header, readers)
}

// withoutSemicolon returns a query as it can stand in brackets: without a last semicolon and the comments after it.
func withoutSemicolon(query string) string {
	for end := len(query); end >= 0; end = strings.LastIndexByte(query[:end], ';') {
		if tree, err := parse("FROM (\n" + query[:end] + "\n)"); err == nil && !tree.Get("error").Bool() {
			return query[:end]
		}
	}
	return query
}

func headerOf(result *duckdb.Result) engine.Header {
	header := make(engine.Header, duckdb.ColumnCount(result))
	for i := range header {
		header[i].Name = duckdb.ColumnName(result, duckdb.IdxT(i))
	}
	return header.Unique()
}

// readersOf returns a reader for each column. If some have none, it also returns a select list that casts those.
func readersOf(result *duckdb.Result, zone *time.Location) (readers []reader, casts string) {
	var list []string
	complete := true
	for i := range duckdb.ColumnCount(result) {
		logical := duckdb.ColumnLogicalType(result, i)
		r, ok := readerFor(logical, zone)
		column := fmt.Sprint("#", i+1)
		if id := duckdb.GetTypeId(logical); id == duckdb.TypeTimestampS || id == duckdb.TypeTimestampMS {
			column += "::TIMESTAMP"
		} else if !ok {
			column += "::VARCHAR"
		}
		duckdb.DestroyLogicalType(&logical)
		readers, list, complete = append(readers, r), append(list, column), complete && ok
	}
	if complete {
		return readers, ""
	}
	return readers, strings.Join(list, ", ")
}

// collect buffers the rows of a result. One core at a time drives the query, while the others print its chunks.
func (j *job) collect(result *duckdb.Result, header engine.Header, readers []reader) (*spill.Buffer, error) {
	source := &engine.Source{}
	for i, r := range readers {
		notation := scalar.PlainNotation
		if r.typ == engine.TextType {
			notation = resultNotation(j.inputs, header[i].Name)
		}
		header[i].Type, source.Notations = r.typ, append(source.Notations, notation)
	}
	rows := spill.NewBuffer(j.run, header)
	err := j.run.Produce(nil, func(a *engine.Arena) (engine.Task, error) {
		chunk := duckdb.FetchChunk(*result)
		if chunk.Ptr == nil {
			return nil, explain(duckdb.ResultError(result))
		}
		// The batch's texts lie in the chunk, so the task buffers it instead of handing it on.
		return func() (*engine.Batch, error) {
			defer duckdb.DestroyDataChunk(&chunk)
			b, err := readChunk(a, chunk, readers)
			if err != nil || b.Len == 0 {
				return nil, err
			}
			b.From(source, 0) // The rows are on no line of any file.
			return nil, rows.Add(b, nil)
		}, nil
	})
	if err != nil {
		rows.Free()
		return nil, err
	}
	rows.Seal()
	return rows, nil
}
