package web

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/trace"
	"github.com/weft/weft/internal/engine"
)

// newTracedSample has a column that goes through a definition, a subtable, a join and two further streams.
func newTracedSample(t *testing.T) *sample {
	t.Helper()
	s := newSample(t, map[string]string{
		"weft.toml": `[streams.rates]
			scripts = ["rates.weft"]
			[streams.ads]
			scripts = ["ads.weft"]
			[streams.totals]
			from = "ads"
			scripts = ["totals.weft"]
			[streams.wide]
			from = "ads"
			scripts = ["wide.weft"]`,
		"rates.weft": "addfield({Rate} = {Percent} / 100)",
		"lib.weft":   "def times(a, b) = a * b\ndef in_euros(x)\n  addfield({EUR} = times(x, {Rate}))\nend",
		"ads.weft": `import "lib.weft"
addfield({Other} = {Clicks} + 1)
load("rates", into = "r")
join(how = "left", subtables = ["r"], keys = ["Currency"])
in_euros({Cost})`,
		"totals.weft": `aggregate(by = ["Currency"], {Total} = sum({EUR}))`,
		"wide.weft": `pivot(keys = ["Currency"], column = "Clicks", value = sum({Cost}))
join(how = "left", streams = ["rates"], keys = ["Currency"])`,
	})
	s.fetch("rates", 1, "Currency,Percent\nUSD,90\nCHF,105\n")
	s.fetch("ads", 2, "Currency,Cost,Clicks\nUSD,10,1\nGBP,5,1\nJPY,7,2\nJPY,8,2\n,1,1\n")
	return s
}

func TestAColumnIsTracedThroughItsRecordedScriptsAndInputs(t *testing.T) {
	s := newTracedSample(t)
	must(t, os.WriteFile(filepath.Join(s.Dir, "rates.weft"), []byte("addfield({Rate} = {Percent} / 1000)"), 0o644))
	s.fetch("rates", 3, "Currency,Percent\nUSD,900\n")
	must(t, os.Remove(filepath.Join(s.Dir, "lib.weft")))

	const path = "/columns/totals@1.1?name=total"
	s.shows(path, "Total in totals@1.1", "totals.weft:1", "makes Total from EUR", "From EUR in ads@1.1",
		"lib.weft:3", "with ads.weft:5 in_euros({Cost})", "with lib.weft:1 def times(a, b) = a * b", "makes EUR from",
		"ads.weft:4", "makes Rate from r.Rate", "ads.weft:3", "From Rate in rates@1.1", "From Cost in report.csv, the received file",
		"{Percent} / 100)", "From Percent in report.csv")
	s.hides(path, "Clicks")
	s.hides(path, "perhaps")
	s.shows("/columns/wide@1.1?name=Rate", "wide.weft:2", "only a run can tell", "wide.weft:1", "may use", "From Rate in rates@1.1 (perhaps)")
	for _, path := range []string{"/columns/ads@1?name=Nothing", "/unmatched/ads@1?step=1&join=1", "/unmatched/ads@1?step=-1"} {
		if code := s.request(http.MethodGet, path).Code; code != http.StatusNotFound {
			t.Errorf("%s: status %d", path, code)
		}
	}
}

func TestAJoinListsTheUnmatchedKeysOfWhatItRead(t *testing.T) {
	s := newTracedSample(t)
	s.fetch("rates", 2, "Currency,Percent\nJPY,1\n")
	const path = "/unmatched/ads@1.1?step=3&join=1"
	if !strings.Contains(s.markup("/extracts/ads@1.1"), strings.ReplaceAll(path, "&", "&amp;")) {
		t.Errorf("the run has no link to %s", path)
	}
	s.shows(path, "rates@1", "1 2026-01-01 06:00", "4 of 5 rows unmatched, under 2 keys; 1 with an empty key", "JPY 2 GBP 1",
		"1 of 2 rows unmatched", "CHF 1")
	s.shows("/unmatched/wide@1.1?step=2&join=1", "rates@1", "ads@1", "GBP 1 JPY 1")

	rates, err := s.Extract("rates@1")
	must(t, err)
	must(t, os.RemoveAll(rates.Folder()))
	s.shows(path, "rates@1", "The keys cannot be counted: what the run read is gone")
	s.shows("/columns/totals@1.1?name=Total", "makes Total from EUR", "cannot be followed")
}

