package scheduler

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
)

// quickTiming is short where a test waits, and long where only a slow machine would run out of time.
var quickTiming = timing{
	tick: 50 * time.Millisecond, firstPause: 30 * time.Millisecond, maxPause: 100 * time.Millisecond, grace: 100 * time.Millisecond,
	deadAfter: math.MaxInt, unhealthyAfter: time.Hour, stopLimit: time.Minute,
}

// january returns a time in January 2026.
func january(day, hour int) time.Time { return time.Date(2026, 1, day, hour, 0, 0, 0, time.UTC) }

// rig is a project with a clock, a server for its url sources, and a worker on SQLite that can be stopped and started.
type rig struct {
	*testing.T
	*Scheduler
	dir, url string
	stop     func()
	timing   timing // for the next start

	mu       sync.Mutex
	now      time.Time
	answers  map[string]int // by stream: an HTTP status, or hang
	requests map[string]int
	written  bytes.Buffer
}

const hang = -1

// newRig writes the files, given as names and texts in turn, in which URL stands for the server.
func newRig(t *testing.T, files ...string) *rig {
	t.Parallel()
	r := &rig{T: t, dir: t.TempDir(), now: january(5, 7), answers: map[string]int{}, requests: map[string]int{}}
	r.timing = quickTiming
	server := httptest.NewServer(http.HandlerFunc(r.serveSource))
	t.Cleanup(server.Close)
	r.url = server.URL
	for pair := range slices.Chunk(files, 2) {
		r.write(pair[0], pair[1])
	}
	return r
}

func (r *rig) serveSource(w http.ResponseWriter, request *http.Request) {
	stream := strings.Trim(request.URL.Path, "/")
	r.mu.Lock()
	r.requests[stream]++
	answer := r.answers[stream]
	r.mu.Unlock()
	switch answer {
	case 0:
		fmt.Fprintf(w, "id,%s\n1,x\n", stream)
	case hang:
		<-request.Context().Done()
	default:
		if answer == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "7230") // the seconds past two hours are for a slow machine
		} else if answer >= http.StatusInternalServerError {
			w.Header().Set("Retry-After", "0") // or the fetch itself would try again for many seconds
		}
		w.WriteHeader(answer)
	}
}

func locked[T any](r *rig, get func() T) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	return get()
}

func (r *rig) answer(stream string, status int) {
	locked(r, func() any { r.answers[stream] = status; return nil })
}

func (r *rig) asked(stream string) int { return locked(r, func() int { return r.requests[stream] }) }

func (r *rig) setClock(now time.Time) { locked(r, func() any { r.now = now; return nil }) }

func (r *rig) logged() string { return locked(r, r.written.String) }

// Write takes the worker's log.
func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.written.Write(line)
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(name, text string) {
	path := filepath.Join(r.dir, name)
	r.check(os.MkdirAll(filepath.Dir(path), fs.ModePerm))
	r.check(os.WriteFile(path+".tmp", []byte(strings.ReplaceAll(text, "URL", r.url)), 0o666))
	r.check(os.Rename(path+".tmp", path)) // so that the worker never sees half of it
}

// deliver writes a file as if that had been done at a time.
func (r *rig) deliver(name, text string, at time.Time) {
	r.write(name+".part", text)
	path := filepath.Join(r.dir, name)
	r.check(os.Chtimes(path+".part", at, at))
	r.check(os.Rename(path+".part", path))
}

func (r *rig) project() *project.Project {
	p := must(project.Open(r.dir))
	p.Now = func() time.Time { return locked(r, func() time.Time { return r.now }) }
	return p
}

func (r *rig) fetchByHand(f fetch.Request) {
	r.Helper()
	_, err := fetch.Run(r.Context(), r.project(), f)
	r.check(err)
}

