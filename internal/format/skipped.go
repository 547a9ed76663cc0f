package format

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/format/layout"
	"github.com/weft/weft/internal/phrase"
)

// Skipped is one kind of thing in a file that was not taken for data.
type Skipped struct {
	// Rows is 0 if what was skipped is columns.
	Rows int `json:"rows"`
	// Reason says what they are, so that it can follow their number.
	Reason string `json:"reason"`
	// Lines are the first few of the rows.
	Lines []int64 `json:"lines,omitempty"`
}

// String returns a phrase such as "2 total rows (lines 8, 9)".
func (s Skipped) String() string {
	if s.Rows == 0 {
		return s.Reason
	}
	lines := make([]string, len(s.Lines))
	for i, line := range s.Lines {
		lines[i] = strconv.FormatInt(line, 10)
	}
	if s.Rows > len(lines) {
		lines = append(lines, "…")
	}
	return fmt.Sprintf("%d %s (%s %s)", s.Rows, s.Reason, plural(s.Rows, "line", "lines"), strings.Join(lines, ", "))
}

func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Skipped returns what was left out. It is complete once the rows have been read.
func (f *File) Skipped() []Skipped {
	text, ok := f.reader.(laidOut)
	if !ok {
		return nil
	}
	var all []Skipped
	add := func(t layout.Tally, one, many string) {
		if t.Count > 0 {
			all = append(all, Skipped{t.Count, plural(t.Count, one, many), t.Lines})
		}
	}
	left := text.Skipped()
	add(left.Above, "title line above the header", "title lines above the header")
	add(left.Rows[layout.HeaderLine], "further header line", "further header lines")
	add(left.Rows[layout.Requested], "row by skip_first or skip_last", "rows by skip_first or skip_last")
	add(left.Rows[layout.Total], "total row", "total rows")
	add(left.Rows[layout.Note], "footer line", "footer lines")
	add(left.Blanks, "blank line", "blank lines")
	add(left.OtherTables, "line of another table", "lines of other tables")
	if n := left.Columns; n > 0 {
		all = append(all, Skipped{Reason: phrase.Count(n, "unnamed, empty last column")})
	}
	return all
}
