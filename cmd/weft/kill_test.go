//go:build unix

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

var killSeed = flag.Uint64("kill-seed", 1, "the seed of TestOneCommandMendsWhatKillsHaveLeft")

// Two chains: one from a history that is pruned, and one whose results are stacked.
const killedProject = `
streams.ads = { history = { by = "Date" }, keep_days = 20, export = "out/ads.csv" }
streams.blend = { from = "ads", scripts = ["blend.weft"], keep_days = 10, export = "out/blend.csv" }
streams.daily = { from = "blend", scripts = ["daily.weft"], keep_days = 10, export = "out/daily.csv" }
streams.rates = { export = "out/rates-{date}.csv" }
streams.scaled = { from = "rates", scripts = ["scaled.weft"], export = "out/scaled-{date}.csv" }
streams.total = { from = "scaled", scripts = ["total.weft"], export = "out/total.csv" }
`

func killedScripts(factor int) map[string]string {
	return map[string]string{
		"weft.toml":   killedProject,
		"blend.weft":  fmt.Sprintf("join(how = \"left\", streams = [\"rates\"], keys = [\"Account\"])\naddfield({Eur} = {Cost} * {Rate} * %d)", factor),
		"daily.weft":  `aggregate(by = ["Date"], {Eur} = sum({Eur}))`,
		"scaled.weft": fmt.Sprintf("addfield({Scaled} = {Rate} * %d)", factor),
		"total.weft":  "load([\"scaled\"], all = true, into = \"main\")\naggregate({Scaled} = sum({Scaled}))",
	}
}

// killer runs commands, and kills most of them somewhere on their way.
type killer struct {
	folder
	*rand.Rand
	today         time.Time
	factor, files int
	// windows has, by command, the time within which it is killed. That follows how long the command takes here.
	windows map[string]time.Duration
	kills   map[string]int
}

func (k *killer) day(ago int) string { return k.today.AddDate(0, 0, -ago).Format(time.DateOnly) }

// pull writes a new file for a slot, and returns the call that fetches it.
func (k *killer) pull(stream string, ago int) []string {
	k.files++
	name, text := fmt.Sprintf("%d.csv", k.files), fmt.Sprintf("Account,Rate\nA,%d\nB,%d\n", 1+k.IntN(9), 1+k.IntN(9))
	if stream == "ads" {
		text = "Date,Account,Cost\n"
		for i := range 60 {
			text += fmt.Sprintf("%s,%c,%d\n", k.day(ago+1+i%3), 'A'+i%2, k.IntN(1000))
		}
	}
	k.check(os.WriteFile(k.path(name), []byte(text), 0o600))
	return []string{"fetch", stream, name, "--at", k.day(ago), "--scheduled", "--replace"}
}

func (k *killer) kill(args ...string) {
	cmd, window := k.command("", args...), max(k.windows[args[0]], 5*time.Millisecond)
	k.check(cmd.Start())
	timer := time.AfterFunc(time.Duration(k.Int64N(int64(window))), func() { _ = cmd.Process.Kill() })
	switch status := exitStatus(cmd.Wait()); {
	case status == -1:
		k.kills[args[0]]++
		k.windows[args[0]] = window * 21 / 20
	case status == 0 || strings.Contains(fmt.Sprint(cmd.Stderr), "freed"):
		k.windows[args[0]] = window * 4 / 5
	default:
		k.t.Fatalf("weft %v: status %d\n%s", args, status, cmd.Stderr)
	}
	timer.Stop()
}

// compareWithRebuild feeds a fresh project the files that the store has taken, in date order.
func (k *killer) compareWithRebuild() {
	p, err := project.Open(k.dir)
	k.check(err)
	fresh := newFolder(k.t, killedScripts(k.factor))
	for _, stream := range []string{"rates", "ads"} {
		entries, err := entriesOf(p, stream)
		k.check(err)
		for _, e := range slices.Backward(entries) {
			if e.Status == extracts.Completed {
				fresh.weft("", "fetch", stream, k.path(e.Received.Name), "--at", e.Date.Format(time.RFC3339), "--scheduled")
			}
		}
	}
	files, err := os.ReadDir(fresh.path("out"))
	k.check(err)
	for _, file := range files {
		want, _ := os.ReadFile(fresh.path("out/" + file.Name()))
		if got, _ := os.ReadFile(k.path("out/" + file.Name())); string(got) != string(want) {
			k.t.Fatalf("after the kills %v, %s is\n%swant\n%s", k.kills, file.Name(), got, want)
		}
	}
	for _, stream := range p.Names() {
		if got, want := k.weft("", "export", stream), fresh.weft("", "export", stream); got != want {
			k.t.Fatalf("after the kills %v, %s holds\n%swant\n%s", k.kills, stream, got, want)
		}
	}
}

func TestOneCommandMendsWhatKillsHaveLeft(t *testing.T) {
	t.Parallel()
	wantKills := 200
	if testing.Short() {
		wantKills = 20
	}
	k := &killer{
		folder: newFolder(t, killedScripts(1)), Rand: rand.New(rand.NewPCG(*killSeed, 14)), today: time.Now().UTC(), factor: 1,
		windows: map[string]time.Duration{"fetch": 80 * time.Millisecond, "rerun": 200 * time.Millisecond, "prune": 40 * time.Millisecond},
		kills:   map[string]int{},
	}
	k.weft("", k.pull("rates", 3)...)
	k.weft("", k.pull("ads", 2)...)
	fetchAndPrune := func() {
		switch k.IntN(5) {
		case 0:
			k.kill("prune")
		case 1:
			k.kill(k.pull("rates", 1+k.IntN(6))...)
		default:
			k.kill(k.pull("ads", 1+2*k.IntN(16))...)
		}
	}
	all := func() int { return k.kills["fetch"] + k.kills["rerun"] + k.kills["prune"] }

	// While no script is edited, any fetch finishes what is due, even of a slot that is committed.
	for all() < wantKills/2 {
		fetchAndPrune()
	}
	k.weft("", "fetch", "ads", "2.csv", "--at", k.day(2), "--scheduled")
	k.compareWithRebuild()

	rerun := []string{"rerun", "--stale", "--since", k.day(18)} // older results need rows that may be freed
	for all() < wantKills || k.kills["rerun"] == 0 {
		if k.IntN(2) == 0 {
			fetchAndPrune()
			continue
		}
		k.factor += k.IntN(2)
		for name, text := range killedScripts(k.factor) {
			k.check(os.WriteFile(k.path(name), []byte(text), 0o600))
		}
		k.kill(rerun...)
	}
	k.weft("", rerun...)
	k.compareWithRebuild()
	k.weft("", "verify")
	t.Log("kills:", k.kills)
}
