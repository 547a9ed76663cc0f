package scheduler

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/fetch"
)

const reads = "scripts = ['join.weft']"

// readerAndInput has "ads", which reads "rates" and sorts before it, and the unrelated "other".
func readerAndInput(t *testing.T, rates ...string) *rig {
	return newRig(t, "weft.toml", daily("ads", reads)+daily("other")+daily("rates", rates...), "join.weft", joinWith("rates"))
}

func TestMissedSlotsAreCaughtUpInOrder(t *testing.T) {
	r := readerAndInput(t)
	r.start()
	r.awaitSlots("")
	r.stop()
	r.setClock(january(9, 5))
	r.start()
	r.awaitSlots("")
	r.wantDays("rates", "5 6 7 8")
	r.wantDays("ads", "5<5 6<6 7<7 8<8")
	r.wantAsked("rates", 4)

	var jobs int
	r.check(r.queue.QueryRowContext(t.Context(), "SELECT count(*) FROM river_job").Scan(&jobs))
	if jobs != 6 {
		t.Errorf("the queue has %d jobs, want the last and the next of each of 3 streams", jobs)
	}
}

func TestCatchUpHasALimit(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads", "catch_up = 2"))
	r.start()
	r.awaitSlots("")
	r.setClock(january(20, 7))
	r.awaitSlots("")
	r.wantDays("ads", "5 19 20")
	r.awaitLog(`left behind" stream=ads slot=2026-01-06T06:00:00Z`)
	r.awaitLog(`catch_up allows" stream=ads slot=2026-01-07T06:00:00Z`)
}

func TestAURLIsNotAskedForMissedDays(t *testing.T) {
	r := newRig(t, "weft.toml", "[streams.ads]\nurl = 'URL/ads'\nschedule = '0 6 * * *'")
	r.start()
	r.awaitSlots("")
	r.setClock(january(9, 7))
	r.awaitSlots("")
	r.wantDays("ads", "5 9")
}

func TestAURLIsNotAskedForTheMissedDaysOfItsReader(t *testing.T) {
	r := readerAndInput(t, "catch_up = 1")
	r.start()
	r.awaitSlots("")
	r.setClock(january(8, 7))
	r.awaitSlots("")
	r.wantDays("rates", "5 8")
	r.wantDays("ads", "5<5 6<5 7<5 8<8")
	r.awaitLog(`older extract of it is read" stream=ads slot=2026-01-06T06:00:00Z`)
}

func TestAURLIsNotAskedForASlotThatAStopHasInterrupted(t *testing.T) {
	r := newRig(t, "weft.toml", daily("rates", "catch_up = 1"))
	r.answer("rates", hang)
	r.start()
	r.awaitSlots("rates 5 running")
	r.stop()
	r.answer("rates", 0)
	r.setClock(january(8, 7))
	r.start()
	r.awaitSlots("")
	r.wantDays("rates", "8")
}

func TestAnInputCatchesUpAsFarAsItsReader(t *testing.T) {
	r := newRig(t, "join.weft", joinWith("rates"), "weft.toml", daily("ads", reads)+
		"[streams.rates]\nsource = 'inbox/*.csv'\nschedule = '0 6 * * *'\ncatch_up = 1")
	r.deliver("inbox/5.csv", "id\n5\n", january(5, 5))
	r.start()
	r.awaitSlots("")
	r.deliver("inbox/6.csv", "id\n6\n", january(6, 5))
	r.deliver("inbox/7.csv", "id\n7\n", january(7, 5))
	r.setClock(january(7, 7))
	r.awaitSlots("")
	r.wantDays("ads", "5<5 6<6 7<7")
}

func TestANewQueueGoesOnFromTheStore(t *testing.T) {
	r := newRig(t, "weft.toml", daily("ads"))
	r.fetchByHand(fetch.Request{Stream: "ads", At: january(3, 6), Scheduled: true})
	r.start()
	r.awaitSlots("")
	r.wantDays("ads", "3 4 5")
}

func TestAFirstSlotIsNotOlderThanWhatItReads(t *testing.T) {
	r := readerAndInput(t)
	r.fetchByHand(fetch.Request{Stream: "rates"})
	r.start()
	r.awaitSlots("")
	r.wantDays("ads", "")
	r.setClock(january(6, 6))
	r.awaitSlots("")
	r.wantDays("ads", "6<6")
}

