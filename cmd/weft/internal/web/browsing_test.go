package web

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/history"
)

const germanPull = "Date;Ad ID;Campaign;Cost\n2026-01-02;1;A;2.206\n2026-01-03;1;A;0,10\n2026-01-03;3;=C;0,20\n"

// newRestatedAds has three pulls. The second is German, and restates 2 January. The third repeats that day.
func newRestatedAds(t *testing.T) *sample {
	t.Helper()
	s := newSample(t, map[string]string{"weft.toml": `
		[streams.ads]
		history = { by = "Date" }
		keep_days = 1
		[streams.copy]
		from = "ads"`})
	s.fetch("ads", 3, "Date,Ad ID,Campaign,Cost\n2026-01-01,1,A,2.206\n2026-01-02,1,A,10.5\n2026-01-02,2,B,5\n")
	s.fetch("ads", 4, germanPull)
	s.fetch("ads", 5, germanPull+"2026-01-04;1;A;-7\n")
	return s
}

func filtered(path, where string) string { return path + "?where=" + url.QueryEscape(where) }

func TestHistoryIsSearchedFilteredAndAddedUp(t *testing.T) {
	s := newRestatedAds(t)
	s.shows("/history/ads", "5 rows", "1 2026-01-01 1 A 2.206 ads@1", "2.206 = 2206 ads@3", "Total 2,201.506")
	s.shows(filtered("/history/ads", "{Cost} > 1000"), "1 row", "2026-01-02", "Total 2,206")
	s.shows("/history/ads?day=2026-01-03", "2 rows", "Total 0.30")
	s.shows("/history/ads?find=%3Dc", "1 row", "=C 0,20")
	s.shows("/history/ads?find=nothing", "No row fits")
	s.shows("/history/ads?sort=Cost&desc=1&column=Cost&column=Date", "1 2.206 = 2206 2026-01-02", "2 2.206 2026-01-01", "5 -7")
	s.shows(filtered("/data/ads@1", "{Cost} > 3")+"&page=9", "2 rows", "Total 15.5")
	s.shows("/history/copy", "5 rows", "Total 2,201.506")
	s.shows("/history/ads?sort=Cost&row=1", "Row 1", "Extract ads@3", "report.csv", "Cost -7")
}

func TestBadQueryKeepsItsForm(t *testing.T) {
	s := newRestatedAds(t)
	for path, want := range map[string]string{
		filtered("/history/ads", "{Cots} > 1"):     `did you mean "Cost"`,
		filtered("/days/ads", "{Campaign} > 1"):    "not a number",
		filtered("/workbook/ads", "{Cost} >"):      "filter:1:",
		filtered("/compare/ads@2", "repeat(1, 1)"): "cannot use repeat",
		"/data/ads@1?sort=Nope":                    "no column",
		"/data/ads@1?row=4":                        "no row 4 among 3 rows",
		"/data/ads@1?row=-1":                       "not the number of a row",
		"/days/ads?day=yesterday":                  "not a day",
		"/compare/ads@2?key=Nope":                  "a key must be in both",
		"/compare/ads@2?before=../weft.toml":       "weft.toml",
	} {
		answer := s.request(http.MethodGet, path)
		if text := words(answer.Body.String()); answer.Code != http.StatusBadRequest || !strings.Contains(text, want) {
			t.Errorf("%s: status %d, want 400 and %q in %s", path, answer.Code, want, text)
		}
	}
	for _, path := range []string{"/history/nope", "/days/ads@1", "/workbook/ads@x", "/workbook/ads@9", "/received/copy@1"} {
		if answer := s.request(http.MethodGet, path); answer.Code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, answer.Code)
		}
	}
}

func TestAmbiguousNumbersGetNoTotal(t *testing.T) {
	s := newSample(t, map[string]string{"weft.toml": "[streams.a]"})
	s.fetch("a", 1, "Cost;Price;Rate\n2.206;€5;1%\n1;€6;2%\n")
	s.shows("/data/a", "No total:", "2.206", "Total 11 €")
	s.hides("/data/a", "0.03")
}

func TestReadingStopsInTime(t *testing.T) {
	s := newRestatedAds(t)
	table, err := s.History("ads")
	must(t, err)
	err = (&site{Project: s.Project}).read(httptest.NewRequest(http.MethodGet, "/", nil), time.Millisecond, func(run *engine.Run) error {
		if <-run.Context().Done(); run.Memory > readMemory {
			return errors.New("the run has too much memory")
		}
		_, err := engine.Collect(run, table.Rows(false))
		return err
	})
	if err == nil || !strings.Contains(err.Error(), "was stopped after") {
		t.Errorf("got %v", err)
	}
}

func TestDaysAndTheirPulls(t *testing.T) {
	s := newRestatedAds(t)
	s.shows("/days/ads?chart=Cost", "2026-01-04: -7", "2026-01-02: 2,206", "4 days", "2026-01-03 2 0.30", "2026-01-01 1 2.206")
	s.hides("/days/ads", "Ad ID")
	s.shows("/days/ads?day=2026-01-02", "ads@1", "2 15.5", "ads@2", "1 -1 2,206 +2,190.5 Rows Compare", "ads@3", "no change")
	s.shows(filtered("/days/ads", `{Campaign} == "B"`)+"&day=2026-01-02", "ads@1", "1 5", "ads@2", "0 -1 0 -5")
	s.shows("/days/copy", "2026-01-02 1 2,206")

	// A window covers a day that its pull lacks.
	_, err := fetch.Run(t.Context(), s.Project, fetch.Request{
		Stream: "ads", File: "late.csv", Input: strings.NewReader("Date,Ad ID,Campaign,Cost\n2026-01-03,1,A,1\n"), At: day(6),
		Window: history.Window{From: "2026-01-02", To: "2026-01-03"},
	})
	must(t, err)
	s.shows("/days/ads?day=2026-01-02", "ads@4", "0 -1 0 -2,206")
}

