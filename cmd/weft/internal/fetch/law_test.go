package fetch_test

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-git/go-billy/v5"
	"github.com/go-git/go-billy/v5/osfs"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/diff"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/status"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/history"
)

var lawSeeds = flag.Int("law-seeds", 7, "how many random stories TestTheLaw plays")

// After `weft rerun --stale`, every history, newest result and export is what a fresh project gives when it is fed the
// same files in date order, whatever came before. And while no script is edited, the newest results are right without it.
func TestTheLaw(t *testing.T) {
	for seed := range *lawSeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := newStory(t, seed)
			actions := []func(){
				s.fetchAds, s.fetchAds, s.fetchAds, s.fetchAds, s.fetchRates, s.fetchRates,
				s.tag, s.edit, s.deleteAds, s.deleteRates, s.prune, s.rerunStale,
			}
			for range 30 {
				actions[s.IntN(len(actions))]()
				if s.checkNewest(); t.Failed() {
					return
				}
			}
			s.rerunStale()
			s.compareWithRebuild()
			s.p.wantSound()
		})
	}
}

// story does random things to a project and to its model.
type story struct {
	*testing.T
	*rand.Rand
	model
	p        testProject
	disk     *failingDisk
	settings string
	streams  []string
	// edited says that a script has changed since the last rerun.
	edited bool
}

func newStory(t *testing.T, seed int) *story {
	s := &story{T: t, Rand: rand.New(rand.NewPCG(uint64(seed), 14)), streams: []string{"ads", "blend", "daily", "stack"}}
	kinds := []string{noHistory, byDate, clearGaps, keepGaps, within, byKeys, appending}
	s.model = model{history: kinds[seed%len(kinds)], undated: s.IntN(4) == 0, adsFactor: 1, blendFactor: 1}
	s.streams = s.streams[:3+s.IntN(2)] // stack keeps every result of daily from being pruned
	s.settings = fmt.Sprintf("[streams.rates]\ndated = %t\n", !s.undated)
	for i, name := range s.streams {
		s.settings += fmt.Sprintf("[streams.%s]\nscripts = ['%[1]s.weft']\nexport = 'out/%[1]s.csv'\nkeep_days = 6\n", name)
		if i > 0 {
			s.settings += fmt.Sprintf("from = %q\n", s.streams[i-1])
		} else if s.history != noHistory {
			s.settings += "history = " + s.history + "\n"
		}
	}
	t.Log(s.settings)
	s.p, s.disk = s.newProject()
	s.rates = []*ratesPull{{at: marchAt(7, 12), number: 1, rate: 2}} // which is never tagged or deleted
	must(s.p.fetch(fetch.Request{Stream: "rates", At: s.rates[0].at, Scheduled: true}, s.rates[0].file()))
	return s
}

// keptSince is where keep_days ends.
var keptSince = marchAt(9, 0)

func marchAt(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 0, 0, 0, time.UTC) }

func (s *story) newProject() (testProject, *failingDisk) {
	p := newProject(s.T, s.settings,
		"daily.weft", `aggregate(by = ["Date"], {Eur} = sum({Eur}))`,
		"stack.weft", "load([\"daily\"], all = true, into = \"main\")\naggregate({Eur} = sum({Eur}))")
	p.Now = func() time.Time { return marchAt(15, 0) }
	s.writeScripts(p)
	disk := &failingDisk{Filesystem: osfs.New(p.StoreDir)}
	p.storeOn(disk)
	return p, disk
}

func (s *story) writeScripts(p testProject) {
	factor := func(n int) string { return strings.Replace(fmt.Sprint(n), "0", "{Missing}", 1) }
	p.write("ads.weft", fmt.Sprintf("addfield({Net} = {Cost} * %s)", factor(s.adsFactor)),
		"blend.weft", `join(how = "left", streams = ["rates"], keys = ["Account"], exclude_tags = ["bad"])`+
			fmt.Sprintf("\naddfield({Eur} = {Net} * {Rate} * %s)", factor(s.blendFactor)))
}

// failingDisk fails one operation, or all from one on, which is what a kill looks like.
type failingDisk struct {
	billy.Filesystem
	left  atomic.Int64
	armed bool
	stays bool
}

func (d *failingDisk) fault() error {
	if left := d.left.Add(-1); d.armed && (left == 0 || left < 0 && d.stays) {
		return &os.PathError{Op: "write", Path: "disk", Err: syscall.ENOSPC}
	}
	return nil
}

