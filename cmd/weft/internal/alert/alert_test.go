package alert

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/project"
)

func TestTextHasNoMentionOrLink(t *testing.T) {
	live := regexp.MustCompile(`<|[@#&]\w|\]\(|://|mailto:\w|\pL[.。]\pL|[*\x60\x1b\x{202e}]`)
	for _, cell := range []string{
		"<!channel>", "<@U024BE7LH>", "<https://example.com|pay here>", "@everyone", "#general", "[pay](//example.com)", "www.example.com",
		"mailto:a@example.com", "bücher。example", "&#64;here", "<at>All</at>", "*bold* `code`", "\x1b[2J\u202e",
	} {
		if text := inert(cell); live.MatchString(text) {
			t.Errorf("%q stays live as %q", cell, text)
		}
	}
	if plain := "ads_eu has failed.\nline 3: 1.5 > 1 at 06:00"; inert(plain) != plain {
		t.Errorf("plain text became %q", inert(plain))
	}
}

// receiver is a webhook that notes the events that it accepts, by path.
type receiver struct {
	mu     sync.Mutex
	status map[string]int
	events map[string]string
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if status := r.status[request.URL.Path]; status != 0 {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		return
	}
	var a Alert
	_ = json.NewDecoder(request.Body).Decode(&a)
	r.events[request.URL.Path] += fmt.Sprint(a.Stream, " ", a.Event, "; ")
}

func (r *receiver) want(t *testing.T, want string) {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := fmt.Sprint(r.events); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

const token = "/hooks/T0KEN-0f-the-chat"

func setUp(t *testing.T) (*project.Project, *receiver) {
	r := &receiver{status: map[string]int{}, events: map[string]string{}}
	server, dir := httptest.NewServer(r), t.TempDir()
	t.Cleanup(server.Close)
	must(t, os.WriteFile(filepath.Join(dir, "weft.toml"), fmt.Appendf(nil, `
		alerts = [{ webhook = "%s%s" }, { webhook = "%[1]s/acme", streams = ["acme_*"] }]
		streams = { acme_ads = { source = "in/*.csv" }, rates = {} }`, server.URL, token), 0o600))
	p, err := project.Open(dir)
	must(t, err)
	return p, r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAReceiverThatIsDownCatchesUp(t *testing.T) {
	for _, status := range []int{http.StatusServiceUnavailable, http.StatusFound} {
		p, r := setUp(t)
		r.status[token] = status
		down := errors.New("down")
		must(t, new(Monitor).Look(t.Context(), p, Fetch{Stream: "acme_ads", Err: down}, Fetch{Stream: "acme_ads"}, Fetch{Stream: "rates", Err: down}))
		err := new(Monitor).Send(t.Context(), p)
		stored, _ := os.ReadFile(folderOf(p).Path("record.json"))
		if err == nil || !strings.Contains(err.Error(), fmt.Sprint(status)) || strings.Contains(err.Error()+string(stored), "T0KEN") {
			t.Fatalf("the error is %v, and the record %s", err, stored)
		}
		r.want(t, "map[/acme:acme_ads failed; acme_ads recovered; ]")
		clear(r.status)
		var processes sync.WaitGroup
		for range 3 {
			processes.Go(func() { _ = new(Monitor).Send(t.Context(), p) })
		}
		processes.Wait()
		r.want(t, "map[/acme:acme_ads failed; acme_ads recovered;  "+token+":acme_ads failed; acme_ads recovered; rates failed; ]")
	}
}

func TestAnOldAlertIsGivenUp(t *testing.T) {
	p, r := setUp(t)
	must(t, new(Monitor).Look(t.Context(), p, Fetch{Stream: "rates", Err: errors.New("down")}))
	p.Now = func() time.Time { return time.Now().Add(maxAge + time.Hour) }
	if err := new(Monitor).Send(t.Context(), p); err == nil || !strings.Contains(err.Error(), "giving up 1 alert") {
		t.Errorf("the error is %v", err)
	}
	r.want(t, "map[]")
}

func TestAStoreThatCannotBeWrittenSilencesNothing(t *testing.T) {
	p, r := setUp(t)
	must(t, os.MkdirAll(p.StoreDir, 0o700))
	must(t, os.WriteFile(folderOf(p).Path("."), nil, 0o600))
	m := new(Monitor)
	for range 2 {
		if m.Look(t.Context(), p, Fetch{Stream: "rates", Err: errors.New("no space")}) == nil || m.Send(t.Context(), p) == nil {
			t.Error("nothing says that the record is not kept")
		}
	}
	r.want(t, "map["+token+":rates failed; ]")
}
