package scheduler

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/errs"
)

func TestBackOff(t *testing.T) {
	for attempt, want := range map[int]string{1: "10s", 2: "30s", 3: "1m30s", 6: "40m30s", 7: "1h0m0s", 1000: "1h0m0s"} {
		if got := defaultTiming.pauseAfter(attempt); got.String() != want {
			t.Errorf("after attempt %d the pause is %s, want %s", attempt, got, want)
		}
	}
}

func TestASourceThatRecoversKeepsItsOrder(t *testing.T) {
	r := readerAndInput(t, "retries = 1000")
	r.answer("rates", http.StatusServiceUnavailable)
	r.start()
	r.setClock(january(6, 6))
	r.awaitSlots("rates 5 retrying; ads 5 waiting [rates]; rates 6 waiting; ads 6 waiting [rates]")
	r.answer("rates", 0)
	r.awaitSlots("")
	r.wantDays("rates", "5 6")
	r.wantDays("ads", "5<5 6<6")
}

func TestASourceThatAsksForAPauseGetsIt(t *testing.T) {
	r := newRig(t, "weft.toml", daily("rates", "")+daily("ads", "retries = 1000"))
	r.answer("rates", http.StatusTooManyRequests)
	r.answer("ads", http.StatusNotFound)
	r.start()
	r.awaitLog("in=2h0m")
	r.awaitLog("attempt=3") // of ads, so rates would have had its second
	r.wantAsked("rates", 1)
}

func TestARestartRetriesASourceButNotAWrongScript(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads", "scripts = ['ads.weft']")+daily("rates", "retries = 0"), "ads.weft", "selct()")
	r.answer("rates", http.StatusUnauthorized)
	r.start()
	r.awaitSlots("ads 5 failed; rates 5 failed")
	r.stop()
	r.answer("rates", 0)
	r.start()
	r.awaitSlots("ads 5 failed")
	r.awaitLog(`"a slot is still failed" stream=ads`)
	r.wantAsked("ads", 1)
	if failure := must(r.Slots(t.Context()))[0].Error; !strings.HasPrefix(failure, "ads.weft:1:1") {
		t.Errorf("the slot's error is %q", failure)
	}

	r.write("ads.weft", "head(1)")
	r.awaitSlots("")
	r.wantDays("ads", "5! 5")
}

func TestAFailedSlotIsGivenUpInTheEnd(t *testing.T) {
	r := readerAndInput(t, "retries = 0")
	r.answer("rates", http.StatusNotFound)
	r.start()
	r.awaitSlots("rates 5 failed; ads 5 waiting [rates]")
	r.answer("rates", 0)
	r.setClock(january(12, 7))
	r.awaitSlots("")
	r.wantDays("ads", "6<6 7<7 8<8 9<9 10<10 11<11 12<12")
	r.wantMetrics(`weft_skips_total{stream="ads"} 1`, `weft_skips_total{stream="rates"} 1`)
}

func TestASlotWhoseFileWentToALaterOneDoesNotFreeItsReader(t *testing.T) {
	rates := "[streams.rates]\nsource = 'inbox/*.csv'\nschedule = '0 6 * * *'\n"
	r := newRig(t, "weft.toml", daily("ads", reads)+rates, "join.weft", joinWith("rates"))
	r.deliver("inbox/5.csv", "id,rate\n1,5\n", january(5, 5))
	r.start()
	r.awaitSlots("")
	r.deliver("inbox/6.csv", "id,rate\n1,6\n1,\"6\n", january(6, 5))
	r.setClock(january(6, 6))
	r.awaitSlots("rates 6 failed; ads 6 waiting [rates]")
	r.deliver("inbox/6.csv", "id,rate\n1,6\n", january(6, 9))
	r.setClock(january(7, 6))
	r.await("5<5 7<7", func() string { return r.days("ads") })
	r.write("weft.toml", daily("ads", reads)+rates+"keep_days = 99")
	r.awaitLog("reloaded")
	r.awaitSlots("rates 6 failed; ads 6 waiting [rates]")
}

