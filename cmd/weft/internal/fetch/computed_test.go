package fetch_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
)

const blending = `
[streams.ads]
[streams.costs]
[streams.blended]
from = "ads"
scripts = ["blend.weft"]
[streams.all_again] # reads ads both directly and through blended
from = "ads"
scripts = ["again.weft"]
`

func blendingProject(t *testing.T, how string) testProject {
	return newProject(t, blending,
		"blend.weft", fmt.Sprintf(`join(how = %q, streams = ["costs"], keys = ["Key"])`, how),
		"again.weft", `append(streams = ["blended"])`)
}

func TestAComputedStreamFollowsEitherSideOfEveryJoin(t *testing.T) {
	for how, rows := range map[string]string{
		"left": "a,\nb,2\n", "right": "b,2\nc,3\n", "inner": "b,2\n", "outer": "a,\nb,2\nc,3\n", "semi": "b\n", "anti": "a\n",
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			p := blendingProject(t, how)
			want(t, must(p.fetch(fetch.Request{Stream: "ads", At: at("2026-01-01T00:00:00Z")}, "Key\na\nb\n")),
				"ads@1 completed, blended waits for [costs], all_again waits for [blended]")
			must(p.fetch(fetch.Request{Stream: "costs", At: at("2026-01-02T00:00:00Z")}, "Key,Cost\na,1\n"))
			want(t, must(p.fetch(fetch.Request{Stream: "costs", At: at("2026-01-03T00:00:00Z")}, "Key,Cost\nb,2\nc,3\n")),
				"costs@2 completed, blended@1 completed, all_again@1 completed")
			_, got, _ := strings.Cut(must(p.data("blended")), "\n")
			want(t, got, rows)
			want(t, must(p.Extract("all_again")).Date.String(), "2026-01-01 00:00:00 +0000 UTC")
			// The first result now goes back to the earliest costs, since there were none on its day.
			want(t, must(p.fetch(ads, "Key\nz\n")),
				"ads@2 completed, blended@1 completed, blended@2 completed, all_again@1 completed, all_again@2 completed")
			want(t, must(p.Extract("blended@1")).Inputs[1].Extracts[0].Name, "costs@1")
			want(t, describe(must(fetch.Refresh(t.Context(), p.Project, fetch.Options{}))), "")
		})
	}
}

func TestAFailedComputedStreamHoldsUpItsReadersUntilItIsMended(t *testing.T) {
	p := blendingProject(t, "left")
	on := func(stream, day string) fetch.Request {
		return fetch.Request{Stream: stream, At: at("2026-01-" + day + ":00:00Z")}
	}
	refresh := func() string { return describe(must(fetch.Refresh(t.Context(), p.Project, fetch.Options{}))) }
	must(p.fetch(on("costs", "01T05"), "Key,Cost\na,1\n"))
	must(p.fetch(on("ads", "01T06"), "Key\na\n"))
	p.write("blend.weft", "join(")
	made, err := p.fetch(on("costs", "01T07"), "Key,Cost\na,2\n")
	want(t, made, "costs@2 completed")
	if _, ok := errors.AsType[*fetch.RefreshError](err); !ok || errs.IsUsage(err) {
		t.Errorf("got %v", err)
	}
	want(t, must(p.data("blended")), "Key,Cost\na,1\n") // a failure hides no good revision
	want(t, refresh(), "")
	made, _ = p.fetch(on("ads", "02T06"), "Key\nb\n")
	want(t, made, "ads@2 completed, blended@2 failed, all_again waits for [blended]")
	want(t, refresh(), "all_again waits for [blended]")

	p.write("blend.weft", `join(how = "left", streams = ["costs"], keys = ["Key"])`)
	want(t, refresh(), "blended@1 completed, blended@2 completed, all_again@1 completed, all_again@2 completed")
	want(t, must(p.data("blended@1")), "Key,Cost\na,2\n")
}

func TestARerunRefreshesComputedStreams(t *testing.T) {
	p := newProject(t, "streams.ads.scripts = ['s.weft']\nstreams.copy.from = 'ads'", "s.weft", "")
	must(p.fetch(ads, "N\na\n"))
	p.write("s.weft", "convert({N} = {N}.upper())")
	want(t, describe(must(fetch.Rerun(t.Context(), p.Project, "ads", false, fetch.Options{}))), "ads@1 completed, copy@1 completed")
	want(t, must(p.data("copy")), "N\nA\n")
	must(fetch.Rerun(t.Context(), p.Project, "copy@1.1", true, fetch.Options{}))
	want(t, must(p.data("copy@1.3")), "N\na\n")
	must(fetch.Rerun(t.Context(), p.Project, "copy@1", false, fetch.Options{}))
	want(t, must(p.data("copy@1.4")), "N\nA\n")
}

func TestRefreshNoticesAMountedProject(t *testing.T) {
	crm := newProject(t, "[streams.contacts]")
	p := newProject(t, fmt.Sprintf("mounts.crm = '%s'\nstreams.copy.from = 'crm/contacts'", crm.Dir))
	refresh := func() string { return describe(must(fetch.Refresh(t.Context(), p.Project, fetch.Options{}))) }
	want(t, refresh(), "")
	must(crm.fetch(fetch.Request{Stream: "contacts"}, "Name\nAda\n"))
	want(t, refresh(), "copy@1 completed")
	want(t, refresh(), "")

	// The mounted project does not know its readers, so it may delete what they have read.
	must(0, crm.Library.Store.Delete(t.Context(), must(crm.Own("contacts@1"))))
	want(t, must(p.data("copy")), "Name\nAda\n")
	want(t, fmt.Sprint(len(must(p.Library.Verify(t.Context())).Problems)), "1") // the mount has lost an input
}

func TestGraph(t *testing.T) {
	reading := func(stream string) string { return fmt.Sprintf("append(streams = [%q])", stream) }
	p := newProject(t, `
		streams.a.scripts = ["c.weft"]
		streams.b.from = "a"
		streams.c.scripts = ["c.weft"]
		streams.d = { from = "b", scripts = ["d.weft"] }
	`, "c.weft", reading("c"), "d.weft", reading("a"))
	graph := must(p.Graph())
	want(t, fmt.Sprint(graph.Order, graph.Reads), "[c a b d] map[a:[c] b:[a] c:[c] d:[a b]]")

	p.write("d.weft", reading("d"))
	made, err := p.fetch(fetch.Request{Stream: "a"}, "N\n1\n")
	want(t, made, "")
	wantError(t, err, "form a cycle: d reads d")
}

func TestTheExtractsOfARemovedStreamCanBeDeleted(t *testing.T) {
	p := newProject(t, "streams.ads = {}\nstreams.copy.from = 'ads'")
	want(t, must(p.fetch(ads, "N\n1\n")), "ads@1 completed, copy@1 completed")
	p.write(config.FileName, "streams.ads = {}")
	p.Project = must(project.Open(p.Dir))
	wantError(t, p.Library.Store.Delete(t.Context(), must(p.Own("ads@1"))), "copy@1")
	must(0, p.Library.Store.Delete(t.Context(), must(p.Own("copy@1")), must(p.Own("ads@1"))))
	_, err := p.Own("never@1")
	wantError(t, err, `there is no stream "never"`)
}
