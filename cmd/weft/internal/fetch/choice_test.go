package fetch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
)

const joinedStreams = `
timezone = "Europe/Vienna"
[streams.ads]
[streams.report]
scripts = ["join.weft"]
`

func TestWhichExtractsAJoinReads(t *testing.T) {
	// An extract is written as its day and hour in January, in UTC, and then "slot", "failed" or tags.
	for _, c := range []struct {
		name, options string
		extracts      []string
		want          string
		wantError     []string
	}{
		{name: "the latest by date", extracts: []string{"03T06", "04T06", "02T06"}, want: "2"},
		{name: "of one date, the higher number", extracts: []string{"04T06", "04T06"}, want: "2"},
		{name: "never a failed one", extracts: []string{"03T06", "04T06 failed"}, want: "1"},
		{name: "exclude_tags", options: `exclude_tags = ["bad"]`, extracts: []string{"03T06", "04T06 bad"}, want: "1"},
		{name: "exclude_tags beats include_tags", options: `include_tags = ["a"], exclude_tags = ["bad"]`,
			extracts: []string{"03T06 a", "04T06 a bad"}, want: "1"},
		{name: "include_tags takes all with any, whatever their date", options: `include_tags = ["a", "b"]`,
			extracts: []string{"03T06 a", "04T06", "09T06 b"}, want: "3 1"},
		{name: "none from after the current extract", extracts: []string{"04T06", "05T13"}, want: "1"},
		{name: "streams on one slot see each other", extracts: []string{"04T12 slot", "05T12 slot"}, want: "2"},
		{name: "ignore_join_date", options: "ignore_join_date = true", extracts: []string{"04T06", "09T06"}, want: "2"},
		{name: "join_all, newest first", options: "join_all = true",
			extracts: []string{"04T06", "02T06", "03T06", "09T06"}, want: "1 3 2"},
		{name: "today's slot beats a later manual extract", extracts: []string{"05T06 slot", "05T09"}, want: "1"},
		{name: "yesterday's slot does not", extracts: []string{"04T06 slot", "04T09"}, want: "2"},
		{name: "today is in the project's zone", extracts: []string{"04T23 slot", "05T09"}, want: "1"},
		{name: "within max_age", options: `max_age = "36h"`, extracts: []string{"04T00"}, want: "1"},
		{name: "past max_age", options: `max_age = "36h"`, extracts: []string{"03T23"},
			wantError: []string{"ads@1", "37h older", "max_age is 36h"}},
		{name: "never fetched", wantError: []string{`"ads" has no extract yet`}},
		{name: "none left", options: `exclude_tags = ["bad"]`, extracts: []string{"02T06 failed", "03T06 bad", "09T06"},
			wantError: []string{"ads@1 (2026-01-02T07:00:00+01:00): its fetch failed",
				`ads@2 (2026-01-03T07:00:00+01:00): tagged "bad"`,
				"ads@3 (2026-01-09T07:00:00+01:00): dated after"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, joinedStreams, "join.weft", `join(how = "left", streams = ["ads"], keys = ["Key"], `+c.options+")")
			for i, extract := range c.extracts {
				fetchAs(p, extract, fmt.Sprintf("Key,Extract\nk,%d\n", i+1))
			}
			_, err := p.fetch(fetch.Request{Stream: "report", At: at("2026-01-05T12:00:00Z"), Scheduled: true}, "Key\nk\n")
			if wantError(t, err, c.wantError...); errs.IsUsage(err) {
				t.Errorf("%v counts as a wrong script", err)
			}
			if c.wantError == nil {
				want(t, strings.Join(strings.Fields(strings.ReplaceAll(must(p.data("report")), "k,", ""))[1:], " "), c.want)
			}
		})
	}
}

func fetchAs(p testProject, extract, text string) {
	words := strings.Fields(extract)
	f := fetch.Request{Stream: "ads", At: at("2026-01-" + words[0] + ":00:00Z")}
	for _, word := range words[1:] {
		switch word {
		case "slot":
			f.Scheduled = true
		case "failed":
			text += "a,ragged,row\nk,0\n"
		default:
			f.Tags = append(f.Tags, word)
		}
	}
	if _, err := p.fetch(f, text); (err != nil) != strings.Contains(extract, "failed") {
		p.t.Fatalf("fetching %s: %v", extract, err)
	}
}

func TestAJoinReadsTheNewestRevisionButNeverTheExtractBeingMade(t *testing.T) {
	p := newProject(t, `streams.ads.scripts = ["ads.weft"]`, "ads.weft", "")
	must(p.fetch(fetch.Request{Stream: "ads"}, "Key,N\nk,1\n"))
	p.write("ads.weft", `convert({N} = "one")`)
	must(fetch.Rerun(t.Context(), p.Project, "ads@1", false, fetch.Options{}))
	p.write("ads.weft", `join(how = "left", streams = ["ads"], keys = ["Key"], join_all = true)`)
	must(p.fetch(fetch.Request{Stream: "ads"}, "Key,N\nk,2\n"))
	must(fetch.Rerun(t.Context(), p.Project, "ads@2", false, fetch.Options{}))
	for _, address := range []string{"ads@2.1", "ads@2.2"} {
		want(t, must(p.data(address)), "Key,N,ads_N\nk,2,one\n")
	}
}

func TestLineageHoldsOnlyWhatWasRead(t *testing.T) {
	p := newProject(t, joinedStreams, "join.weft", `pivot(["Key"], "Name", sum({Value}))
		join(how = "left", streams = ["ads"], keys = ["Key"], include_tags = ["final"])`)
	must(p.fetch(fetch.Request{Stream: "ads", Tags: []string{"final"}}, "Key,Extract\nk,1\n"))
	must(p.fetch(fetch.Request{Stream: "ads"}, "Key,Extract\nk,2\n"))
	must(p.fetch(fetch.Request{Stream: "report"}, "Key,Name,Value\nk,a,1\n"))
	must(fetch.Rerun(t.Context(), p.Project, "report", true, fetch.Options{}))
	if err := p.Library.Store.Delete(t.Context(), must(p.Own("ads@2"))); err != nil {
		t.Error(err)
	}
	wantError(t, p.Library.Store.Delete(t.Context(), must(p.Own("ads@1"))), "report@1")
}
