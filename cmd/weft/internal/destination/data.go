package destination

import (
	"github.com/weft/weft/internal/engine"
)

// Data is what a destination is to hold. A file needs only the first two fields.
type Data struct {
	Rows engine.Rows
	// CloseInputs, if set, is called between the last row and the moment at which a file is replaced.
	CloseInputs func()

	// Origin is zero for rows that are not stored.
	Origin Origin
	// Layout says how Parts divide the rows.
	Layout Layout
	Parts  []Part
	// RowsOf returns the rows of some of the parts, under the header of Rows. They can be read more than once.
	// Without it, a table is sent all rows every time.
	RowsOf func(parts []Part) engine.Rows
	// Since returns, for [ByLayer], the rows that have come since the one part had a digest, if nothing else has changed.
	Since func(digest string) (rows engine.Rows, ok bool, err error)
	// Pruned names the parts that the store has dropped for their age. A table of mode Append keeps their rows.
	Pruned []string
}

// Origin is the stream that rows come from.
type Origin struct {
	// Store is the identity of its store, and Place the folder of that.
	Store  string `json:"store,omitempty"`
	Place  string `json:"place,omitempty"`
	Stream string `json:"stream,omitempty"`
	// Commits is how many commits the stream has had.
	Commits int `json:"commits,omitempty"`
}

// Layout says what the parts of some data are, and so how a table's rows of one part are found.
type Layout struct {
	Split Split `json:"split,omitempty"`
	// Columns are the column of days and those that it is within, or the column of extracts, or the keys.
	Columns []string `json:"columns,omitempty"`
	// Zone names the time zone of the days.
	Zone string `json:"zone,omitempty"`
}

// Split is a way to divide rows into parts.
type Split string

// The splits.
const (
	Whole     Split = ""         // one part
	ByDay     Split = "days"     // a part is named by its day, in ISO 8601
	ByExtract Split = "extracts" // a part is named by its extract's number, which [ExtractColumn] holds
	ByLayer   Split = "layers"   // one part, in which later rows replace those with their keys
)

// ExtractColumn is the column that a table of mode Append has for each row's extract.
const ExtractColumn = "_extract"

// Part is some rows that are sent, or left alone, together.
type Part struct {
	Name string `json:"name"`
	// Digest changes when the rows do.
	Digest string `json:"digest"`
	Rows   int64  `json:"rows"`
}
