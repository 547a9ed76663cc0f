package fetch_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/internal/engine"
)

func TestAReplyThatIsNoReportIsNeitherCommittedNorExported(t *testing.T) {
	const report = "Date,Cost\n2026-01-05,1\n"
	for _, reply := range []string{
		"Error: quota exceeded\n",
		`{"error": {"code": 17, "message": "quota exceeded"}}` + "\n",
		"<!DOCTYPE html>\n<html><body>Sign in</body></html>\n",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) }))
		t.Cleanup(server.Close)
		p := newProject(t, fmt.Sprintf(`streams.ads = { url = %q, export = "ads.csv" }`, server.URL))
		must(p.fetch(ads, report))
		if made, err := p.fetch(ads, ""); made != "ads@2 failed" || err == nil {
			t.Errorf("%q gave %s and the error %v", reply, made, err)
		}
		want(t, string(must(os.ReadFile(p.Path("ads.csv")))), report)
	}
}

func TestAFileMustShareAColumnWithTheLast(t *testing.T) {
	p := newProject(t, `streams.ads.scripts = ["s.weft"]`, "s.weft", `fieldmap({Mark} = "x")`)
	must(p.fetch(ads, "Date,Cost\n2026-01-05,1\n"))
	want(t, must(p.fetch(ads, "DATE,Spend\n2026-01-06,1\n")), "ads@2 completed")
	_, err := p.fetch(ads, "Mark\nx\n")
	wantError(t, err, `it has "Mark", and the last had "DATE" and "Spend"`, "--allow-dropped-columns")
	_, err = fetch.Rerun(t.Context(), p.Project, "ads@3", false, fetch.Options{})
	wantError(t, err, "shares no column")
	must(fetch.Rerun(t.Context(), p.Project, "ads@3", false, fetch.Options{AllowDroppedColumns: true}))
	must(fetch.Rerun(t.Context(), p.Project, "ads@1", false, fetch.Options{}))

	// A manifest of the first release does not list its file's columns.
	_, err = frozen(t, "version-1").fetch(ads, "Error: quota exceeded\n")
	wantError(t, err, "shares no column")
}

func TestASourceFileWithTheSameSizeAndTimeIsNew(t *testing.T) {
	p := newProject(t, `streams.ads.source = "*.csv"`, "a.csv", "N\n1\n")
	must(p.fetch(ads, ""))
	before := must(os.Stat(p.Path("a.csv"))).ModTime()
	p.write("a.csv", "N\n2\n")
	must(0, os.Chtimes(p.Path("a.csv"), before, before))
	want(t, must(p.fetch(ads, "")), "ads@2 completed")
	want(t, must(p.fetch(ads, "")), "")
}

func TestAJoinSkipsBlocksAcrossExtractsAndLosesNoRow(t *testing.T) {
	const perExtract = 4000
	script := func(strategy string) string {
		return fmt.Sprintf(`join(how = "inner", streams = ["costs"], keys = ["Key"], join_all = true, missing_columns = "empty", strategy = %q)`, strategy)
	}
	p := newProject(t, `streams = { costs = {}, ads.scripts = ["s.weft"] }`)
	p.skipSyncs()
	p.Limits = engine.Limits{BatchBytes: 4 << 10}
	// The extracts overlap, differ in their columns, and one is not sorted, so that it has no key ranges.
	for x, header := range []string{"Key,Cost", "Key,Cost,Note", "Key,Cost", "Key,Cost"} {
		text := []string{header}
		for i := range perExtract {
			key := x*perExtract/2 + i
			if x == 2 {
				key = x*perExtract/2 + i*7919%perExtract
			}
			text = append(text, fmt.Sprintf("k%06d,%d", key, x)+strings.Repeat(",n", strings.Count(header, ",")-1))
		}
		must(p.fetch(fetch.Request{Stream: "costs"}, strings.Join(text, "\n")+"\n"))
	}
	const left = "Key\nk000000\nk002000\nk003999\nk005999\nk006000\nk009999\nk999999\n"
	results := map[string]string{}
	for _, strategy := range []string{"prefetch", "partition"} {
		p.write("s.weft", script(strategy))
		must(p.fetch(ads, left))
		results[strategy] = must(p.data("ads"))
	}
	want(t, results["partition"], results["prefetch"])
	if rows := must(p.Extract("ads")).Rows; rows != 10 {
		t.Errorf("got %d rows, want 10:\n%s", rows, results["partition"])
	}
	report := strings.Join(must(project.Steps(&must(p.Extract("ads")).Manifest))[0].Lines(), "\n")
	var read, all int
	_, counts, _ := strings.Cut(report, "; read ")
	if _, err := fmt.Sscanf(counts, "%d of %d blocks", &read, &all); err != nil || read > all/2 {
		t.Errorf("too few blocks were skipped:\n%s", report)
	}
}