func TestAReaderWaitsForAFailedInput(t *testing.T) {
	r := readerAndInput(t, "retries = 2")
	r.start()
	r.awaitSlots("")
	r.answer("rates", http.StatusNotFound)
	r.setClock(january(6, 6))
	r.awaitSlots("rates 6 failed; ads 6 waiting [rates]")
	r.wantAsked("rates", 1+3)
	r.wantDays("ads", "5<5")
	r.wantDays("other", "5 6")
	r.awaitLog(`"waiting for a failed input" stream=ads slot=2026-01-06T06:00:00Z inputs=rates`)
	r.wantMetrics(`weft_slots{stream="ads",state="waiting"} 1`, `weft_slots{stream="rates",state="failed"} 1`,
		`weft_fetches_total{stream="rates",result="error"} 3`, "# TYPE weft_slots gauge")
	if failure := must(r.Slots(t.Context()))[0].Error; !strings.Contains(failure, "404") {
		t.Errorf("the slot's error is %q", failure)
	}

	// The next day goes on, and the one that is left can still be repaired.
	r.answer("rates", 0)
	r.setClock(january(7, 6))
	r.awaitSlots("rates 6 failed; ads 6 waiting [rates]")
	r.await("5<5 7<7", func() string { return r.days("ads") })
	r.fetchByHand(fetch.Request{Stream: "rates", At: january(6, 6), Scheduled: true})
	r.awaitSlots("")
	r.wantDays("ads", "5<5 7<7 6<6")
}

func TestAReaderWaitsForAnInputOnAnEarlierSchedule(t *testing.T) {
	r := newRig(t, "join.weft", joinWith("rates"),
		"weft.toml", strings.Replace(daily("ads", reads), "0 6", "0 9", 1)+daily("rates", "retries = 0"))
	r.setClock(january(5, 10))
	r.start()
	r.awaitSlots("")
	r.answer("rates", http.StatusNotFound)
	r.setClock(january(6, 10))
	r.awaitSlots("rates 6 failed; ads 6 waiting [rates]")

	r.answer("rates", 0)
	r.fetchByHand(fetch.Request{Stream: "rates", At: january(6, 8)})
	r.awaitSlots("rates 6 failed")
	r.wantDays("ads", "5<5 6<6")
}

func TestStreamsThatReadEachOtherDoNotWaitForEver(t *testing.T) {
	r := newRig(t, "weft.toml", daily("a")+daily("b"), "a.weft", joinWith("b"), "b.weft", joinWith("a"))
	r.start()
	r.awaitSlots("")
	r.write("weft.toml", daily("a", "scripts = ['a.weft']")+daily("b", "scripts = ['b.weft']"))
	r.awaitLog("reloaded")
	r.setClock(january(6, 6))
	r.awaitSlots("")
	r.wantDays("a", "5 6<6")
	r.wantDays("b", "5 6<5")
}

func TestAReaderWaitsForAFailedComputedStream(t *testing.T) {
	r := newRig(t, "join.weft", joinWith("clean"), "clean.weft", `select({missing} == "x")`,
		"weft.toml", daily("ads", reads)+daily("rates")+"[streams.clean]\nfrom = 'rates'\nscripts = ['clean.weft']")
	r.start()
	r.awaitSlots("ads 5 waiting [clean]")
	r.wantAsked("rates", 1)
	r.wantMetrics(`weft_latest_extract_failed{stream="clean"} 1`)
	r.write("clean.weft", `select({rates} == "x")`)
	r.awaitSlots("")
	r.wantDays("ads", "5<5")
}

func TestALateSlotReachesTheReaderOfAComputedStream(t *testing.T) {
	r := newRig(t, "join.weft", joinWith("clean"),
		"weft.toml", daily("ads", reads)+daily("rates", "retries = 0")+"[streams.clean]\nfrom = 'rates'")
	r.start()
	r.awaitSlots("")
	r.answer("rates", http.StatusNotFound)
	r.setClock(january(6, 6))
	r.awaitSlots("rates 6 failed; ads 6 waiting [rates]")
	r.answer("rates", 0)
	r.setClock(january(7, 6))
	r.await("5<5 7<7", func() string { return r.days("ads") })
	r.fetchByHand(fetch.Request{Stream: "rates", At: january(6, 6), Scheduled: true})
	r.awaitSlots("")
	r.wantDays("ads", "5<5 7<7 6<6")
}

