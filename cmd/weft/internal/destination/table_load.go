package destination

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/engine/spill"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/format/output"
	"github.com/weft/weft/internal/typing"
)

// heldBytes is how much memory a load may hold rows in.
const heldBytes = 32 << 20

// load makes a table hold some data, in one transaction:
//
//  1. Lock the table. Read its columns, and weft's record of the parts that it holds (table_record.go).
//  2. Read the parts that have changed, to find their types. Add and widen columns (table_columns.go).
//  3. Delete the rows that are replaced (table_delete.go). If those are not as many as the record says, someone has
//     changed the table, and all of it is replaced.
//  4. Copy the rows in, checking each cell against its column (cells.go). Write the record, and commit.
//
// Where step 2 cannot be part of the transaction, it changes no value, and a new table gets its name only after step 4.
type load struct {
	*session
	to   *Target
	data Data
	// callerRun makes rows that are not stored. All else happens in smallRun, which has little memory.
	callerRun, smallRun *engine.Run
	// held has the rows, if they can be made only once.
	held *spill.Buffer
	// keepBlankTypes leaves a column that has never had a value with the type that it has.
	keepBlankTypes bool
	receipt        Receipt
}

func (l *load) attempt() (err error) {
	if err := l.checkColumnNames(l.data.Rows.Header); err != nil {
		return err
	}
	if l.run = l.smallRun; l.data.RowsOf == nil && l.data.Rows.Repeatable {
		l.run = l.callerRun
	}
	if err := l.to.makeFoldersOf(l.to.Path()); err != nil {
		return err
	}
	if l.conn, err = database.Open(l.run.Context(), l.to.address, false); err != nil {
		return err
	}
	defer l.conn.Close()
	if err := l.start(l.to.Table); err != nil {
		return err
	}
	before, err := l.inspect()
	if err != nil {
		return err
	}
	c, err := before.compare(l.data)
	if err != nil {
		return err
	}
	if c.isNone() && l.lacksNone(before.Columns) {
		l.receipt.Unchanged = true
		return l.noteCommits(before)
	}
	types, err := l.profile(&c, before.Columns)
	if err != nil {
		return err
	}
	table, columns, retyped, err := l.prepareColumns(before.Columns, types, c)
	if err != nil {
		return err
	}
	if retyped && l.data.Layout.Split != ByExtract {
		c.all = true // so that all rows are as a first load would give them
	}
	if l.commitsDDL {
		if err := l.do("START TRANSACTION"); err != nil {
			return err
		}
	}
	if before.exists() {
		if err := l.deleteRows(before, &c, columns); err != nil {
			return err
		}
	}
	if err := l.copyRows(table, c, columns); err != nil {
		return err
	}
	after := record{Origin: l.data.Origin, Layout: l.data.Layout, Columns: columns, Parts: slices.Concat(c.kept, l.data.Parts)}
	if err := l.writeRecord(after, before.isRecorded); err != nil {
		return err
	}
	return l.commit(table, !before.exists(), columns)
}

// rows returns the rows to send, as they leave weft.
func (l *load) rows(c change) engine.Rows {
	if l.held != nil {
		return l.held.Stream()
	}
	rows := l.data.Rows
	if !c.all {
		rows = c.rows
	}
	return rows.Pipe(rows.Header, func(run *engine.Run, visit engine.Visit) error {
		respeller := format.Respell(rows)
		defer func() { l.receipt.Respelled = respeller.Columns() }()
		return respeller.Rows().Each(run, visit)
	})
}

// profile finds the type of each column of the rows to send. Rows that can be made only once are held on the way.
func (l *load) profile(c *change, columns []column) ([]typing.Type, error) {
	profiles := typing.NewTable(l.data.Rows.Header, func(field engine.Field) engine.Type { return l.declaredType(field, columns) })
	if l.data.RowsOf != nil || l.data.Rows.Repeatable || l.held != nil {
		var count atomic.Int64
		err := l.rows(*c).Each(l.run, func(b *engine.Batch) error {
			count.Add(int64(b.Len))
			return profiles.Add(b)
		})
		c.count = count.Load()
		return profiles.Types(), err
	}
	held := spill.NewBuffer(l.smallRun, l.data.Rows.Header)
	err := l.rows(*c).Each(l.callerRun, func(b *engine.Batch) error { return errors.Join(profiles.Add(b), held.Add(b, nil)) })
	if err != nil {
		return nil, err
	}
	l.held = held
	held.Seal()
	return profiles.Types(), nil
}

// declaredType takes 5 EUR for an amount, and not for a code, in a column that has had amounts.
func (l *load) declaredType(field engine.Field, columns []column) engine.Type {
	if at := l.find(columns, field.Name); at >= 0 && columns[at].Unit != "" && output.TypeOf(field) == engine.Untyped {
		return engine.NumberType
	}
	return output.TypeOf(field)
}

func (l *load) find(columns []column, name string) int {
	name = l.fold(name)
	return slices.IndexFunc(columns, func(c column) bool { return l.fold(c.Name) == name })
}

func (l *load) lacksNone(columns []column) bool {
	return !slices.ContainsFunc(l.data.Rows.Header, func(field engine.Field) bool { return l.find(columns, field.Name) < 0 })
}

// typed pairs rows with the table's columns of the same names.
func (l *load) typed(rows engine.Rows, columns []column) *typedRows {
	t := &typedRows{dialect: l.dialect, rows: rows}
	for _, field := range rows.Header {
		t.columns = append(t.columns, columns[l.find(columns, field.Name)])
	}
	return t
}

func (l *load) copyRows(table string, c change, columns []column) (err error) {
	if !c.all && c.count == 0 {
		return nil
	}
	rows := l.typed(l.rows(c), columns)
	if l.receipt.Sent, err = l.copy(l.session, table, rows); err != nil {
		return err
	}
	if read := rows.count.Load(); l.receipt.Sent != read {
		return fmt.Errorf("the database took %d of %d rows; look at the table's keys and triggers", l.receipt.Sent, read)
	}
	return nil
}

// commit also gives a new table an index by which later loads find their rows, and its name.
func (l *load) commit(table string, isNew bool, columns []column) error {
	var last []string
	if layout := l.data.Layout; isNew && l.index != "" && (layout.Split == ByDay || layout.Split == ByExtract) {
		if by := columns[l.find(columns, layout.Columns[0])]; by.Kind != typing.Text {
			last = append(last, fmt.Sprintf(l.index, database.QuoteName(ownPrefix+l.id()), table, by.sqlName()))
		}
	}
	if !l.commitsDDL {
		return l.do(append(last, "COMMIT")...)
	}
	if isNew {
		last = append(last, "RENAME TABLE "+table+" TO "+l.table())
	}
	return l.do(slices.Insert(last, 0, "COMMIT")...)
}

// sqlList writes each column in one way, with commas between them.
func sqlList(columns []column, write func(column) string) string {
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = write(c)
	}
	return strings.Join(items, ", ")
}

func sqlNames(columns []column) string { return sqlList(columns, column.sqlName) }