func (d *failingDisk) OpenFile(name string, flag int, perm os.FileMode) (billy.File, error) {
	if flag != os.O_RDONLY {
		if err := d.fault(); err != nil {
			return nil, err
		}
	}
	return d.Filesystem.OpenFile(name, flag, perm)
}

func (d *failingDisk) Rename(from, to string) error {
	if err := d.fault(); err != nil {
		return err
	}
	return d.Filesystem.Rename(from, to)
}

func (d *failingDisk) Remove(name string) error {
	if err := d.fault(); err != nil {
		return err
	}
	return d.Filesystem.Remove(name)
}

// attempt runs a command that does no harm if it is repeated. At times a fault stops it first.
func (s *story) attempt(what string, command func() error) error {
	switch s.IntN(6) {
	case 0, 1:
		s.disk.left.Store(1 + s.Int64N(1+s.Int64N(150)))
		s.disk.armed, s.disk.stays = true, s.IntN(3) > 0
		s.Logf("%s, with a fault at step %d: %v", what, s.disk.left.Load(), command())
		s.disk.armed = false
	case 2:
		out, aside := s.p.Path("out"), s.p.Path("aside")
		if os.Rename(out, aside) == nil {
			s.p.write("out", "in the way")
			s.Logf("%s, with no place for exports: %v", what, command())
			must(0, errors.Join(os.Remove(out), os.Rename(aside, out)))
		}
	}
	err := command()
	s.Logf("%s: %v", what, err)
	return err
}

// wantDone allows only the errors of computed streams with a broken script.
func (s *story) wantDone(err error) {
	s.Helper()
	if _, refresh := errors.AsType[*fetch.RefreshError](err); err != nil && (!refresh || s.blendFactor > 0) {
		s.Fatal(err)
	}
}

func (s *story) adsRequest(p *adsPull) fetch.Request {
	r := fetch.Request{Stream: "ads", At: p.at, Scheduled: p.scheduled, Replace: p.scheduled}
	if s.history == byDate || s.history == within {
		r.Window = history.Window{From: marchDay(p.first), To: marchDay(p.first + 2)}
	}
	return r
}

func (s *story) fetchAds() {
	day := 4 + s.IntN(9)
	pull := &adsPull{at: marchAt(day, 6+12*s.IntN(2)), scheduled: s.IntN(5) > 0 || s.adsFactor == 0, first: day - 3, factor: s.adsFactor}
	for len(pull.rows) == 0 {
		for i := range 6 {
			if s.IntN(3) > 0 {
				pull.rows = append(pull.rows, adsRow{pull.first + i/2, "AB"[i%2 : i%2+1], 1 + s.IntN(900)})
			}
		}
	}
	sameTime := func(p *adsPull) bool { return p.at.Equal(pull.at) && (pull.scheduled && p.scheduled || p.factor == 0) }
	old := slices.IndexFunc(s.ads, sameTime)
	if old >= 0 && s.ads[old].factor > 0 && (s.adsFactor == 0 || s.isFreed(s.ads[old])) {
		return
	}
	command := func() error { _, err := s.p.fetch(s.adsRequest(pull), pull.file()); return err }
	what := fmt.Sprintf("fetch ads at %s, scheduled %t: %v", pull.at.Format("02T15"), pull.scheduled, pull.rows)
	var err error
	if pull.scheduled {
		err = s.attempt(what, command)
	} else {
		err = command()
		s.Log(what, err)
	}
	if s.adsFactor > 0 {
		s.wantDone(err)
	}
	view := must(s.p.Library.View("ads"))
	if pull.number = view.NextNumber() - 1; old >= 0 {
		if s.ads[old].factor > 0 {
			pull.number = s.ads[old].number
		}
		s.ads = slices.Delete(s.ads, old, old+1)
	}
	s.ads = append(s.ads, pull)
}

func (s *story) isFreed(p *adsPull) bool {
	return must(must(s.p.Library.View("ads")).IsFreed(p.number))
}

func (s *story) fetchRates() {
	pull := &ratesPull{at: marchAt(3+s.IntN(11), []int{5, 12, 20}[s.IntN(3)]), rate: 1 + s.IntN(50)}
	s.wantDone(s.attempt(fmt.Sprintf("fetch rates at %s: %d", pull.at.Format("02T15"), pull.rate), func() error {
		_, err := s.p.fetch(fetch.Request{Stream: "rates", At: pull.at, Scheduled: true, Replace: true}, pull.file())
		return err
	}))
	if i := slices.IndexFunc(s.rates, func(p *ratesPull) bool { return p.at.Equal(pull.at) }); i >= 0 {
		s.rates[i].rate = pull.rate
	} else {
		pull.number = must(s.p.Slot("rates", pull.at)).Number
		s.rates = append(s.rates, pull)
	}
}