func TestAFailedExportIsRetriedAndHoldsUpNoReader(t *testing.T) {
	r := readerAndInput(t, "export = 'out/{date}.csv'", "retries = 1")
	r.write("out", "a file in the folder's place")
	r.start()
	r.awaitSlots("rates 5 failed")
	r.wantDays("ads", "5<5")
	r.stop()
	r.check(os.Remove(filepath.Join(r.dir, "out")))
	r.start()
	r.awaitSlots("")
	r.wantAsked("rates", 1)
	must(os.Stat(filepath.Join(r.dir, "out/2026-01-05.csv")))
}

// testDeadAfter leaves River, which records the end of a job within a quarter of a second, ample time for that.
const testDeadAfter = 30

func TestAStopPutsARunningSlotBackWithoutUsingARetry(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads", "retries = 0"))
	r.timing.deadAfter = testDeadAfter
	r.answer("ads", hang)
	r.start()
	r.awaitSlots("ads 5 running")
	r.awaitRounds(testDeadAfter + 5) // a slow job is not a dead one
	r.wantAsked("ads", 1)
	r.stop()
	r.answer("ads", 0)
	r.start()
	r.awaitSlots("")
	r.wantDays("ads", "5")
	if strings.Contains(r.logged(), "attempt=2") || strings.Contains(r.logged(), "level=ERROR") {
		t.Errorf("the log has complaints:\n%s", r.logged())
	}
}

func TestAStopThatCutsRiversQueriesShortIsNoError(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads"))
	r.start()
	r.awaitSlots("")
	// River asks for the queue's settings every two seconds, and has to wait while SQLite's one connection is taken.
	connection := must(r.queue.Conn(t.Context()))
	time.Sleep(2500 * time.Millisecond)
	go r.stop()
	r.awaitLog("stopping")
	r.check(connection.Close())
	r.stop()
	if strings.Contains(r.logged(), "canceled") {
		t.Errorf("the log has complaints:\n%s", r.logged())
	}
}

// orphan makes a stream's latest slot look as it does when its worker has been killed.
func (r *rig) orphan() {
	must(r.queue.ExecContext(r.Context(), "UPDATE river_job SET state = 'running', finalized_at = NULL WHERE state = 'completed'"))
}

func TestADeadWorkersJobIsTakenOverAndCommittedOnce(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads", "retries = 0"))
	r.timing.deadAfter = testDeadAfter
	r.start()
	r.awaitSlots("")
	for range maxDeaths - 1 {
		r.orphan()
		r.awaitSlots("")
	}
	r.wantDays("ads", "5")
	r.wantAsked("ads", 1)

	r.orphan()
	r.awaitSlots("ads 5 failed")

	// River ends the dead workers' jobs later. They do not come back when the job that replaced them is removed.
	r.setClock(january(13, 6))
	r.awaitSlots("")
	r.awaitRounds(testDeadAfter + 5)
	r.awaitSlots("")
	r.wantMetrics("weft_takeovers_total " + strconv.Itoa(maxDeaths))
}

func TestHealthFollowsTheQueue(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads"))
	r.timing.unhealthyAfter = time.Second
	r.start()
	r.awaitSlots("")
	began := time.Now()
	status := func() string { return strconv.Itoa(r.get(r.Health).Code) }
	r.await("200", status)
	must(r.queue.ExecContext(t.Context(), "ALTER TABLE river_job RENAME TO away"))
	r.await("503", status)
	r.awaitLog("Error fetching jobs")
	must(r.queue.ExecContext(t.Context(), "ALTER TABLE away RENAME TO river_job"))
	r.await("200", status)
	if n := strings.Count(r.logged(), "Error fetching jobs"); n > 2+int(time.Since(began).Minutes()) {
		t.Errorf("River's complaint is in the log %d times", n)
	}
	r.setClock(january(6, 6))
	r.awaitSlots("")
	r.wantDays("ads", "5 6")
}

func TestAWrongDatabaseURLIsNotRepeated(t *testing.T) {
	for _, address := range []string{
		"postgres://weft:hunter2@host:port/weft", "postgres://weft:x@hunter2@host/weft", "postgres://weft:1/hunter2@host/weft",
		"postgres://weft:hunter2%zz@host/weft", "mysql://weft:hunter2@host/weft", "password=hunter2", "hunter2",
	} {
		if _, _, err := openPostgres(address); !errs.IsUsage(err) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", address, err)
		}
	}
}