func (r *rig) start() {
	s := must(open(r.Context(), r.project(), Options{Log: slog.New(slog.NewTextHandler(r, nil))}, r.timing))
	ctx, cancel := context.WithCancel(context.Background())
	ready, ended := make(chan struct{}), make(chan error, 1)
	go func() { ended <- s.Run(ctx, func() { close(ready) }) }()
	select {
	case <-ready:
	case err := <-ended:
		r.Fatal(err)
	}
	r.Scheduler, r.stop = s, sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			r.Error(err)
		}
		r.check(s.Close())
	})
	r.Cleanup(r.stop)
}

// await waits until get gives want.
func (r *rig) await(want string, get func() string) {
	r.Helper()
	for deadline := time.Now().Add(2 * time.Minute); get() != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("got %q, want %q; the log:\n%s", get(), want, r.logged())
		}
	}
}

func (r *rig) awaitLog(text string) {
	r.Helper()
	r.await("true", func() string { return fmt.Sprint(strings.Contains(r.logged(), text)) })
}

func (r *rig) awaitRounds(n int) {
	r.Helper()
	for range n {
		seen := r.lastPlan.Load()
		r.await("true", func() string { return fmt.Sprint(r.lastPlan.Load() != seen) })
	}
}

// awaitSlots waits until a round after now leaves these slots open, written as "STREAM DAY STATE [INPUT]; ...".
func (r *rig) awaitSlots(want string) {
	r.Helper()
	r.awaitRounds(2) // the first may have begun before now
	r.await(want, func() string {
		var lines []string
		last := r.lastPlan.Load()
		for _, s := range last.open {
			if !s.At.After(last.now) {
				lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %d %s %v", s.Stream, s.At.Day(), s.State, s.WaitsFor), " []"))
			}
		}
		return strings.Join(lines, "; ")
	})
}

// extracts returns a stream's extracts in the order of their numbers.
func (r *rig) extracts(stream string) []*extracts.Extract {
	view := must(r.project().Library.View(stream))
	entries := must(view.Entries())
	slices.SortFunc(entries, func(a, b extracts.Entry) int { return a.Number - b.Number })
	var all []*extracts.Extract
	for _, e := range entries {
		all = append(all, must(view.Extract(e.Number, 0)))
	}
	return all
}

// days describes a stream's extracts by their days: 5 is plain, 5! has failed, and 5<4 has read an extract of the 4th.
func (r *rig) days(stream string) string {
	var words []string
	for _, x := range r.extracts(stream) {
		word := fmt.Sprint(x.Date.Day())
		if x.Status == extracts.Failed {
			words = append(words, word+"!")
			continue
		}
		for _, input := range x.Inputs {
			word += fmt.Sprint("<", input.Extracts[0].Date.Day())
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (r *rig) wantDays(stream, want string) {
	r.Helper()
	if got := r.days(stream); got != want {
		r.Fatalf("%s has %q, want %q; the log:\n%s", stream, got, want, r.logged())
	}
}

func (r *rig) wantAsked(stream string, want int) {
	r.Helper()
	if got := r.asked(stream); got != want {
		r.Fatalf("the source of %s was asked %d times, want %d; the log:\n%s", stream, got, want, r.logged())
	}
}

func (r *rig) get(handler http.HandlerFunc) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler(response, httptest.NewRequest(http.MethodGet, "/", nil))
	return response
}

func (r *rig) wantMetrics(lines ...string) {
	r.Helper()
	got := r.get(r.Metrics).Body.String()
	for _, line := range lines {
		if !strings.Contains(got, "\n"+line+"\n") {
			r.Errorf("no line %s in\n%s", line, got)
		}
	}
}

// daily declares a stream that is fetched from the rig's server at 06:00.
func daily(name string, settings ...string) string {
	if !strings.Contains(strings.Join(settings, ""), "catch_up") {
		settings = append(settings, "catch_up = 100")
	}
	return fmt.Sprintf("[streams.%s]\nurl = 'URL/%[1]s'\nschedule = '0 6 * * *'\n%s\n", name, strings.Join(settings, "\n"))
}

func joinWith(stream string) string {
	return fmt.Sprintf("join(streams = [%q], keys = [\"id\"], how = \"left\")\n", stream)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
