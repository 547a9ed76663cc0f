package scheduler

import (
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
)

func TestEditsArePickedUp(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads")+daily("old"))
	r.start()
	r.awaitSlots("")

	r.write("weft.toml", daily("ads")+"shedule = 1")
	r.awaitLog("cannot reload the project")
	r.wantMetrics("weft_project_loaded 0")
	r.setClock(january(6, 12))
	r.awaitSlots("")
	r.wantAsked("old", 2)

	// The hours since 06:00 were not missed, and so are not caught up.
	r.write("weft.toml", strings.Replace(daily("ads"), "0 6 * * *", "@hourly", 1)+daily("new"))
	r.awaitLog("reloaded the project")
	r.awaitSlots("")
	r.wantMetrics("weft_project_loaded 1")
	r.wantDays("ads", "5 6")
	r.wantDays("new", "6")
	if next := must(r.Slots(t.Context())); len(next) != 2 || !next[0].At.Equal(january(6, 13)) || next[1].Stream != "new" {
		t.Errorf("the next slots are %v", next)
	}
}

func TestSchedulesThatCannotRunAreNamed(t *testing.T) {
	r := newRig(t, "weft.toml", "[streams.manual]\nschedule = '@daily'\n"+strings.Replace(daily("never"), "* * *", "30 2 *", 1))
	r.start()
	r.awaitSlots("")
	r.awaitLog(`give it a source, url, database or command" stream=manual`)
	r.awaitLog(`does not come; correct it" stream=never`)
}

func TestAComputedStreamNoticesAMountedProject(t *testing.T) {
	r := newRig(t, "crm/weft.toml", daily("contacts"), "weft.toml", "[mounts]\ncrm = 'crm'\n[streams.copy]\nfrom = 'crm/contacts'")
	r.start()
	crm := must(project.Open(filepath.Join(r.dir, "crm")))
	must(fetch.Run(t.Context(), crm, fetch.Request{Stream: "contacts", At: january(4, 0)}))
	r.await("4<4", func() string { return r.days("copy") })
}

func TestKeepDaysIsApplied(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads", "keep_days = 2"))
	for day := 1; day <= 5; day++ {
		r.fetchByHand(fetch.Request{Stream: "ads", At: january(day, 6), Scheduled: true})
	}
	r.start()
	r.awaitLog("extract=ads@3")
	r.stop()
	r.wantDays("ads", "4 5")
}

func TestPruningSparesWhatACatchUpHasYetToJoin(t *testing.T) {
	r := readerAndInput(t, "keep_days = 1")
	for day := 1; day <= 5; day++ {
		r.fetchByHand(fetch.Request{Stream: "rates", At: january(day, 6), Scheduled: true})
	}
	r.fetchByHand(fetch.Request{Stream: "ads", At: january(1, 6), Scheduled: true})
	r.start()
	r.awaitSlots("")
	r.wantDays("ads", "1<1 2<2 3<3 4<4 5<5")
}

func TestWorkersThatStartTogetherOnANewStoreShareItsQueue(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads"))
	names := make([]string, 8)
	var all sync.WaitGroup
	for i := range names {
		all.Go(func() {
			s, err := Open(t.Context(), r.project(), Options{Log: slog.New(slog.DiscardHandler)})
			if err != nil {
				t.Error(err)
				return
			}
			defer s.Close()
			names[i] = s.Queue()
		})
	}
	all.Wait()
	if strings.Repeat(names[0], len(names)) != strings.Join(names, "") {
		t.Errorf("the names are %v", names)
	}
}

func TestAWarningOfExpectIsLoggedAndCounted(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads", "scripts = ['ads.weft']"), "ads.weft", `expect({id} > 1, "low", action = "warn")`)
	r.start()
	r.awaitSlots("")
	r.awaitLog(`level=WARN msg="a check has failed" stream=ads extract=ads@1 warning="ads.weft:1: failed in 1 of 1 rows: low`)
	r.wantMetrics(`weft_warnings_total{stream="ads"} 1`, `weft_latest_extract_warnings{stream="ads"} 1`)
}
