package web

import (
	"context"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/agenda"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/project"
)

// day returns six in the morning, in UTC, of a day in January 2026.
func day(n int) time.Time { return time.Date(2026, 1, n, 6, 0, 0, 0, time.UTC) }

// sample is a project and its page.
type sample struct {
	*project.Project
	t     *testing.T
	slots []agenda.Slot
	page  http.Handler
}

func newSample(t *testing.T, files map[string]string) *sample {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	p, err := project.Open(dir)
	must(t, err)
	p.Now = func() time.Time { return day(10) }
	s := &sample{Project: p, t: t}
	s.page = Handler(p, Options{Schedule: func(context.Context) ([]agenda.Slot, error) { return s.slots, nil }})
	return s
}

// newShop has sales, which joins prices and feeds totals. Of its three fetches, the second failed.
func newShop(t *testing.T) *sample {
	t.Helper()
	s := newSample(t, map[string]string{
		"weft.toml": `timezone = "Europe/Vienna"
			[streams.prices]
			url = "https://example.test/prices?key=hunter2"
			schedule = "0 7 * * *"
			[streams.sales]
			command = ["pull", "--password", "hunter2"]
			schedule = "0 7 * * *"
			scripts = ["sales.weft"]
			[streams.totals]
			from = "sales"
			[streams.unused]`,
		"sales.weft": `join(how = "left", streams = ["prices"], keys = ["ID"])
			expect({Units} < 9, "too many", action = "warn")
			expect(unique = ["ID"])`,
	})
	s.fetch("prices", 1, "ID,Price\na,1\nb,2\nc,3\nz,4\n")
	s.fetch("sales", 1, "ID,Units\na,1\nb,2\n", "first")
	s.fetchFailing("sales", 2, "ID,Units\na,some\n")
	s.fetch("sales", 3, "ID,Units\na,1\nb,2\nc,10\nd,4\n")
	return s
}

func (s *sample) try(stream string, n int, csv string, tags ...string) error {
	_, err := fetch.Run(s.t.Context(), s.Project, fetch.Request{
		Stream: stream, File: "report.csv", Input: strings.NewReader(csv), At: day(n), Scheduled: true, Tags: tags,
	})
	return err
}

func (s *sample) fetch(stream string, n int, csv string, tags ...string) {
	s.t.Helper()
	must(s.t, s.try(stream, n, csv, tags...))
}

func (s *sample) fetchFailing(stream string, n int, csv string) {
	s.t.Helper()
	if s.try(stream, n, csv) == nil {
		s.t.Fatalf("the fetch of %s did not fail", stream)
	}
}

func (s *sample) request(method, path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	s.page.ServeHTTP(answer, httptest.NewRequest(method, path, nil))
	return answer
}

// markup returns a view that must be there.
func (s *sample) markup(path string) string {
	s.t.Helper()
	answer := s.request(http.MethodGet, path)
	if answer.Code != http.StatusOK {
		s.t.Fatalf("%s: status %d: %s", path, answer.Code, words(answer.Body.String()))
	}
	return answer.Body.String()
}

// shows checks that a view has these phrases, in this order.
func (s *sample) shows(path string, phrases ...string) {
	s.t.Helper()
	text := words(s.markup(path))
	rest := text
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found {
			s.t.Errorf("%s lacks %q, or has it too early, in\n%s", path, phrase, text)
			return
		}
	}
}

func (s *sample) hides(path, phrase string) {
	s.t.Helper()
	if text := words(s.markup(path)); strings.Contains(text, phrase) {
		s.t.Errorf("%s has %q in\n%s", path, phrase, text)
	}
}

var tagPattern = regexp.MustCompile(`<[^>]*>`)

// words returns the text of a page, with one space wherever it has tags or white space.
func words(markup string) string {
	return html.UnescapeString(strings.Join(strings.Fields(tagPattern.ReplaceAllString(markup, " ")), " "))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
