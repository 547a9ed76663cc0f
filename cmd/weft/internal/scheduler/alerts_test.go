package scheduler

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/alert"
)

func TestEachAlertComesOnceFromThreeWorkersThroughARestart(t *testing.T) {
	var mu sync.Mutex
	var events []string
	var isUp atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var a alert.Alert
		if json.NewDecoder(request.Body).Decode(&a) != nil || !isUp.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		mu.Lock()
		defer mu.Unlock()
		events = append(events, strings.TrimSpace(fmt.Sprint(a.Stream, " ", a.Event, " ", a.After)))
	}))
	t.Cleanup(receiver.Close)
	r := newRig(t, "weft.toml", fmt.Sprintf("alerts = [{ webhook = %q }]\n", receiver.URL)+
		daily("rates", "retries = 1")+daily("ads", "retries = 1", "overdue = '26h'", "scripts = ['warn.weft']", "export = 'out/ads.csv'")+
		"[streams.sums]\nfrom = 'ads'\nscripts = ['sums.weft']\n",
		"warn.weft", `expect({id} > 1, action = "warn")`, "sums.weft", "addfield({n} = num({ads}))", "out", "in the way")
	var stops []func()
	restart := func() {
		for _, stop := range stops {
			stop()
		}
		for range 3 {
			r.start()
			stops = append(stops, r.stop)
		}
	}
	var want []string
	await := func(more ...string) {
		t.Helper()
		want = append(want, more...)
		slices.Sort(want)
		got := func() string {
			mu.Lock()
			defer mu.Unlock()
			return strings.Join(slices.Sorted(slices.Values(events)), "; ")
		}
		r.await(strings.Join(want, "; "), got)
		r.awaitRounds(2 * refreshTicks) // in which a repeat would come
		r.await(strings.Join(want, "; "), got)
	}

	r.answer("rates", http.StatusServiceUnavailable)
	restart()
	r.awaitLog("gets its alerts later")
	r.awaitSlots("ads 5 failed; rates 5 failed")
	restart()
	isUp.Store(true)
	r.setClock(january(5, 8))
	await("rates failed", "ads warning", "ads export_failed", "sums failed")
	restart()
	await()

	r.answer("rates", 0)
	r.answer("ads", hang)
	r.check(os.Remove(filepath.Join(r.dir, "out")))
	r.write("sums.weft", "head(1)")
	await("ads recovered export_failed", "sums recovered failed")
	r.setClock(january(6, 9))
	await("rates recovered failed", "ads overdue")

	// The slot of the 5th is still failed, and fails once more after this restart.
	r.answer("rates", http.StatusServiceUnavailable)
	r.answer("ads", 0)
	restart()
	await("ads recovered overdue", "ads warning")
}
