//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/database"
	"github.com/weft/weft/cmd/weft/internal/database/databasetest"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

// folder is a temporary folder in which weft runs as a process of its own.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T, files map[string]string) folder {
	f := folder{t, t.TempDir()}
	for name, text := range files {
		f.check(os.WriteFile(f.path(name), []byte(text), 0o600))
	}
	return f
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) command(input string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(f.t.Context(), "weft", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = f.dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0"), new(bytes.Buffer)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	return cmd
}

// weft returns the standard output of a call that must succeed.
func (f folder) weft(input string, args ...string) string {
	cmd := f.command(input, args...)
	out, err := cmd.Output()
	if err != nil {
		f.t.Errorf("weft %v: %v\n%s", args, err, cmd.Stderr)
	}
	return string(out)
}

// stored returns the data of each of a stream's extracts, by number.
func (f folder) stored(stream string) map[int]string {
	p, err := project.Open(f.dir)
	f.check(err)
	entries, err := entriesOf(p, stream)
	f.check(err)
	all := map[int]string{}
	for _, e := range entries {
		x, err := p.Extract(extracts.Name(stream, e.Number))
		f.check(err)
		data, err := os.ReadFile(filepath.Join(x.Folder(), "data.csv"))
		f.check(err)
		all[e.Number] = string(data)
	}
	return all
}

// rowsOf returns a file that no other fetch has.
func rowsOf(fetch, rows int) string {
	return "Fetch,Text\n" + strings.Repeat(fmt.Sprintf("%d,some text\n", fetch), rows)
}

// committed returns the number of the extract that `weft fetch --json` reported, or 0.
func committed(output string) int {
	var outcomes []fetch.Outcome
	if json.Unmarshal([]byte(output), &outcomes) != nil || len(outcomes) == 0 {
		return 0
	}
	return outcomes[0].Number
}

const withComputed = "streams.ads = {}\nstreams.copy = { from = 'ads' }"

func TestKillsAtRandomMomentsLeaveWholeExtractsOnly(t *testing.T) {
	const rows = 2000
	wantKills := 220
	if testing.Short() {
		wantKills = 20
	}
	f, random := newFolder(t, map[string]string{"weft.toml": withComputed}), rand.New(rand.NewPCG(1, 2))
	acknowledged := map[int]int{}
	// The window follows the time that a fetch takes here, so that kills land all over it and some fetches finish.
	window := 20 * time.Millisecond
	for fetch, kills := 1, 0; kills < wantKills || len(acknowledged) < 3; fetch++ {
		var output strings.Builder
		cmd := f.command(rowsOf(fetch, rows), "fetch", "ads", "-", "--json")
		cmd.Stdout = &output
		f.check(cmd.Start())
		timer := time.AfterFunc(time.Duration(random.Int64N(int64(window))), func() { _ = cmd.Process.Kill() })
		status := exitStatus(cmd.Wait())
		timer.Stop()
		switch status {
		case 0:
			acknowledged[committed(output.String())], window = fetch, window*9/10
		case -1:
			kills, window = kills+1, window*103/100
		default:
			t.Fatalf("after %d kills: %s", kills, cmd.Stderr)
		}
	}
	f.weft("", "verify")
	stored := f.stored("ads")
	for number, fetch := range acknowledged {
		if stored[number] != rowsOf(fetch, rows) {
			t.Errorf("ads@%d was acknowledged, and is not the file of fetch %d", number, fetch)
		}
	}
	for _, extracts := range []map[int]string{stored, f.stored("copy")} {
		for number, data := range extracts {
			var fetch int
			if _, err := fmt.Sscanf(data, "Fetch,Text\n%d", &fetch); err != nil || data != rowsOf(fetch, rows) {
				t.Errorf("extract %d is not whole", number)
			}
		}
	}
	f.weft(rowsOf(0, 1), "fetch", "ads", "-")
	if left, _ := filepath.Glob(f.path("data/*/staging/*")); len(left) > 0 || f.weft("", "export", "copy") != rowsOf(0, 1) {
		t.Errorf("the next fetch left %v, or did not refresh the computed stream", left)
	}
	t.Logf("%d fetches were acknowledged, and %d more were killed after their commit", len(acknowledged), len(stored)-len(acknowledged))
}

// atOnce returns the results of n calls that run at the same time.
func atOnce(n int, call func(i int) int) []int {
	results := make([]int, n)
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { results[i] = call(i) })
	}
	all.Wait()
	return results
}

func TestSixteenFetchesAtOnceLoseNothingAndShareNoNumber(t *testing.T) {
	f := newFolder(t, map[string]string{"weft.toml": withComputed})
	numbers := atOnce(16, func(i int) int { return committed(f.weft(rowsOf(i, 100), "fetch", "ads", "-", "--json")) })
	stored := f.stored("ads")
	for i, number := range numbers {
		if stored[number] != rowsOf(i, 100) {
			t.Errorf("ads@%d is not the file of fetch %d", number, i)
		}
	}
	if len(stored) != 16 || f.weft("", "export", "copy") != stored[16] {
		t.Errorf("there are %d extracts, or the computed stream is behind", len(stored))
	}
	f.weft("", "verify")
}

