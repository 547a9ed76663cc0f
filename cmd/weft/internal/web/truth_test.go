package web

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/cmd/weft/internal/status"
)

func (s *sample) write(name, text string) {
	s.t.Helper()
	must(s.t, os.WriteFile(s.Path(name), []byte(text), 0o644))
}

func (s *sample) replace(stream string, n int, csv string) {
	s.t.Helper()
	_, err := fetch.Run(s.t.Context(), s.Project, fetch.Request{
		Stream: stream, File: "new.csv", Input: strings.NewReader(csv), At: day(n), Scheduled: true, Replace: true,
	})
	must(s.t, err)
}

func (s *sample) links(path string, targets ...string) {
	s.t.Helper()
	for _, target := range targets {
		if !strings.Contains(s.markup(path), `href="`+target+`"`) {
			s.t.Errorf("%s does not lead to %s", path, target)
		}
	}
}

// agreesWithStatus checks that each item of `weft status` is in the overview and on its stream's page.
func (s *sample) agreesWithStatus() {
	s.t.Helper()
	items, err := status.Check(s.Project, status.Options{})
	if must(s.t, err); len(items) == 0 {
		s.t.Fatal("the status lists nothing")
	}
	for _, item := range items {
		why := strings.Join(strings.Fields(item.Why), " ")
		s.shows("/", item.Stream, string(item.Kind), why)
		s.shows("/streams/"+item.Stream, string(item.Kind), why, item.Remedy)
	}
}

func TestLineageIsOfOneRevision(t *testing.T) {
	s := newShop(t)
	s.replace("prices", 1, "ID,Price\na,99\n")
	s.shows("/lineage/prices@1", "No extract was built from this revision")
	s.links("/lineage/prices@1.1", "/lineage/sales@1.1", "/lineage/sales@3.1")
	s.shows("/extracts/sales@3", "stale sales@3 prices@1 was revised")
	s.agreesWithStatus()

	s.replace("sales", 3, "ID,Units\na,5\n")
	s.links("/lineage/prices@1.2", "/lineage/sales@3.2")
	s.hides("/lineage/prices@1.2", "sales@1")
	s.shows("/lineage/prices@1.1", "Went into", "sales@3 1 2026-01-03 07:00 replaced")
	s.links("/lineage/sales@3.1", "/extracts/prices@1.1", "/lineage/totals@2.1")
	s.links("/lineage/sales@3.2", "/extracts/prices@1.2", "/lineage/totals@2.2")
}

func TestHistories(t *testing.T) {
	s := newSample(t, map[string]string{
		"weft.toml":  "[streams.ads]\nhistory = { by = 'Date' }\n[streams.daily]\nfrom = 'ads'\nscripts = ['daily.weft']",
		"daily.weft": `aggregate(by = ["Date"], {Cost} = sum({Cost}))`,
	})
	for n := 1; n <= 3; n++ {
		s.fetch("ads", n, fmt.Sprintf("Date,Cost\n2026-01-0%d,1\n", n))
	}
	s.shows("/", "ads", "1 in that pull", "daily", "3")
	s.shows("/streams/ads", "History by Date")
	s.shows("/extracts/daily@3", "Worked out 1 of 3 days")
	s.shows("/lineage/daily@3", "ads@3", "the newest of 3 extracts", "ads@2", "ads@1")

	s.replace("ads", 1, "Date,Cost\n2026-01-01,7\n")
	s.links("/lineage/daily@3.1", "/extracts/ads@1.1")
	s.links("/lineage/daily@3.2", "/extracts/ads@1.2")
	s.shows("/lineage/ads@1.1", "3 revisions", "daily@3 1", "daily@2 1", "daily@1 1")
	s.shows("/lineage/ads@1.2", "2 revisions", "daily@3 2", "daily@1 2")
	s.hides("/lineage/ads@3", "daily@2")
	s.agreesWithStatus()
}

func TestAFailedComputedStreamIsTroubleForThoseAfterIt(t *testing.T) {
	s := newSample(t, map[string]string{
		"weft.toml": `[streams]
			raw = {}
			first = { from = "raw" }
			middle = { from = "first", scripts = ["middle.weft"] }
			last = { from = "middle" }`,
		"middle.weft": "select({N} > 0)",
	})
	s.fetch("raw", 1, "N\n1\n")
	s.hides("/", "to look at")
	_ = s.try("raw", 2, "N\nmany\n")
	s.shows("/", "2 to look at", "last fed by middle waiting", "it waits for middle@2, which has failed",
		"middle fed by first failed", `"many" is not a number`)
	s.shows("/graph", "first: completed", "middle: failed", "last: waiting")
	s.agreesWithStatus()
}

