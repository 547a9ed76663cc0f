package fetch_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// The stores in testdata/stores were written by earlier releases. Never change one: add another for a new version.
func frozen(t *testing.T, name string) testProject {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS("../../../../testdata/stores/"+name)))
	return testProject{must(project.Open(dir)), t}
}

func TestAStoreOfVersion1Opens(t *testing.T) {
	p := frozen(t, "version-1")
	want(t, fmt.Sprint(must(p.Library.Verify(t.Context())).Revisions), "7")
	p.wantSound()

	x := must(p.Extract("ads"))
	want(t, fmt.Sprintf("%s.%d [%s] %s %s, %s", x.Name, x.Revision, x.Tags, x.Kind(), x.Date.UTC(), x.Skipped[0]),
		"ads@1.2 [enriched, final] scheduled 2026-01-05 05:00:00 +0000 UTC, 1 title line above the header (line 1)")
	want(t, fmt.Sprint(must(x.Page(t.Context(), 6, 1)), x.Columns[4].Type), "[[007 x 2026-01-07 2.206 2.6472]]number")
	want(t, fmt.Sprint(must(project.Steps(&x.Manifest))[0].Joins[0].Left.Matched), "2")
	wantError(t, errors.New(must(p.Attempt("ads@2")).Error), `no column "Key"`)
	wantError(t, p.Library.Store.Delete(t.Context(), must(p.Own("costs@2"))), "ads@1, history@2")

	// It makes the same bytes again, knows its slots and numbers, and reads each cell in its own file's way.
	must(fetch.Rerun(t.Context(), p.Project, "ads@1", true, fetch.Options{}))
	want(t, fmt.Sprint(must(p.Slot("costs", at("2026-01-04T05:00:00Z"))).Number), "1")
	p.write("enrich.weft", `append(streams = ["history"])
		fieldmap({Cost} = num({Cost}), {Day} = date({Day}))`)
	want(t, must(p.fetch(ads, "Key,Cost,Day\n")), "ads@4 completed")
	want(t, must(p.data("ads")), "Cost,Day\n2.206,2026-01-05\n1.5,2026-05-25\n2206,2026-05-01\n1.5,2026-05-25\n")
}

func TestAStoreOfVersion1IsExportedInOneNotation(t *testing.T) {
	p := frozen(t, "version-1")
	run := engine.NewRun(t.Context(), engine.Limits{})
	defer run.Close()
	var out strings.Builder
	must(0, format.Write(run, &out, "csv", must(p.Extract("history@2")).Table()))
	want(t, out.String(), "Key,Cost,Day\n007,2.206,2026-01-05\n008,1.5,2026-05-25\n007,2206,2026-05-01\n008,1.5,2026-05-25\n")
}

// A join skips blocks by their stored key ranges, so it would lose rows if today's keys were encoded otherwise.
func TestStoredKeyRangesMeanWhatTheyMeant(t *testing.T) {
	rows := must(frozen(t, "version-1").Extract("ads")).Table()
	run := engine.NewRun(t.Context(), engine.Limits{})
	defer run.Close()
	compared := 0
	for column := range rows.Header {
		for block, stored := range must(rows.Blocks.Ranges(column)) {
			must(0, rows.Blocks.Only([]int{block}).Each(run, func(b *engine.Batch) error {
				if today := b.KeyRanges()[column]; stored.Max != nil && !reflect.DeepEqual(today, stored) {
					t.Errorf("column %d, block %d: stored %q, today %q", column, block, stored, today)
				} else if stored.Max != nil {
					compared++
				}
				return nil
			}))
		}
	}
	if compared < 3 {
		t.Errorf("only %d ranges were compared", compared)
	}
}

func TestAStoreOfVersion1CanBeGivenAHistory(t *testing.T) {
	p := frozen(t, "version-1")
	settings := string(must(os.ReadFile(p.Path("weft.toml"))))
	p = p.reopened(strings.Replace(settings, "[streams.costs]", "[streams.costs]\nhistory = \"append\"", 1))
	before := must(p.history("costs"))
	if h := must(p.History("costs")); int64(strings.Count(before, "\n")) <= 1+h.Newest.Rows {
		t.Errorf("the history has no more than the latest extract:\n%s", before)
	}
	header, _, _ := strings.Cut(before, "\n")
	must(p.fetch(fetch.Request{Stream: "costs", Options: fetch.Options{AllowDroppedColumns: true}}, header+"\n"))
	want(t, must(p.history("costs")), before)
	must(fetch.Rerun(t.Context(), p.Project, "ads@1", true, fetch.Options{}))
	p.wantSound()
}

func TestAStoreOfVersion2Opens(t *testing.T) {
	p := frozen(t, "version-2")
	p.wantSound()
	want(t, must(p.history("ads")), "Date,Account,Cost\n2026-01-01,b,5\n01.01.2026,a,1.5\n02.01.2026,a,2206\n2026-01-04,a,7\n")
	want(t, must(p.history("orders")), "Order,Status\n1,open\n2,paid\n3,open\n")
	for _, address := range []string{"ads@3", "orders@1", "orders@2", "daily@3", "events@3"} {
		must(fetch.Rerun(t.Context(), p.Project, address, true, fetch.Options{}))
	}
	_, err := fetch.Rerun(t.Context(), p.Project, "ads@1", false, fetch.Options{})
	wantError(t, err, "keep_days has freed the received file of ads@1")
	_, err = p.Library.Store.Tag(t.Context(), must(p.Own("ads@2")), []string{"bad"}, nil)
	wantError(t, err, "keep_days has freed the rows of ads@1")
	p.wantSound()
}