func TestAReaderOfAComputedStreamCatchesUp(t *testing.T) {
	r := newRig(t, "join.weft", joinWith("clean"), "weft.toml", daily("ads", reads)+daily("rates")+"[streams.clean]\nfrom = 'rates'")
	r.start()
	r.awaitSlots("")
	r.answer("ads", hang)
	r.setClock(january(8, 7))
	r.awaitSlots("ads 6 running; ads 7 waiting; ads 8 waiting")
	r.stop()
	r.answer("ads", 0)
	r.start()
	r.awaitSlots("")
	r.wantDays("ads", "5<5 6<6 7<7 8<8")
}

// blend has "both", which is computed from "ads" and joins "rates".
func blend(t *testing.T, settings string) *rig {
	r := newRig(t, "join.weft", joinWith("rates"),
		"weft.toml", daily("ads")+daily("rates", "retries = 0")+"[streams.both]\nfrom = 'ads'\n"+reads+"\n"+settings)
	r.start()
	r.awaitSlots("")
	r.await("5<5<5", func() string { return r.days("both") })
	return r
}

func TestAComputedStreamCatchesUpDayByDay(t *testing.T) {
	r := blend(t, "")
	r.answer("rates", hang)
	r.setClock(january(8, 7))
	r.awaitSlots("rates 6 running; rates 7 waiting; rates 8 waiting")
	r.wantDays("both", "5<5<5")
	r.stop()
	r.answer("rates", 0)
	r.start()
	r.await("5<5<5 6<6<6 7<7<7 8<8<8", func() string { return r.days("both") })
}

func TestAComputedStreamNeverPublishesHalfAMorning(t *testing.T) {
	for _, slow := range []string{"ads", "rates"} {
		t.Run(slow, func(t *testing.T) {
			r := blend(t, "")
			r.answer(slow, hang)
			r.setClock(january(6, 6))
			r.awaitSlots(slow + " 6 running")
			r.awaitRounds(2 * refreshTicks)
			_, err := fetch.Refresh(t.Context(), r.project(), fetch.Options{}) // another command waits too
			r.check(err)
			r.wantDays("both", "5<5<5")
			r.stop()
			r.answer(slow, 0)
			r.start()
			r.await("5<5<5 6<6<6", func() string { return r.days("both") })
			if all := r.extracts("both"); all[0].Revision != 1 || all[1].Revision != 1 {
				t.Errorf("with %s slow, the results have the revisions %d and %d", slow, all[0].Revision, all[1].Revision)
			}
		})
	}
}

func TestAComputedStreamGoesOnAfterItsWaitAndCatchesUp(t *testing.T) {
	r := blend(t, "wait = '2h'")
	state := func() string { return fmt.Sprintf("%s [%s]", r.days("both"), must(r.project().Extract("both")).Tags) }
	r.answer("rates", http.StatusNotFound)
	r.setClock(january(6, 7))
	r.awaitSlots("rates 6 failed")
	r.awaitRounds(2 * refreshTicks)
	r.wantDays("both", "5<5<5")
	r.setClock(january(6, 8))
	r.await("5<5<5 6<6<5 [partial]", state)

	r.answer("rates", 0)
	r.setClock(january(7, 6))
	r.await("5<5<5 6<6<5 7<7<7 []", state)
	r.fetchByHand(fetch.Request{Stream: "rates", At: january(6, 6), Scheduled: true})
	r.await("5<5<5 6<6<6 7<7<7 []", state)
	if tags := r.extracts("both")[1].Tags; len(tags) > 0 {
		t.Errorf("the result that has caught up is tagged %s", tags)
	}
}

func TestEachMissedSlotTakesItsOwnFiles(t *testing.T) {
	r := newRig(t, "weft.toml", "[streams.ads]\nsource = 'inbox/*.csv'\nschedule = '0 6 * * *'")
	r.start()
	r.awaitSlots("")
	r.awaitLog("no new file")
	r.deliver("inbox/6.csv", "id\n6\n", january(6, 5))
	r.deliver("inbox/8.csv", "id\n8\n", january(8, 5))
	r.deliver("inbox/9.csv", "id\n9\n", january(9, 7))
	r.setClock(january(9, 8))
	r.awaitSlots("")
	r.wantDays("ads", "6 8 9")
}