func (s *story) refresh() {
	s.wantDone(s.attempt("refresh", func() error { _, err := fetch.Refresh(s.Context(), s.p.Project, fetch.Options{}); return err }))
}

func (s *story) tag() {
	pull := s.rates[s.IntN(len(s.rates))]
	if pull.number == 1 {
		return
	}
	add, remove := []string{"bad"}, []string(nil)
	if pull.bad = !pull.bad; !pull.bad {
		add, remove = remove, add
	}
	s.Logf("tag rates@%d: %t", pull.number, pull.bad)
	must(s.p.Library.Store.Tag(s.Context(), extracts.Ref{Stream: "rates", Number: pull.number}, add, remove))
	s.refresh()
}

func (s *story) edit() {
	*[]*int{&s.adsFactor, &s.blendFactor}[s.IntN(2)], s.edited = s.IntN(4), true
	s.Logf("edit: factors %d and %d", s.adsFactor, s.blendFactor)
	s.writeScripts(s.p)
}

// remove reports whether the extract is gone. A delete that would need freed rows is refused.
func (s *story) remove(ref extracts.Ref) bool {
	err := s.attempt("delete "+ref.String(), func() error {
		_, _, err := fetch.Delete(s.Context(), s.p.Project, []extracts.Ref{ref}, true, fetch.Options{})
		return err
	})
	if _, missing := s.p.Extract(ref.String()); missing == nil {
		wantError(s.T, err, "freed")
		return false
	}
	if !errors.Is(err, extracts.ErrNotFound) {
		s.wantDone(err)
	}
	s.refresh()
	return true
}

func (s *story) deleteAds() {
	if pulls := s.completed(); len(pulls) > 1 {
		if pull := pulls[s.IntN(len(pulls))]; s.remove(extracts.Ref{Stream: "ads", Number: pull.number}) {
			s.ads = slices.DeleteFunc(s.ads, func(p *adsPull) bool { return p == pull })
		}
	}
}

func (s *story) deleteRates() {
	if i := s.IntN(len(s.rates)); i > 0 && s.remove(extracts.Ref{Stream: "rates", Number: s.rates[i].number}) {
		s.rates = slices.Delete(s.rates, i, i+1)
	}
}

func (s *story) prune() {
	s.wantDone(s.attempt("prune", func() error { _, err := backlog.Prune(s.Context(), s.p.Project, false); return err }))
	s.ads = slices.DeleteFunc(s.ads, func(p *adsPull) bool {
		_, err := s.p.Extract(extracts.Name("ads", p.number))
		if err != nil && p.factor > 0 && (s.history != noHistory || !p.at.Before(keptSince)) {
			s.Fatalf("ads@%d was pruned", p.number)
		}
		return err != nil
	})
}

func (s *story) rerunStale() {
	s.adsFactor, s.blendFactor = max(s.adsFactor, 1), max(s.blendFactor, 1)
	s.writeScripts(s.p)
	foreseen, before := s.foresee()
	var outcomes []*fetch.Outcome
	rerun := func() (err error) {
		outcomes, err = fetch.RerunStale(s.Context(), s.p.Project, fetch.Selection{}, fetch.Options{})
		return err
	}
	err := s.attempt("rerun --stale", rerun)
	stuck := false
	for _, p := range s.ads {
		if p.factor != s.adsFactor && s.isFreed(p) {
			stuck = true
		} else {
			p.factor = s.adsFactor
		}
	}
	// An old result may need freed rows too.
	freed := slices.ContainsFunc(s.ads, s.isFreed)
	if stuck && err == nil || err != nil && (!freed || !errors.Is(err, extracts.ErrFreed)) {
		s.Fatalf("got %v, and some freed extract is stale: %t", err, stuck)
	}
	s.edited = false
	s.checkNewest()
	s.checkResults(err != nil)
	if after := s.holds(s.p, "daily"); s.history != noHistory && (before != after) != foreseen {
		s.Errorf("diff --stale foresaw a change: %t, and daily went from\n%sto\n%s", foreseen, before, after)
	}
	for _, item := range must(status.Check(s.p.Project, status.Options{})) {
		if len(s.ads) > 0 && (err == nil || item.Kind != status.Stale || !item.Date.Before(keptSince)) {
			s.Errorf("status still has %+v", item)
		}
	}
	if _ = rerun(); len(outcomes) > 0 && len(s.ads) > 0 {
		s.Errorf("a second rerun made %s", describe(outcomes))
	}
}

