package web

import (
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/fetch"
)

func TestOverview(t *testing.T) {
	s := newShop(t)
	s.shows("/", "4 streams 1 to look at", "2026-01-03 07:00", "4 75%", "failed sales@2", "completed 2026-01-01 07:00 1 week ago 4",
		"totals fed by sales", "unused", "empty")
	s.fetch("sales", 2, "ID,Units\na,1\n")
	s.hides("/", "to look at")
	s.shows("/?q=SAL", "4 streams", "Tags sales")
	s.hides("/?q=SAL", "unused")

	s.fetchFailing("sales", 4, "ID,Units\na,many\n")
	s.shows("/", "1 to look at", "Tags sales", "failed 2026-01-03 07:00", "prices")
	s.shows("/streams/sales", "failed sales@5", `"many" is not a number`)
}

func TestStream(t *testing.T) {
	s := newShop(t)
	s.shows("/streams/sales", "3, 1 failed",
		"Rows over time", "today", "sales@3, 2026-01-03 07:00: 4 rows", "sales@2, 2026-01-02 07:00: failed", "07:00: 2 rows",
		"Left rows matched", "75% matched in prices", "100% matched in prices", "Tags first 1",
		"sales@3 2026-01-03 07:00 scheduled completed 4 75%", "sales@2 2026-01-02 07:00 scheduled failed", "2 100% first")
	s.shows("/streams/sales?tag=first", "1 extract", "sales@1")
	s.hides("/streams/sales?tag=first", "sales@3")
	s.shows("/streams/sales?status=failed", "1 extract", "sales@2")
	s.shows("/streams/unused", "no extract yet")
}

func TestRun(t *testing.T) {
	s := newShop(t)
	s.shows("/extracts/sales@3", "report.csv", "join sales.weft:1 4 → 4 rows", "Read prices@1", "left join with prices on ID",
		"Left 75% matched", `Unmatched keys include "d"`, "Right 75% matched", `Unmatched keys include "z"`,
		"failed in 1 of 4 rows: too many", "passed", `streams = ["prices"]`)
	s.shows("/extracts/sales@2", "failed", `"some" is not a number`, "expect sales.weft:2 not finished")
	s.hides("/extracts/sales@2", "passed")
	s.shows("/data/sales@2", "no data")
}

func TestLineage(t *testing.T) {
	s := newShop(t)
	s.shows("/lineage/sales@3", "Built from", "report.csv", "prices@1", "Went into", "totals@2")
	s.shows("/lineage/totals@2", "Built from", "sales@3", "No extract was built from it")
}

func TestRevisions(t *testing.T) {
	s := newShop(t)
	_, err := fetch.Run(t.Context(), s.Project, fetch.Request{
		Stream: "prices", File: "new.csv", Input: strings.NewReader("ID,Price\na,99\n"), At: day(1), Scheduled: true, Replace: true,
	})
	must(t, err)
	s.shows("/data/prices@1", "Revision 1 2", "a 99")
	s.shows("/data/prices@1.1", "Revision 1 2", "a 1")
	if !strings.Contains(s.markup("/lineage/sales@1"), `href="/extracts/prices@1.1"`) {
		t.Error("the lineage does not lead to the revision that was read")
	}
}

func TestSchedule(t *testing.T) {
	s := newShop(t)
	s.slots = []agenda.Slot{{Stream: "prices", At: day(11), State: agenda.Due}}
	s.shows("/schedule", "No slot is due", "prices 0 7 * * * completed 2026-01-11 07:00")

	s.slots = append(s.slots,
		agenda.Slot{Stream: "sales", At: day(9), State: agenda.Waiting, WaitsFor: []string{"prices"}},
		agenda.Slot{Stream: "prices", At: day(9), State: agenda.Retrying, Attempts: 2, NextTry: day(12), Error: "no answer"},
		agenda.Slot{Stream: "prices", At: day(8), State: agenda.Failed, Attempts: 5, Error: "gave up"})
	s.shows("/schedule", "3 slots", "failed 5 gave up", "retrying 2 2026-01-12 07:00 no answer", "waiting waits for prices")
	s.shows("/streams/sales", "waiting", "waits for prices")
	s.shows("/graph", "prices: failed", "sales: failed", "totals: completed", "On their own unused")

	s.page = Handler(s.Project, Options{})
	s.shows("/schedule", "No slot is due")
	s.page = Handler(s.Project, Options{Schedule: func(context.Context) ([]agenda.Slot, error) { return nil, errors.New("no queue") }})
	s.shows("/", "no queue", "sales")
	s.shows("/graph", "no queue", "sales")
	s.shows("/schedule", "no queue", "The queue does not answer", "prices")
}