func TestOneSlotFetchedEightTimesAtOnceIsCommittedOnce(t *testing.T) {
	f := newFolder(t, map[string]string{"weft.toml": withComputed})
	numbers := atOnce(8, func(int) int {
		return committed(f.weft(rowsOf(1, 100), "fetch", "ads", "-", "--json", "--scheduled", "--at", "2026-01-05T06:00:00Z"))
	})
	if fmt.Sprint(numbers) != "[1 1 1 1 1 1 1 1]" || len(f.stored("ads")) != 1 || len(f.stored("copy")) != 1 {
		t.Errorf("got the numbers %v", numbers)
	}
}

func TestAnInterruptWhileBlockedOnAPipeLeavesNothing(t *testing.T) {
	for name, args := range map[string]string{
		"run":    "run copy.weft - -o out.csv",
		"stream": "run append.weft in.csv --stream more=/dev/stdin -o out.csv",
		"fetch":  "fetch ads -",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFolder(t, map[string]string{
				"weft.toml": "[streams.ads]", "copy.weft": "", "append.weft": `append(streams = ["more"])`, "in.csv": rowsOf(1, 1),
			})
			cmd := f.command("", strings.Fields(args)...)
			pipe, err := cmd.StdinPipe()
			f.check(err)
			f.check(cmd.Start())
			// This is far more than a pipe holds, so the run is under way when the write returns.
			_, err = io.WriteString(pipe, rowsOf(1, 500_000))
			f.check(err)
			f.check(cmd.Process.Signal(os.Interrupt))
			if status := exitStatus(cmd.Wait()); status != 130 {
				t.Errorf("the exit status is %d: %s", status, cmd.Stderr)
			}
			for _, pattern := range []string{"*out*", "data/ads/staging/*", "data/ads/0*"} {
				if left, _ := filepath.Glob(f.path(pattern)); len(left) > 0 {
					t.Errorf("left %v", left)
				}
			}
		})
	}
}

func TestAClosedPipeHidesNoFailure(t *testing.T) {
	f := newFolder(t, map[string]string{
		"weft.toml": "[streams.ads]\nscripts = ['bad.weft']\n", "bad.weft": "select(", "loose.weft": "head( 1 )",
	})
	reader, writer, err := os.Pipe()
	f.check(err)
	f.check(reader.Close())
	defer writer.Close()
	for call, want := range map[string]int{"check": 2, "fmt --check loose.weft": 1, "status": 1, "list": 0} {
		cmd := f.command("", append(strings.Fields(call), "--json")...)
		cmd.Stdout = writer
		if status := exitStatus(cmd.Run()); status != want {
			t.Errorf("weft %s: the exit status is %d, want %d: %s", call, status, want, cmd.Stderr)
		}
	}
}

func TestAListingThatCannotBeWrittenFails(t *testing.T) {
	cmd := newFolder(t, map[string]string{"weft.toml": "[streams.ads]\n"}).command("", "list")
	readOnly, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer readOnly.Close()
	cmd.Stdout = readOnly
	if status := exitStatus(cmd.Run()); status != 1 {
		t.Errorf("the exit status is %d: %s", status, cmd.Stderr)
	}
}

func TestALoadFailsIfTheServerDropsItsConnection(t *testing.T) {
	address := databasetest.New(t, database.Postgres)
	f := newFolder(t, map[string]string{"copy.weft": ""})
	load := []string{"run", "copy.weft", "-", "-o", address, "--table-name", "ads"}
	f.weft(rowsOf(1, 10), load...)
	cmd := f.command("", load...)
	input, err := cmd.StdinPipe()
	f.check(err)
	f.check(cmd.Start())
	_, err = io.WriteString(input, rowsOf(1, 500_000))
	f.check(err)
	// Its last statement before it waits for the rest of its rows.
	const drop = `SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
		WHERE datname = current_database() AND state = 'idle in transaction' AND query LIKE '%"ads" LIMIT 1'`
	for deadline := time.Now().Add(time.Minute); len(databasetest.Texts(t, address, drop)) == 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the load has not begun")
		}
	}
	f.check(input.Close())
	if status := exitStatus(cmd.Wait()); status != 1 || !strings.Contains(fmt.Sprint(cmd.Stderr), "cannot load table ads") {
		t.Errorf("the exit status is %d: %s", status, cmd.Stderr)
	}
}

func TestAReaderThatStopsOrStallsEndsTheRun(t *testing.T) {
	f := newFolder(t, map[string]string{"copy.weft": "", "in.csv": rowsOf(1, 200_000)})
	start := func() (*exec.Cmd, io.Closer) {
		cmd := f.command("", "run", "copy.weft", "in.csv")
		pipe, err := cmd.StdoutPipe()
		f.check(err)
		f.check(cmd.Start())
		_, err = io.ReadFull(pipe, make([]byte, 100))
		f.check(err)
		return cmd, pipe
	}
	cmd, pipe := start()
	f.check(pipe.Close())
	if err := cmd.Wait(); err != nil || fmt.Sprint(cmd.Stderr) != "" {
		t.Errorf("a closed pipe gave %v: %s", err, cmd.Stderr)
	}
	cmd, _ = start()
	f.check(cmd.Process.Signal(syscall.SIGTERM))
	if status := exitStatus(cmd.Wait()); status != 143 {
		t.Errorf("the exit status is %d: %s", status, cmd.Stderr)
	}
}
