package destination

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/phrase"
)

const (
	// recordTable has a row for each table that weft loads in its schema.
	recordTable   = "loads"
	recordVersion = 1
)

// record is what weft has loaded into a table.
type record struct {
	Version int      `json:"format_version"`
	Origin  Origin   `json:"origin"`
	Layout  Layout   `json:"layout"`
	Columns []column `json:"columns"`
	Parts   []Part   `json:"parts"`
}

func (s *session) createRecordTable() string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (table_name %s NOT NULL PRIMARY KEY, stream %s, state %[3]s)%s",
		s.own(recordTable), s.types.key, s.types.text, s.types.tableOptions)
}

func (s *session) recordKey() string {
	if s.ignoresTableCase {
		return s.fold(s.name)
	}
	return s.name
}

func (s *session) writeRecord(r record, replace bool) error {
	r.Version = recordVersion
	state, err := json.Marshal(r)
	if err != nil {
		return err
	}
	statement := "INSERT INTO %s (stream, state, table_name) VALUES (%s, %s, %s)"
	if replace {
		statement = "UPDATE %s SET stream = %s, state = %s WHERE table_name = %s"
	}
	_, err = s.exec(fmt.Sprintf(statement, s.own(recordTable), s.parameter(1), s.parameter(2), s.parameter(3)),
		r.Origin.Stream, string(state), s.recordKey())
	return err
}

// found is a table before a load. Its Columns are those that it really has.
type found struct {
	record
	isRecorded bool
	// adopting says that it has rows which are not known to be this stream's.
	adopting bool
	// isStale says that it may not hold the recorded parts.
	isStale bool
}

func (f found) exists() bool { return len(f.Columns) > 0 }

// inspect reads the table's columns and its record, and refuses a table that is not the stream's.
func (l *load) inspect() (f found, err error) {
	state, err := l.text("SELECT state FROM "+l.own(recordTable)+" WHERE table_name = "+l.parameter(1), l.recordKey())
	if err != nil {
		return f, err
	}
	if f.isRecorded = state != ""; f.isRecorded && (json.Unmarshal([]byte(state), &f.record) != nil || f.Version != recordVersion) {
		return f, fmt.Errorf("its row in %s%s is damaged, or from a later release of weft; upgrade weft, "+
			"or delete that row and set adopt = true", ownPrefix, recordTable)
	}
	recorded := f.Columns
	if f.Columns, err = l.columnsOf(l.name); err != nil || !f.exists() {
		f.isStale, f.Parts = true, nil
		return f, err
	}
	known := 0
	for i, c := range f.Columns {
		if at := l.find(recorded, c.Name); at >= 0 {
			if known++; recorded[at].SQL == c.SQL {
				f.Columns[i] = recorded[at] // which says more than SQL can
			} else {
				f.isStale = true
			}
		}
	}
	row, err := l.text("SELECT 1 FROM " + l.table() + " LIMIT 1")
	if err != nil {
		return f, err
	}
	isEmpty := row == ""
	if isEmpty && slices.ContainsFunc(f.Parts, func(p Part) bool { return p.Rows > 0 }) {
		f.isStale, f.Parts = true, nil
	}
	f.isStale = f.isStale || known < len(recorded) || slices.ContainsFunc(l.data.Rows.Header, func(field engine.Field) bool {
		at := l.find(recorded, field.Name)
		return at >= 0 && recorded[at].Fixed != field.Fixed
	})
	whose := f.owner(l.data)
	if whose == "" && known < len(recorded) && known < len(f.Columns) && !isEmpty {
		whose = "has other columns than weft gave it, so it may be another table of that name"
	}
	switch {
	case whose == "":
	case l.to.Adopt:
		f.adopting, f.isStale = !isEmpty, true
	default:
		err = errors.New("it " + whose + "; name another table, or take it over with adopt = true in the stream's export")
	}
	return f, err
}

// owner says why a table is not that of some data, or nothing if it is.
func (f found) owner(data Data) string {
	was, is := f.Origin, data.Origin
	switch {
	case !f.isRecorded:
		return "exists, and weft has not made it"
	case was.Stream == "" && is.Stream != "":
		return "was filled by weft run"
	case was.Store != is.Store || was.Place != is.Place || was.Stream != is.Stream:
		other := "the"
		if was.Store != is.Store && was.Place == is.Place {
			other = "another"
		}
		return fmt.Sprintf("belongs to the stream %s of %s store in %s", phrase.Quote(was.Stream), other, was.Place)
	case was.Commits > is.Commits:
		return "was loaded from a later state of this store, of which this may be a copy or a backup"
	case (f.Layout.Split == ByExtract) != (data.Layout.Split == ByExtract):
		return "was loaded in the other mode"
	}
	return ""
}

// noteCommits keeps an older copy of the store out, also after a load that has changed no row.
func (l *load) noteCommits(before found) error {
	if before.Origin == l.data.Origin {
		return nil
	}
	before.Origin = l.data.Origin
	if err := l.writeRecord(before.record, true); err != nil {
		return err
	}
	return l.do("COMMIT")
}

// change is how a table differs from the data.
type change struct {
	// all says that every part is sent. In all modes but append, every row is removed first.
	all bool
	// send has the parts that are new or have changed, and remove those that have changed or are gone.
	send, remove []Part
	// rows are those to send, and count is how many those are.
	rows  engine.Rows
	count int64
	// kept has the pruned parts, whose rows stay.
	kept []Part
}

func (c change) isNone() bool { return !c.all && len(c.send)+len(c.remove) == 0 }

func (f found) compare(data Data) (c change, err error) {
	sameLayout := f.Layout.Split == data.Layout.Split && f.Layout.Zone == data.Layout.Zone &&
		slices.Equal(f.Layout.Columns, data.Layout.Columns)
	now, same, pruned := map[string]Part{}, map[string]bool{}, map[string]bool{}
	for _, p := range data.Parts {
		now[p.Name] = p
	}
	for _, name := range data.Pruned {
		pruned[name] = true
	}
	for _, old := range f.Parts {
		switch p, exists := now[old.Name]; {
		case exists && p.Digest == old.Digest:
			same[p.Name] = true
		case !exists && pruned[old.Name] && sameLayout && f.Origin.Store == data.Origin.Store:
			c.kept = append(c.kept, old)
		default:
			c.remove = append(c.remove, old)
		}
	}
	c.send = slices.DeleteFunc(slices.Clone(data.Parts), func(p Part) bool { return same[p.Name] })
	switch {
	case f.isStale || !sameLayout || data.RowsOf == nil:
		c.all = true
	case c.isNone() || data.Layout.Split == ByDay || data.Layout.Split == ByExtract:
		c.rows = data.RowsOf(c.send)
	case data.Layout.Split == ByLayer && len(c.remove) == 1:
		var ok bool
		c.rows, ok, err = data.Since(c.remove[0].Digest)
		c.all = !ok
	default:
		c.all = true
	}
	if c.all {
		c.send = data.Parts
	}
	return c, err
}