func TestDataComesInPages(t *testing.T) {
	s := newSample(t, map[string]string{"weft.toml": "[streams.wide]"})
	var csv strings.Builder
	for row := range 251 {
		for column := range 300 {
			fmt.Fprintf(&csv, "r%dc%d%c", row, column, ",\n"[column/299])
		}
	}
	s.fetch("wide", 1, csv.String())
	s.shows("/data/wide", "1–50 of 300 columns", "1–100 of 250 rows", "r0c49 1 r1c0", "r100c49")
	s.hides("/data/wide", "r1c50")
	s.hides("/data/wide", "r101")
	s.shows("/data/wide?page=2&columns=3", "101–150 of 300 columns", "101 r101c100", "r200c149")
	s.shows("/data/wide?page=99999999999999999999&columns=-1", "1–50 of", "201–250 of 250 rows", "r250c49")
	s.shows("/data/wide?q=C299", "1 column", "1 r1c299 2 r2c299")
	if !strings.Contains(s.markup("/data/wide?columns=3"), `href="?columns=3&amp;page=2"`) {
		t.Error("the next rows are not those of the same columns")
	}
}

func TestCellsAreCutAndSpelledOut(t *testing.T) {
	s := newSample(t, map[string]string{"weft.toml": "[streams.odd]"})
	s.fetch("odd", 1, "A,B\n\"one\ntwo\u202e\","+strings.Repeat("é", 100_000)+"\n")
	s.shows("/data/odd", `one ↵ two \u202e `+strings.Repeat("é", maxCellRunes)+"…")
}

func TestLongHistoryComesInPages(t *testing.T) {
	s := newSample(t, map[string]string{"weft.toml": "[streams.daily]"})
	for n := range pageSize + 1 {
		s.fetch("daily", n+1, "A\n1\n")
	}
	s.shows("/streams/daily", "1–100 of 101 extracts", "daily@101 ", "daily@2 ")
	s.shows("/streams/daily?page=2", "101–101 of 101 extracts", "daily@1 ")
	if bars := strings.Count(s.markup("/"), `<path class="completed"`); bars != trendLength {
		t.Errorf("the trend has %d bars", bars)
	}
}

func TestMountedExtractsLeadToTheirOwnInputs(t *testing.T) {
	s := newSample(t, map[string]string{"weft.toml": fmt.Sprintf(`mounts = { shop = %q }
		[streams.prices]
		[streams.copy]
		from = "shop/sales"`, newShop(t).Dir)})
	s.shows("/graph", "shop/sales: completed", "copy: due")
	s.shows("/extracts/shop/sales@3", "Read shop/prices@1")
	s.shows("/lineage/shop/sales@3", "shop/prices@1", "does not know its readers")
	s.crawl()
}

func TestDamageStaysInItsPlace(t *testing.T) {
	s := newShop(t)
	x, err := s.Extract("sales@3")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(x.Folder(), "manifest.json"), []byte("{}"), 0o644))
	s.shows("/", "unreadable sales@3 is damaged", "prices")
	s.shows("/streams/sales", "sales@3 2026-01-03 07:00 scheduled unreadable", "100%")
	if answer := s.request(http.MethodGet, "/data/sales@3"); answer.Code != http.StatusInternalServerError {
		t.Errorf("damaged data got status %d", answer.Code)
	}
}