func TestFreedPullsSaySo(t *testing.T) {
	s := newSample(t, map[string]string{"weft.toml": "[streams.ads]\nhistory = { by = 'Date' }\nkeep_days = 1"})
	for n := 2; n <= 4; n++ {
		s.fetch("ads", n, fmt.Sprintf("Date,Cost\n2026-01-01,%d\n", n))
	}
	_, err := backlog.Prune(t.Context(), s.Project, false)
	must(t, err)
	s.shows("/days/ads?day=2026-01-01", "ads@1", "freed", "ads@3", "1 4")
	s.shows("/data/ads@1", "freed")
	if answer := s.request(http.MethodGet, "/received/ads@1"); answer.Code != http.StatusNotFound {
		t.Errorf("a freed file got status %d", answer.Code)
	}
}

func TestHistoryByKeyIsChartedByADateColumn(t *testing.T) {
	s := newSample(t, map[string]string{"weft.toml": "timezone = 'Europe/Vienna'\n[streams.orders]\nhistory = { keys = ['Order'] }"})
	s.fetch("orders", 3, "Order,At,Sum\n1,2026-01-01T23:30:00Z,5\n2,2026-01-01T10:00:00Z,7\n3,,1\n")
	s.fetch("orders", 4, "Order,At,Sum\n2,2026-01-01T10:00:00Z,8\n")
	s.shows("/days/orders", "Day Rows Sum", "2026-01-02 1 5", "2026-01-01 1 8", "no date 1 1")
	s.shows("/history/orders?by=At&day=2026-01-02", "1 row", "23:30")
}

func TestExtractsAndRevisionsAreCompared(t *testing.T) {
	s := newRestatedAds(t)
	s.shows("/compare/ads@1", "Nothing comes before it")
	s.shows("/compare/ads@2?key=Date&key=Campaign&day=2026-01-02", "From ads@1.1 to ads@2.1", "Changed 1 Added 0 Removed 1",
		"Cost +2,190.5 15.5 2,206", "changed 2026-01-02 1 A 10.5 2206", "removed 2026-01-02 2 B 5")
	s.shows("/compare/ads@3?day=2026-01-03", "the same 2 rows")

	long := strings.Repeat("x", 1000)
	s = newSample(t, map[string]string{"weft.toml": "[streams.a]"})
	s.fetch("a", 1, "K,Text\n1,"+long+"old\n")
	_, err := fetch.Run(t.Context(), s.Project, fetch.Request{
		Stream: "a", File: "new.csv", Input: strings.NewReader("K,Text,More\n1," + long + "new,\n"), At: day(1), Scheduled: true, Replace: true,
	})
	must(t, err)
	s.shows("/compare/a@1?key=K", "From a@1.1 to a@1.2", "Columns added More", "xold", "xnew")
}

func TestCellsCanBeReadWhole(t *testing.T) {
	s := newSample(t, map[string]string{"weft.toml": "[streams.a]"})
	start, long := strings.Repeat("x", 60), strings.Repeat("y", 1000)
	s.fetch("a", 1, "\"Two\nlines\",B\n"+start+"1,"+long+"end\n"+start+"2,\"a\nb\"\n"+`,a\nb`+"\n")
	s.shows("/data/a", start+"1", "y…", start+"2", "a ↵ b", `a\nb`)
	s.shows("/data/a?row=1", long+"end")
	s.shows("/data/a?column=Two%0D%0Alines", "Columns: 1 of 2", start+"1 2")
}

func TestLargeTableOpensWithoutTotals(t *testing.T) {
	defer func(old int64) { maxBytesToAddUp = old }(maxBytesToAddUp)
	maxBytesToAddUp = 1
	s := newRestatedAds(t)
	s.shows("/history/ads", "5 rows", "Add up", "5 2026-01-04 1 A -7 ads@3")
	s.hides("/history/ads", "Total")
	s.shows("/history/ads?totals=1", "Total 2,201.506")
}

func TestDownloads(t *testing.T) {
	s := newRestatedAds(t)
	get := func(path, disposition string) *httptest.ResponseRecorder {
		answer := s.request(http.MethodGet, path)
		if h := answer.Header(); h.Get("Content-Disposition") != disposition || h.Get("Content-Type") != "application/octet-stream" ||
			h.Get("X-Content-Type-Options") != "nosniff" || !strings.Contains(h.Get("Content-Security-Policy"), "sandbox") {
			t.Fatalf("%s: status %d with %v", path, answer.Code, h)
		}
		return answer
	}
	if got := get("/received/ads@2", "attachment; filename=report.csv").Body.String(); got != germanPull {
		t.Errorf("the received file is %q", got)
	}
	path := filtered("/workbook/ads", "{Cost} > 0.1") + "&sort=Cost&desc=1&column=Campaign&column=Cost&origin=1"
	book, err := excelize.OpenReader(get(path, "attachment; filename=ads.xlsx").Body)
	must(t, err)
	defer book.Close()
	rows, err := book.GetRows("Sheet1", excelize.Options{RawCellValue: true})
	must(t, err)
	want := [][]string{{"Campaign", "Cost", "Extract"}, {"A", "2206", "ads@3"}, {"A", "2.206", "ads@1"}, {"=C", "0.20", "ads@3"}}
	if formula, _ := book.GetCellFormula("Sheet1", "A4"); !reflect.DeepEqual(rows, want) || formula != "" {
		t.Errorf("the workbook has %q, and the formula %q", rows, formula)
	}
}