func TestAFailedExportIsTroubleAndShowsNoSecret(t *testing.T) {
	t.Setenv("WAREHOUSE_PASSWORD", "hunter2")
	nobodyThere := t.TempDir()
	s := newSample(t, map[string]string{"taken": "", "weft.toml": fmt.Sprintf(`[streams.ads]
		export = [
			{ to = "ads.csv" },
			{ to = "taken/ads.csv" },
			{ to = "postgres://weft:hunter2@/one?host=%s", table = "ads" },
			{ to = "postgres:///two?host=%[1]s&password=${WAREHOUSE_PASSWORD}", table = "ads" },
		]`, nobodyThere)})
	_ = s.try("ads", 1, "A\n1\n")
	s.shows("/", "1 to look at", "ads fed by hand not exported")
	s.shows("/streams/ads", "not a directory", "Exports ads.csv exported taken/ads.csv not exported table ads of", "not exported")
	s.agreesWithStatus()
	for path, markup := range s.crawl() {
		if strings.Contains(markup, "hunter2") {
			t.Errorf("%s shows a destination's secret", path)
		}
	}
}

func TestABrokenScriptIsTroubleBeforeItRuns(t *testing.T) {
	s := newShop(t)
	s.write("sales.weft", "selct({Units} > 1)")
	s.shows("/streams/sales", "broken sales.weft:1:1", "readers get the old extracts")
	s.agreesWithStatus()
}

var traceback = "python3: exit status 1, and said:\n" + strings.Repeat("  File \"pull.py\", line 3\n", 40) + "KeyError: 'token'"

func TestOnlyTheMiddleOfALongErrorIsFolded(t *testing.T) {
	s := newShop(t)
	s.slots = []agenda.Slot{{Stream: "prices", At: day(9), State: agenda.Failed, Error: traceback}}
	for _, path := range []string{"/", "/schedule", "/streams/prices"} {
		s.shows(path, "and said: 38 more lines")
		if _, after, _ := strings.Cut(s.markup(path), "</details>"); !strings.Contains(words(after), "KeyError: 'token'") {
			t.Errorf("%s folds the last line away", path)
		}
	}
}

func TestLineageOutlastsARemovedStreamAndADamagedJournal(t *testing.T) {
	s := newShop(t)
	s.fetch("unused", 1, "A\n1\n")
	s.write(filepath.Join("data", "unused", "journal"), "not a journal\n")
	s.shows("/lineage/sales@3", "prices@1", "cannot be read", "unused", "totals@2")

	s.write("weft.toml", "[streams.sales]")
	p, err := project.Open(s.Dir)
	must(t, err)
	s.page = Handler(p, Options{})
	s.shows("/lineage/sales@3", "prices@1 no longer in the project", "totals@2 no longer in the project")
	s.crawl()
}

func TestAnAntiJoinIsNotTheWeakest(t *testing.T) {
	s := newSample(t, map[string]string{
		"weft.toml": "[streams]\nbanned = {}\nprices = {}\nsales = { scripts = ['sales.weft'] }",
		"sales.weft": `join(how = "anti", streams = ["banned"], keys = ["ID"])
			join(how = "left", streams = ["prices"], keys = ["ID"])`,
	})
	s.fetch("banned", 1, "ID\na\n")
	s.fetch("prices", 1, "ID,Price\nb,1\nc,1\nd,1\n")
	s.fetch("sales", 1, "ID\na\nb\nc\nd\ne\n")
	s.shows("/", "sales", "4 75%")
	s.shows("/streams/sales", "20% matched in banned (anti join)")
}

func TestTagsAreListed(t *testing.T) {
	s := newSample(t, map[string]string{"weft.toml": "[streams.ads]"})
	s.fetch("ads", 1, "A\n1\n", "old", "final")
	s.fetch("ads", 2, "A\n1\n", "final")
	s.shows("/streams/ads?tag=old", "Tags final 2 old 1")
}
