package fetch_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/fetch"
	"github.com/weft/weft/cmd/weft/internal/source"
	"github.com/weft/weft/internal/history"
)

// apiProject has a stream with settings in which SERVER stands for a server of its own.
func apiProject(t *testing.T, settings string, handle http.HandlerFunc, files ...string) testProject {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return newProject(t, "[streams.ads]\n"+strings.ReplaceAll(settings, "SERVER", server.URL), files...)
}

// replies answers each request with the text for its query, or with the Link header that follows a space in that text.
func replies(pages map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, link, _ := strings.Cut(pages[r.URL.RawQuery], " Link: ")
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Link", link)
		fmt.Fprint(w, body)
	}
}

func TestPaging(t *testing.T) {
	const one, two = `{"data": [{"N": 1}], `, `{"data": [{"N": 2}]}`
	for name, c := range map[string]struct {
		settings    string
		pages       map[string]string
		want, error string
	}{
		"a relative link": {`next = "@odata.nextLink"`, map[string]string{"": one + `"@odata.nextLink": "?p=2"}`, "p=2": two}, "N\n1\n2\n", ""},
		"a number": {"next = 'page.next'\ncursor = 'p'", map[string]string{
			"": `{"data": [], "page": {"next": 12345678901234567890}}`, "p=12345678901234567890": one + `"page": {"next": null}}`,
		}, "N\n1\n", ""},
		"a header among others": {"", map[string]string{
			"": one + `"n": 0} Link: <?p=0,1>; rel="prev"; title="a, rel=next", <?p=2>; rel="last NEXT"`, "p=2": two,
		}, "N\n1\n2\n", ""},
		"only the first":     {`next = "none"`, map[string]string{"": one + `"has_more": true} Link: <?p=2>; rel=next`}, "N\n1\n", ""},
		"a loop":             {`next = "next"`, map[string]string{"": one + `"next": "/?"}`}, "", "page 2 is page 1 again"},
		"an ignored cursor":  {"next = 'to'\ncursor = 'p'", map[string]string{"": one + `"to": "a"}`, "p=a": one + `"to": "b"}`}, "", "page 2 is page 1"},
		"next is forgotten":  {"", map[string]string{"": one + `"paging": {"next": "?p=s3cret"}}`}, "", `further page at "paging.next"`},
		"next is misspelled": {`next = "next"`, map[string]string{"": one + `"nextPageToken": "s3cret"}`}, "", `at "nextPageToken"`},
		"cursor is missing":  {`next = "next"`, map[string]string{"": one + `"next": "s3cret"}`}, "", "set cursor"},
		"an error as a page": {`next = "next"`, map[string]string{"": one + `"next": "?p"}`, "p": `{"error": "s3cret"}`}, "", "page 2"},
		"a page is cut off":  {`next = "next"`, map[string]string{"": one + `"next": "?p"}`, "p": one}, "", "not valid"},
	} {
		t.Run(name, func(t *testing.T) {
			p := apiProject(t, "url = 'SERVER/'\nrecords = 'data'\n"+c.settings, replies(c.pages))
			made, err := p.fetch(ads, "")
			if c.error == "" {
				must(0, err)
				want(t, must(p.data("ads")), c.want)
				return
			}
			want(t, made, "")
			wantError(t, err, c.error)
			wantSourceFailure(p, err)
		})
	}
}

func TestAReplyThatWrapsItsRecordsIsNeverKept(t *testing.T) {
	p := apiProject(t, "url = 'SERVER/'", replies(map[string]string{"": `{"data": [{"N": 1}], "self": "?token=s3cret"}`}))
	_, err := p.fetch(ads, "")
	wantError(t, err, `set records = "data"`)
	wantSourceFailure(p, err)
}

func TestPagesOfCSVAreNotTakenForTheWhole(t *testing.T) {
	p := apiProject(t, "url = 'SERVER/'", replies(map[string]string{"": "N\n1\n Link: <?p=2>; rel=next"}))
	_, err := p.fetch(ads, "")
	wantError(t, err, "further pages")
}