// foresee returns whether diff --stale says that daily would change, and what daily holds after it.
func (s *story) foresee() (changes bool, holds string) {
	holds = s.holds(s.p, "daily")
	all, _ := diff.Stale(s.Context(), s.p.Project, fetch.Selection{}, fetch.Options{}, diff.Options{})
	want(s.T, s.holds(s.p, "daily"), holds)
	return slices.ContainsFunc(all, func(c diff.Change) bool { return c.Stream == "daily" && !c.Same() }), holds
}

// holds returns what `weft export` gives, or nothing.
func (s *story) holds(p testProject, address string) string {
	h, err := p.History(address)
	if err != nil {
		return ""
	}
	run := engine.NewRun(s.Context(), engine.Limits{})
	defer run.Close()
	var text strings.Builder
	must(0, format.Write(run, &text, "csv", h.Rows(false)))
	return text.String()
}

func exported(p testProject, stream string) string {
	text, _ := os.ReadFile(p.Path("out/" + stream + ".csv"))
	return string(text)
}

func (s *story) checkNewest() {
	s.Helper()
	last := len(s.completed()) - 1
	if last < 0 || s.edited {
		return
	}
	for _, stream := range s.streams[:3] {
		got := s.holds(s.p, stream)
		if got == "" || sortedRows(got) != s.want(stream, last) {
			s.Fatalf("%s holds\n%swant\n%s", stream, got, s.want(stream, last))
		}
		if exported(s.p, stream) != got {
			s.Fatalf("%s holds\n%sand has exported\n%s", stream, got, exported(s.p, stream))
		}
	}
}

// checkResults wants one right result for each pull, but for those that were pruned or, if some are stuck, are old.
func (s *story) checkResults(stuck bool) {
	pulls := s.completed()
	for _, stream := range s.streams[1:] {
		entries := must(must(s.p.Library.View(stream)).Entries())
		entries = slices.DeleteFunc(entries, func(e extracts.Entry) bool { return e.Status == extracts.Failed })
		for i, pull := range slices.Backward(pulls) {
			if len(entries) == 0 || entries[0].From.Rank != pull.number {
				if i == len(pulls)-1 || !pull.at.Before(keptSince) {
					s.Fatalf("%s has no result for ads@%d, but %+v", stream, pull.number, entries)
				}
				continue
			}
			e, name := entries[0], extracts.Name(stream, entries[0].Number)
			// Beside one of the same time, stack also counts the later extract.
			twin := stream == "stack" && i+1 < len(pulls) && pulls[i+1].at.Equal(pull.at)
			exempt := twin || stuck && pull.at.Before(keptSince)
			if got := s.holds(s.p, name); !e.Date.Equal(pull.at) || !exempt && sortedRows(got) != s.want(stream, i) {
				s.Fatalf("%s of %s holds\n%swant\n%s", name, e.Date, got, s.want(stream, i))
			}
			entries = entries[1:]
		}
		if len(entries) > 0 {
			s.Fatalf("%s has the further results %+v", stream, entries)
		}
	}
}

func (s *story) compareWithRebuild() {
	if slices.ContainsFunc(s.ads, func(p *adsPull) bool { return p.factor != s.adsFactor }) {
		return // the rerun has said what it could not remake
	}
	fresh, _ := s.newProject()
	pulls, rates := s.completed(), slices.Clone(s.rates)
	slices.SortFunc(rates, func(a, b *ratesPull) int { return a.at.Compare(b.at) })
	for len(pulls)+len(rates) > 0 {
		if len(rates) == 0 || len(pulls) > 0 && pulls[0].at.Before(rates[0].at) {
			_, _ = fresh.fetch(s.adsRequest(pulls[0]), pulls[0].file()) // blend fails while all rates are bad
			pulls = pulls[1:]
			continue
		}
		r := fetch.Request{Stream: "rates", At: rates[0].at, Scheduled: true}
		if rates[0].bad {
			r.Tags = []string{"bad"}
		}
		_, _ = fresh.fetch(r, rates[0].file())
		rates = rates[1:]
	}
	for _, stream := range s.streams {
		if stream == "stack" && s.undated { // each new extract of rates has made the older results stale
			must(fetch.RerunStale(s.Context(), fresh.Project, fetch.Selection{}, fetch.Options{}))
		}
		want(s.T, s.holds(s.p, stream), s.holds(fresh, stream))
		want(s.T, exported(s.p, stream), exported(fresh, stream))
	}
}
