package web

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
)

// hostile leaves a mark on its window if a browser takes it for markup, also in an attribute or a title.
const hostile = `'"></title><script>ran=true</script>`

// newHostileSample has that text in a cell, a key, a column name, a tag, a script, a parameter and errors.
func newHostileSample(t *testing.T) *sample {
	t.Helper()
	s := newSample(t, map[string]string{
		"weft.toml": fmt.Sprintf("[streams.right]\n[streams.tagged]\n[streams.left]\nscripts = ['left.weft']\nparams = {p = %q}", hostile),
		"left.weft": "# " + hostile + "\n" + `join(how = "left", streams = ["right"], keys = [0])` + "\nselect({N} > 0)",
	})
	quoted := `"` + strings.ReplaceAll(hostile, `"`, `""`)
	s.fetch("right", 1, quoted+` column",M`+"\nother,1\n")
	s.fetch("left", 1, quoted+` column",N`+"\n"+quoted+` cell that is long enough for a tooltip",1`+"\n")
	s.fetchFailing("left", 2, quoted+` column",N`+"\nother,"+quoted+"\"\n")
	s.slots = []agenda.Slot{{Stream: "left", At: day(3), State: agenda.Failed, Error: hostile}}

	// No command accepts such a tag, but another program may write to the store.
	writer, err := s.Library.Store.Lock(t.Context(), "tagged")
	must(t, err)
	defer writer.Close()
	draft, err := writer.Begin(0)
	must(t, err)
	defer draft.Close()
	run := engine.NewRun(t.Context(), engine.Limits{})
	defer run.Close()
	source, err := s.Extract("right")
	must(t, err)
	draft.Date, draft.Tags = day(1), []string{hostile + " tag"}
	draft.Received = extracts.Received{Name: hostile, Kept: "nowhere"}
	must(t, draft.Write(run, source.Table()))
	must(t, draft.Commit(t.Context()))
	return s
}

func needChromium(t *testing.T) string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil || testing.Short() {
		t.Skip("this needs chromium on PATH, and no -short")
	}
	return chromium
}

func TestInBrowser(t *testing.T) {
	chromium := needChromium(t)
	query := url.QueryEscape(hostile)
	texts := map[string]string{
		"/":                                   hostile + " tag",
		"/?q=" + query:                        hostile,
		"/graph":                              "tagged",
		"/schedule":                           hostile,
		"/streams/left":                       "Left rows matched",
		"/streams/tagged?tag=" + query:        hostile,
		"/streams/" + url.PathEscape(hostile): "<script>",
		"/extracts/left@1":                    "p = " + hostile,
		"/extracts/left@2":                    "<script>",
		"/extracts/tagged@1":                  hostile + " tag",
		"/data/left@1":                        hostile + " cell",
		"/data/left@1?q=" + query:             hostile + " column",
		"/lineage/tagged@1":                   "<script>",
	}
	// The policy is lifted, so that escaping alone must hold. Two pages that escape nothing show that the test can
	// see a script run, and that the policy would have stopped it.
	mux := http.NewServeMux()
	page := newHostileSample(t).page
	mux.Handle("/", withPolicy("", page))
	careless := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>", hostile) })
	mux.Handle("/careless", careless)
	mux.Handle("/careless-with-policy", withPolicy(framablePolicy(), careless))
	mux.Handle("/graph", withPolicy(framablePolicy(), page)) // the policy must let the style sheet through

	seen := browse(t, chromium, mux, append(slices.Collect(maps.Keys(texts)), "/careless", "/careless-with-policy"))
	if !seen["/careless"].Ran || seen["/careless-with-policy"].Ran || seen["/careless-with-policy"].Scripts != 1 {
		t.Errorf("without the policy: %+v; with it: %+v", seen["/careless"], seen["/careless-with-policy"])
	}
	for path, text := range texts {
		if got := seen[path]; got.Ran || got.Scripts > 0 || !got.Styled || got.Overflows || !strings.Contains(got.Text, text) {
			t.Errorf("%s should show %q as styled text that fits, and is %+v", path, text, got)
		}
	}
}

func framablePolicy() string { return strings.Replace(securityPolicy, "frame-ancestors 'none'", "", 1) }

func withPolicy(policy string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		next.ServeHTTP(answer, r)
		maps.Copy(w.Header(), answer.Header())
		w.Header().Set("Content-Security-Policy", policy)
		_, _ = answer.Body.WriteTo(w)
	})
}

// sight is what a browser made of a page.
type sight struct {
	Text                   string
	Scripts                int
	Ran, Styled, Overflows bool
}

// inspector replaces its frames with a report on each.
const inspector = `<script>
onload = () => {
	const seen = {};
	for (const frame of document.querySelectorAll("iframe")) {
		const page = frame.contentDocument, view = frame.contentWindow;
		seen[frame.getAttribute("src")] = {
			text: page.body.innerText,
			scripts: page.scripts.length,
			ran: view.ran,
			styled: view.getComputedStyle(page.body).margin == "0px",
			overflows: seen[frame.getAttribute("src")]?.overflows || page.documentElement.scrollWidth > view.innerWidth,
		};
	}
	document.body.textContent = JSON.stringify(seen);
};
</script>`

// browse opens pages in frames of a desktop's and a phone's width, so that one start of the browser sees them all.
func browse(t *testing.T, chromium string, mux *http.ServeMux, paths []string) map[string]sight {
	t.Helper()
	mux.HandleFunc("/inspector", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html>", inspector)
		for _, path := range paths {
			fmt.Fprintf(w, `<iframe width="1280" src="%s"></iframe><iframe width="390" src="%[1]s"></iframe>`, html.EscapeString(path))
		}
	})
	return report[map[string]sight](t, chromium, mux)
}

// report returns the JSON that /inspector leaves in its body.
func report[T any](t *testing.T, chromium string, mux *http.ServeMux) (seen T) {
	t.Helper()
	server := httptest.NewServer(mux)
	defer server.Close()

	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(flags, server.URL+"/inspector")...).Output()
	must(t, err)
	_, body, _ := strings.Cut(string(dom), "<body>")
	if err := json.Unmarshal([]byte(words(body)), &seen); err != nil {
		t.Fatalf("%v in %s", err, dom)
	}
	return seen
}