func TestCycles(t *testing.T) {
	s := newSample(t, map[string]string{
		"weft.toml": "streams = { a = { scripts = ['a.weft'] }, b = { scripts = ['b.weft'] } }",
		"a.weft":    `append(["a", "b", "mistyped"])`,
		"b.weft":    `append(["a"])`,
	})
	s.shows("/graph", "mistyped: unreadable", "b: empty", "a: empty")
	s = newSample(t, map[string]string{"weft.toml": "streams = { a = { from = 'b' }, b = { from = 'a' } }"})
	s.shows("/", "form a cycle", "a fed by b unknown", "b fed by a")
}

var linkPattern = regexp.MustCompile(`(?:href|src)="([^"]*)"`)

// crawl follows every link, each of which must work and stay on this server, and returns the markup by path.
func (s *sample) crawl() map[string]string {
	s.t.Helper()
	pages := map[string]string{}
	var visit func(at *url.URL)
	visit = func(at *url.URL) {
		path := at.RequestURI()
		if at.Host != "" {
			s.t.Errorf("%s needs the network", at)
		} else if pages[path] == "" {
			pages[path] = s.markup(path)
			for _, match := range linkPattern.FindAllStringSubmatch(pages[path], -1) {
				next, err := at.Parse(html.UnescapeString(match[1]))
				must(s.t, err)
				visit(next)
			}
		}
	}
	visit(&url.URL{Path: "/"})
	return pages
}

func TestEveryLinkWorksAndNoPageHasASecret(t *testing.T) {
	pages := newShop(t).crawl()
	if pages["/data/totals@1.1"] == "" || pages["/static/style.css"] == "" {
		t.Errorf("the links led to only %d pages", len(pages))
	}
	for path, markup := range pages {
		if strings.Contains(markup, "hunter2") {
			t.Errorf("%s shows a source's secret", path)
		}
	}
}

func TestRefusals(t *testing.T) {
	s := newShop(t)
	for request, want := range map[string]int{
		"GET /":                             http.StatusOK,
		"POST /":                            http.StatusMethodNotAllowed,
		"DELETE /extracts/sales@1":          http.StatusMethodNotAllowed,
		"PUT /static/style.css":             http.StatusMethodNotAllowed,
		"GET /weft.toml":                    http.StatusNotFound,
		"GET /static/":                      http.StatusNotFound,
		"GET /templates/run.html":           http.StatusNotFound,
		"GET /streams/":                     http.StatusNotFound,
		"GET /streams/sale":                 http.StatusNotFound,
		"GET /streams/..%2F..%2Fweft.toml":  http.StatusNotFound,
		"GET /extracts/sales@9":             http.StatusNotFound,
		"GET /extracts/sales@1.9":           http.StatusNotFound,
		"GET /extracts/sales@x":             http.StatusNotFound,
		"GET /extracts/unused":              http.StatusNotFound,
		"GET /data/sales@99999999999999999": http.StatusNotFound,
	} {
		method, path, _ := strings.Cut(request, " ")
		answer := s.request(method, path)
		if answer.Code != want || answer.Header().Get("Content-Security-Policy") != securityPolicy {
			t.Errorf("%s: status %d, want %d; headers %v", request, answer.Code, want, answer.Header())
		}
	}
}

func TestRateNeverRoundsToAllOrNothing(t *testing.T) {
	for r, want := range map[rate]string{0: "0%", 0.001: "<0.1%", 50: "50%", 66.666: "66.7%", 99.9999: "99.9%", 100: "100%"} {
		if got := r.String(); got != want {
			t.Errorf("%f is shown as %s, want %s", float64(r), got, want)
		}
	}
}

func TestCountAxis(t *testing.T) {
	for most, want := range map[int64]string{0: "1", 5: "5", 6: "6", 11: "15", 1501: "2,000", 2_400_000: "2.5M"} {
		if levels := countChart("", most).Levels; levels[len(levels)-1].Label != want {
			t.Errorf("the axis for %d has the levels %v, and should end at %s", most, levels, want)
		}
	}
}
