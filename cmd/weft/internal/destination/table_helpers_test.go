package destination_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/cmd/weft/internal/database/databasetest"
	"github.com/weft/weft/cmd/weft/internal/destination"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
)

// warehouse is a project whose stream ads goes to the table t of a database.
type warehouse struct {
	*testing.T
	kind         database.Kind
	address, dir string
	project      *project.Project
	// day is that of January on which the last fetch was.
	day int
	// receipt is that of the last fetch, or zero if it sent nothing.
	receipt destination.Receipt
}

// inEachDatabase runs a test with some settings of the stream.
func inEachDatabase(t *testing.T, stream string, test func(w *warehouse)) {
	t.Parallel()
	databasetest.Each(t, func(t *testing.T, address string) {
		w := &warehouse{T: t, kind: database.KindOf(address), address: address, dir: t.TempDir()}
		if !strings.Contains(address, "://") {
			w.address = filepath.Join(w.dir, filepath.Base(address))
		}
		w.configure(stream, `table = "t"`)
		test(w)
	})
}

func (w *warehouse) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *warehouse) write(name, text string) {
	w.check(os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600))
}

func (w *warehouse) configure(stream, export string) {
	w.Helper()
	to := strings.TrimPrefix(w.address, w.dir+string(filepath.Separator))
	w.write(config.FileName, fmt.Sprintf("timezone = 'Europe/Vienna'\n[streams.ads]\n%s\n[[streams.ads.export]]\nto = '%s'\n%s", stream, to, export))
	var err error
	w.project, err = project.Open(w.dir)
	w.check(err)
}

// try fetches a file on the next day. Its lines are set apart by " / ".
func (w *warehouse) try(csv string) error {
	w.day++
	return w.tryOn(w.day, csv)
}

func (w *warehouse) tryOn(day int, csv string) error {
	return w.note(fetch.Run(w.Context(), w.project, fetch.Request{
		Stream: "ads", File: "report.csv", Input: strings.NewReader(strings.ReplaceAll(csv, " / ", "\n") + "\n"),
		At: time.Date(2026, 1, day, 6, 0, 0, 0, time.UTC), Scheduled: true, Replace: true,
		Options: fetch.Options{AllowDroppedColumns: true},
	}))
}

func (w *warehouse) note(outcomes []*fetch.Outcome, err error) error {
	w.receipt = destination.Receipt{}
	for _, o := range outcomes {
		if len(o.Exports) > 0 {
			w.receipt = o.Exports[0]
		}
	}
	return err
}

func (w *warehouse) fetch(csv string) {
	w.Helper()
	w.check(w.try(csv))
}

// again repeats the last fetch.
func (w *warehouse) again() error {
	return w.note(fetch.Run(w.Context(), w.project, fetch.Request{
		Stream: "ads", File: "report.csv", Input: strings.NewReader(""),
		At: time.Date(2026, 1, w.day, 6, 0, 0, 0, time.UTC), Scheduled: true, Once: true,
	}))
}

func (w *warehouse) exec(statements ...string) {
	w.Helper()
	databasetest.Exec(w, w.address, statements...)
}

// The databases differ in the zeros and the offset that they print.
var (
	lastZeros = regexp.MustCompile(`^(-?\d+|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)(?:\.0+|(\.\d*[1-9])0*)?(?:\+00|\+00:00)?$`)
	truths    = map[string]string{"t": "1", "true": "1", "f": "0", "false": "0"}
)

// query returns sorted rows, with commas between cells and " / " between rows.
func (w *warehouse) query(query string) string {
	w.Helper()
	var lines []string
	for _, row := range databasetest.Texts(w, w.address, query) {
		for i, cell := range row {
			if row[i] = lastZeros.ReplaceAllString(cell, "$1$2"); truths[cell] != "" {
				row[i] = truths[cell]
			}
		}
		lines = append(lines, strings.Join(row, ","))
	}
	slices.Sort(lines)
	return strings.Join(lines, " / ")
}

func (w *warehouse) wantQuery(query, want string) {
	w.Helper()
	if got := w.query(query); got != want {
		w.Errorf("%s\ngives %s\nwant  %s", query, got, want)
	}
}

func (w *warehouse) wantRows(want string) {
	w.Helper()
	w.wantQuery("SELECT * FROM t", want)
}

func (w *warehouse) wantSent(sent, removed int64) {
	w.Helper()
	if w.receipt.Sent != sent || w.receipt.Removed != removed {
		w.Errorf("sent %d rows and removed %d, want %d and %d", w.receipt.Sent, w.receipt.Removed, sent, removed)
	}
}

func (w *warehouse) wantError(err error, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			w.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func (w *warehouse) state() fetch.ExportState {
	states, err := fetch.ExportStates(w.project, w.project.Streams["ads"])
	w.check(err)
	return states[0]
}
