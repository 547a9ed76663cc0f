package fetch_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/extracts"
)

func (p testProject) prune() string {
	return fmt.Sprint(must(backlog.Prune(p.t.Context(), p.Project, false)).Deleted)
}

func TestPruneKeepsAnExtractUntilItIsExported(t *testing.T) {
	t.Parallel()
	p := newProject(t, "[streams.ads]\nkeep_days = 1\nexport = 'out/{extract}.csv'", "out", "a file in the folder's place")
	for day := range 2 {
		_, err := p.fetch(fetch.Request{Stream: "ads", At: marchAt(day, 6)}, "Key\na\n")
		wantError(t, err, "its export failed")
	}
	want(t, p.prune(), "[]")
	must(0, os.Remove(p.Path("out")))
	must(fetch.Refresh(t.Context(), p.Project, fetch.Options{}))
	want(t, string(must(os.ReadFile(p.Path("out/1.csv")))), "Key\na\n")
	want(t, p.prune(), "[ads@1]")
}

func TestPruneKeepsTheInputsOfAResultUntilItIsMade(t *testing.T) {
	t.Parallel()
	const join = `join(how = "left", streams = ["costs"], keys = ["Key"])`
	p := newProject(t, `streams.ads.keep_days = 1
		streams.costs.keep_days = 1
		streams.blended = { from = "ads", scripts = ["blend.weft"] }`, "blend.weft", join+"\nselect({Missing} > 1)")
	for day := range 4 {
		must(p.fetch(fetch.Request{Stream: "costs", At: marchAt(day, 5), Alone: true}, fmt.Sprint("Key,Cost\na,", day, "\n")))
		if day > 0 {
			must(p.fetch(fetch.Request{Stream: "ads", At: marchAt(day, 6), Alone: true}, "Key\na\n"))
		}
	}
	want(t, p.prune(), "[costs@1]") // the results are due
	_, err := fetch.Refresh(t.Context(), p.Project, fetch.Options{})
	wantError(t, err, "Missing")
	want(t, p.prune(), "[]") // they have failed
	p.write("blend.weft", join)
	must(fetch.Refresh(t.Context(), p.Project, fetch.Options{}))
	want(t, must(p.data("blended@1")), "Key,Cost\na,1\n")
}

func TestPruneFreesNoPullOfAHistoryWithWorkLeft(t *testing.T) {
	t.Parallel()
	const history = "[streams.ads]\nkeep_days = 1\nhistory = { by = 'Date' }\n"
	for name, settings := range map[string]string{
		"export": history + "export = 'out/{date}.csv'",
		"result": history + "[streams.copy]\nfrom = 'ads'\nexport = 'out/{date}.csv'",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, settings)
			for day := range 3 {
				must(p.fetch(fetch.Request{Stream: "ads", At: marchAt(day, 6), Alone: true}, fmt.Sprint("Date,Cost\n2026-01-01,", day, "\n")))
			}
			want(t, fmt.Sprint(must(backlog.Prune(t.Context(), p.Project, false)).Freed), "[]")
			must(fetch.Refresh(t.Context(), p.Project, fetch.Options{}))
			want(t, string(must(os.ReadFile(p.Path("out/"+marchAt(0, 6).Format(time.DateOnly)+".csv")))), "Date,Cost\n2026-01-01,0\n")
			want(t, fmt.Sprint(must(backlog.Prune(t.Context(), p.Project, false)).Freed), "[ads@1 ads@2]")
		})
	}
}

func TestPruneFreesNoPullThatCameAfterItAskedWhatIsNeeded(t *testing.T) {
	t.Parallel()
	p := newProject(t, "[streams.ads]\nhistory = { by = 'Date' }")
	keep := extracts.Retention{Cutoffs: map[string]time.Time{"ads": marchAt(9, 0)}, Now: marchAt(9, 0)}
	keep.Needed = func() (map[extracts.Ref]bool, error) {
		for day := range 3 {
			must(p.fetch(fetch.Request{Stream: "ads", At: marchAt(day, 6)}, "Date,Cost\n2026-01-01,1\n"))
		}
		return map[extracts.Ref]bool{}, nil
	}
	want(t, fmt.Sprint(must(p.Library.Store.Free(t.Context(), keep, p.Limits))), "[]")
}
