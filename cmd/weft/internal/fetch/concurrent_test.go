package fetch_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/backlog"
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/extracts"
)

func TestAJoinDuringUpkeepIsRightOrFailsCleanly(t *testing.T) {
	p := newProject(t, `
		streams.ads = { scripts = ["ads.weft"], keep_days = 1 }
		streams.report = { scripts = ["join.weft"] }
	`, "ads.weft", "addfield({Extract} = meta.extract)", "join.weft", `join(how = "left", streams = ["ads"], keys = ["Key"])`)
	p.skipSyncs()
	old := fetch.Request{Stream: "ads", At: at("2020-01-01T00:00:00Z")}
	must(p.fetch(old, "Key\nk\n"))

	ctx, stop := context.WithCancel(t.Context())
	var upkeep sync.WaitGroup
	repeat := func(do func() error) {
		upkeep.Go(func() {
			for ctx.Err() == nil {
				if err := do(); !cleanFailure(err) {
					t.Errorf("upkeep: %v", err)
				}
				time.Sleep(3 * time.Millisecond)
			}
		})
	}
	repeat(func() error { _, err := p.fetch(old, "Key\nk\n"); return err })
	repeat(func() error { _, err := backlog.Prune(ctx, p.Project, false); return err })
	repeat(func() error { _, err := fetch.Rerun(ctx, p.Project, "ads", false, fetch.Options{}); return err })
	repeat(func() error {
		ref, err := p.Own("ads@latest")
		if err != nil {
			return err
		}
		return p.Library.Store.Delete(ctx, ref)
	})
	for joined := 0; joined < 15 && !t.Failed(); {
		if _, err := p.fetch(fetch.Request{Stream: "report"}, "Key\nk\n"); err == nil {
			joined++
			wantTraceable(p)
		} else if !cleanFailure(err) {
			t.Errorf("join: %v", err)
		}
	}
	stop()
	upkeep.Wait()
	p.wantSound()
}

func cleanFailure(err error) bool {
	needed := err != nil && strings.Contains(err.Error(), "cannot be deleted, because")
	_, none := errors.AsType[*extracts.NoExtractError](err)
	return err == nil || needed || none || errors.Is(err, extracts.ErrDeleted) || errors.Is(err, extracts.ErrNotFound) ||
		errors.Is(err, context.Canceled) || strings.Contains(err.Error(), "no completed extract")
}

// wantTraceable checks that the latest report holds the rows of the extract that it names, which is still there.
func wantTraceable(p testProject) {
	used := must(p.Extract("report")).Inputs[0].Extracts[0]
	rows := fmt.Sprintf("Key,Extract\nk,%d\n", used.Number)
	want(p.t, must(p.data("report")), rows)
	want(p.t, must(p.data(fmt.Sprintf("%s.%d", used.Name, used.Revision))), rows)
}

func TestDeltaFetchesAtOnceDeliverEachRowOnce(t *testing.T) {
	p := newProject(t, `streams.ads.scripts = ["s.weft"]`, "s.weft", `delta(["Key"])`)
	var fetches sync.WaitGroup
	for range 6 {
		fetches.Go(func() { must(p.fetch(ads, "Key\na\nb\n")) })
	}
	fetches.Wait()
	var rows []int64
	for _, e := range must(must(p.Library.View("ads")).Entries()) {
		rows = append(rows, e.Rows)
	}
	want(t, fmt.Sprint(rows), "[0 0 0 0 0 2]")
}

func TestWaitingForALockCanBeInterrupted(t *testing.T) {
	p := newProject(t, "[streams.ads]")
	holder := must(p.Library.Store.Lock(t.Context(), "ads"))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := fetch.Run(ctx, p.Project, fetch.Request{Stream: "ads", File: p.Path(config.FileName)})
	wantError(t, err, context.DeadlineExceeded.Error())
	holder.Close()
	want(t, must(p.fetch(ads, "N\n1\n")), "ads@1 completed")
}
