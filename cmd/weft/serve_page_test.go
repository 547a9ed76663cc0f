//go:build unix

package main

import (
	"database/sql"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
)

// page signs in as a browser does, with the token as the password.
func (s serving) page(path, password string) (status int, challenge, text string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.address()+path, nil)
	s.check(err)
	request.SetBasicAuth("anyone", password)
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	s.check(err)
	return response.StatusCode, response.Header.Get("WWW-Authenticate"), string(body)
}

func (s serving) awaitPage(text string, present bool) (body string) {
	s.t.Helper()
	s.want("/healthz", "", http.StatusOK, "ok") // by now it has made its token
	s.await("a change of "+text, func() bool {
		_, _, body = s.page("/", s.storedToken())
		return strings.Contains(body, text) == present
	})
	return body
}

func TestSignIn(t *testing.T) {
	t.Parallel()
	s := newFolder(t, map[string]string{"weft.toml": "streams.ads = {}"}).serve()
	s.want("/healthz", "", http.StatusOK, "ok")
	for _, path := range []string{"/", "/streams/ads", "/static/style.css", "/?token=" + s.storedToken()} {
		status, challenge, body := s.page(path, "guess")
		if status != http.StatusUnauthorized || strings.Contains(body, "ads") || !strings.HasPrefix(challenge, "Basic ") {
			t.Errorf("%s does not ask for a password: %d %q", path, status, challenge)
		}
		if status, _, _ = s.page(path, s.storedToken()); status != http.StatusOK {
			t.Errorf("%s gives %d with the token", path, status)
		}
	}
}

func TestThePageTellsOfAWrongEdit(t *testing.T) {
	t.Parallel()
	const settings, notice = "[streams.ads]\nscripts = ['ads.weft']\n", "the old version of the project is still in force"
	f := newFolder(t, map[string]string{"weft.toml": settings, "ads.weft": "head(1)"})
	s := f.serve()
	s.awaitPage("1 stream", true)
	for edit, want := range map[string]string{
		`shedule = "@daily"`: "shedule",
		`url = "https://weft:hunter2@example.test/?key=hunter2`:    "weft.toml:3",
		`url = "htps://weft:hunter2@example.test/?key=hunter2"`:    "url",
		`database = "postgre://weft:hunter2@example.test/a"`:       "database",
		`export = "sftq://weft:hunter2@example.test/a.csv"`:        "export",
		`export = "postgres://weft:hunter2@example.test/a"`:        "table",
		`source = "ftp://weft:hunter2@example.test/*.csv"`:         "source",
		`headers = { Authorization = "Bearer hunter2\nand more" }`: "headers",
	} {
		f.check(os.WriteFile(f.path("weft.toml"), []byte(settings+edit), 0o600))
		_, shown, _ := strings.Cut(s.awaitPage(notice, true), notice)
		if shown, _, _ = strings.Cut(shown, "<h1>"); !strings.Contains(shown, want) || strings.Contains(shown, "hunter2") {
			t.Errorf("after %s the notice is %s", edit, shown)
		}
		s.want("/streams/ads", f.storedToken(), http.StatusOK, notice)
		f.check(os.WriteFile(f.path("weft.toml"), []byte(settings), 0o600))
		s.awaitPage(notice, false)
	}
	f.check(os.WriteFile(f.path("ads.weft"), []byte("head(1"), 0o600))
	s.want("/", f.storedToken(), http.StatusOK, "ads.weft:1:")
}

func TestThePageWhilePostgreSQLIsDown(t *testing.T) {
	t.Parallel()
	const notice = "cannot reach its queue"
	f := newFolder(t, map[string]string{"weft.toml": "streams.ads = {}"})
	f.weft("A\nstored\n", "fetch", "ads", "-")
	database := newDatabase(f)
	s := f.serve("WEFT_DATABASE=" + database)
	s.awaitPage(notice, false)

	// Other tests share the server, so only this database goes down.
	admin, err := sql.Open("pgx", os.Getenv("WEFT_TEST_DATABASE"))
	f.check(err)
	defer admin.Close()
	address, err := url.Parse(database)
	f.check(err)
	name := strings.TrimPrefix(address.Path, "/")
	_, err = admin.ExecContext(t.Context(), "ALTER DATABASE "+name+" ALLOW_CONNECTIONS false")
	f.check(err)
	_, err = admin.ExecContext(t.Context(), "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1", name)
	f.check(err)

	s.awaitPage(notice, true)
	for _, path := range []string{"/graph", "/schedule", "/streams/ads", "/extracts/ads@1", "/lineage/ads@1"} {
		s.want(path, f.storedToken(), http.StatusOK, notice)
	}
	s.want("/data/ads@1", f.storedToken(), http.StatusOK, "stored")
	_, err = admin.ExecContext(t.Context(), "ALTER DATABASE "+name+" ALLOW_CONNECTIONS true")
	f.check(err)
	s.awaitPage(notice, false)
}

func TestShowGivesTheLineageOfOneRevision(t *testing.T) {
	t.Parallel()
	f := newFolder(t, map[string]string{
		"weft.toml":  "[streams]\nprices = {}\nother = {}\nsales = { scripts = ['sales.weft'] }",
		"sales.weft": `join(how = "left", streams = ["prices"], keys = ["ID"])`,
	})
	for _, stream := range []string{"prices", "other", "sales"} {
		f.weft("ID,"+stream+"\na,1\n", "fetch", stream, "-")
	}
	f.weft("", "rerun", "prices@1")
	if shown := f.weft("", "show", "prices@1.2"); strings.Contains(shown, "went into") {
		t.Errorf("nothing was built from the new revision, yet it shows\n%s", shown)
	}
	f.check(os.WriteFile(f.path("data/other/journal"), []byte("not a journal\n"), 0o600))
	if shown := f.weft("", "show", "prices@1.1"); !strings.Contains(shown, "went into   sales@1.1") || !strings.Contains(shown, "other") {
		t.Errorf("it should name the reader and the damaged stream, and shows\n%s", shown)
	}
}