func TestUnmatchedKeysAreCutAtAThousandAndKeepToTheirLimits(t *testing.T) {
	s := newSample(t, map[string]string{
		"weft.toml": "[streams.right]\n[streams.left]\nscripts = ['left.weft']",
		"left.weft": `join(how = "inner", streams = ["right"], keys = ["ID"])`,
	})
	var left strings.Builder
	for i := range 1600 {
		fmt.Fprintf(&left, "k%04d\n", 1499-i%1500)
	}
	s.fetch("right", 1, "ID\nk0000\n")
	s.fetch("left", 1, "ID\n"+left.String())
	const path = "/unmatched/left@1?step=1&join=1"
	s.shows(path, "1,599 of 1,600 rows unmatched, under 1,499 keys. These are the 1,000 most frequent", "k1400 2", "k1499 2 k0001 1", "k0900 1 Right")

	x, err := s.Extract("left")
	must(t, err)
	for want, limits := range map[string]trace.Limits{
		"limit of 1ns":    {Time: 1, KeyBytes: 1 << 20},
		"limit of 10 KiB": {Time: countingLimits.Time, KeyBytes: 10 << 10, Limits: engine.Limits{Memory: 1}},
	} {
		if _, _, err := trace.Unmatched(t.Context(), s.Library, x, 0, 0, limits); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFailedRunListsTheKeysOfAJoinThatFinished(t *testing.T) {
	s := newSample(t, map[string]string{
		"weft.toml": "[streams.right]\n[streams.left]\nscripts = ['left.weft']",
		"left.weft": `join(how = "left", streams = ["right"], keys = ["ID"])` + "\nsort([\"ID\"])\nexpect({N} != None)",
	})
	s.fetch("right", 1, "ID,N\na,1\n")
	s.fetchFailing("left", 1, "ID\na\nb\nb\n")
	s.shows("/unmatched/left@1?step=1&join=1", "2 of 3 rows unmatched", "b 2")
}

func TestAHistoryInAMountedProjectIsTracedAndCountedWhole(t *testing.T) {
	there := newSample(t, map[string]string{
		"weft.toml":  "[streams.names]\n[streams.ads]\nhistory = {by = 'Day'}\n[streams.named]\nfrom = 'ads'\nscripts = ['named.weft']",
		"named.weft": `join(how = "left", streams = ["names"], keys = ["ID"])`,
	})
	there.fetch("names", 1, "ID,Name\na,A\n")
	there.fetch("ads", 2, "Day,ID\n2026-01-01,a\n2026-01-01,b\n")
	there.fetch("ads", 3, "Day,ID\n2026-01-02,b\n")
	s := newSample(t, map[string]string{"weft.toml": fmt.Sprintf("[mounts]\nm = %q", there.Dir)})
	s.shows("/unmatched/m/named@2?step=1&join=1", "m/names@1", "m/ads@2", "of all 2 days", "2 of 3 rows unmatched", "b 2")
	s.shows("/columns/m/named@2?name=ID", "From ID in m/ads@2.1 and 1 older extract", "From ID in report.csv")
}

func TestTracingInBrowser(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("this needs chromium on PATH, and no -short")
	}
	texts := map[string]string{
		"/columns/left@1": hostile + " column",
		"/columns/left@1?name=" + url.QueryEscape(hostile+" column"): "From " + hostile + " column",
		"/unmatched/left@1?step=1&join=1":                            hostile + " cell",
	}
	mux := http.NewServeMux()
	mux.Handle("/", withPolicy("", newHostileSample(t).page))
	seen := browse(t, chromium, mux, slices.Collect(maps.Keys(texts)))
	for path, text := range texts {
		if got := seen[path]; got.Ran || got.Scripts > 0 || !got.Styled || got.Overflows || !strings.Contains(got.Text, text) {
			t.Errorf("%s should show %q as styled text that fits, and is %+v", path, text, got)
		}
	}
}