func TestARequestGetsItsDaysAndEscapedValues(t *testing.T) {
	t.Setenv("NAME", `a"b&c=<{to}>`)
	t.Setenv("date", "x")
	for settings, sent := range map[string]string{
		`url = "SERVER/{date}?${date}={from}..{to}&f=ads{name}"`:                       "GET /2026-01-05?x=2026-01-01..2026-01-02&f=ads{name}&at=k%261  ",
		"url = 'SERVER/'\nbody = '{\"q\": \"${NAME}\", \"to\": \"{to}\"}'":             `POST / application/json {"q": "a\"b\u0026c=\u003c{to}\u003e", "to": "2026-01-02","at":"k&1"}`,
		"url = 'SERVER/'\nbody = 'q=${NAME}&at=&to={to}'":                              "POST / application/x-www-form-urlencoded q=a%22b%26c%3D%3C%7Bto%7D%3E&to=2026-01-02&at=k%261",
		"url = 'SERVER/?at='\nmethod = 'post'\nbody = '<q day=\"{date}\">${NAME}</q>'": `POST /?at=k%261 application/xml <q day="2026-01-05">a&#34;b&amp;c=&lt;{to}&gt;</q>`,
	} {
		var last atomic.Value
		p := apiProject(t, settings+"\nrecords = 'data'\nnext = 'next'\ncursor = 'at'", func(w http.ResponseWriter, r *http.Request) {
			if last.Swap(fmt.Sprintf("%s %s %s %s", r.Method, r.RequestURI, r.Header.Get("Content-Type"), must(io.ReadAll(r.Body)))) == nil {
				fmt.Fprint(w, `{"data": [{"N": 1}], "next": "k&1"}`)
			} else {
				w.WriteHeader(http.StatusNoContent)
			}
		})
		if p.Streams["ads"].IsCurrentOnly() {
			t.Errorf("%s counts as giving only today's rows", settings)
		}
		request := fetch.Request{Stream: "ads", At: at("2026-01-05T06:00:00Z"), Window: history.Window{From: "2026-01-01", To: "2026-01-02"}}
		must(p.fetch(request, ""))
		want(t, last.Load().(string), sent)
		if _, err := p.fetch(ads, ""); strings.Contains(settings, "{to}") && !errs.IsUsage(err) {
			t.Errorf("without a window: %v", err)
		}
	}
}

func TestAnotherHostGetsNoCredentials(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"data": [{"Seen": "[%s%s%s]"}]}`, r.Header.Get("X-Key"), r.Header.Get("Authorization"), must(io.ReadAll(r.Body)))
	}))
	defer other.Close()
	const settings = "headers = { X-Key = 'k' }\nbody = 'key=k'\nrecords = 'data'\nnext = 'next'\n" +
		"oauth = { token_url = 'SERVER/token', client_id = 'me', client_secret = 's3cret' }\n"
	handle := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "t0ken", "data": [], "next": %q}`, other.URL)
	}
	p := apiProject(t, settings+"url = 'SERVER/'", handle)
	must(p.fetch(ads, ""))
	want(t, must(p.data("ads")), "Seen\n[]\n")
	_, err := apiProject(t, settings+"url = 'SERVER/moved'", handle).fetch(ads, "")
	wantError(t, err, "to another host")
}

func TestRetryAfterIsObeyed(t *testing.T) {
	var asked []time.Time
	after := "1"
	p := apiProject(t, "url = 'SERVER/'", func(w http.ResponseWriter, _ *http.Request) {
		if asked = append(asked, time.Now()); len(asked) != 2 {
			w.Header().Set("Retry-After", after)
			w.WriteHeader(http.StatusTooManyRequests)
		}
		fmt.Fprint(w, "N\n1\n")
	})
	if must(p.fetch(ads, "")); asked[1].Sub(asked[0]) < time.Second {
		t.Errorf("it asked again after %s", asked[1].Sub(asked[0]))
	}
	after = time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)
	_, err := p.fetch(ads, "")
	if failure, ok := errors.AsType[*source.Error](err); !ok || time.Until(failure.RetryAt) < 50*time.Minute || len(asked) != 3 {
		t.Errorf("after %d requests: %#v", len(asked), err)
	}
}

func TestNoRecordsIsAnExtractWithTheLastColumns(t *testing.T) {
	pages := map[string]string{"": `{"data": []}`}
	p := apiProject(t, "url = 'SERVER/'\nrecords = 'data'\nscripts = ['a.weft']", replies(pages), "a.weft", "addfield({Twice} = {N} * 2)")
	made, err := p.fetch(ads, "")
	want(t, made, "ads@1 failed")
	wantError(t, err, "once the stream has one with rows")
	pages[""] = `{"data": [{"N": 1}]}`
	must(p.fetch(ads, ""))
	pages[""] = `{"data": null}`
	want(t, must(p.fetch(ads, "")), "ads@3 completed")
	pages[""] = `{"data": [{"N": 1, "New": 2}]}`
	must(p.fetch(ads, ""))
	for _, asRecorded := range []bool{true, false} {
		must(fetch.Rerun(t.Context(), p.Project, "ads@3", asRecorded, fetch.Options{}))
		want(t, must(p.data("ads@3")), "N,Twice\n")
	}
	must(fetch.Rerun(t.Context(), p.Project, "ads@1", false, fetch.Options{}))
	want(t, must(p.data("ads@1")), "N,New,Twice\n")
}
