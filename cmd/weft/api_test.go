//go:build unix

package main

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
)

// Every secret has this in it, so that a search finds parts of one too.
const marker = "hush"

// mockAPI has six pages of two records, which it offers in three ways. It fails now and then, ends each access token
// after three requests, and repeats its secrets wherever it can.
type mockAPI struct {
	mu       sync.Mutex
	refresh  string
	uses     map[string]int // by access token
	requests map[string]int // by way and page
	alerts   string
}

func (m *mockAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	switch _, password, _ := r.BasicAuth(); {
	case r.URL.Path == "/alerts":
		body, _ := io.ReadAll(r.Body)
		m.alerts += string(body)
	case r.URL.Path == "/token" && password == marker+"-client-1" && (r.FormValue("grant_type") == "client_credentials" || r.FormValue("refresh_token") == m.refresh):
		token = marker + "/" + rand.Text()
		m.uses[token] = 3
		reply := map[string]any{"access_token": token, "expires_in": 3600}
		if r.FormValue("refresh_token") != "" {
			m.refresh = marker + rand.Text()
			reply["refresh_token"] = m.refresh
		}
		_ = json.NewEncoder(w).Encode(reply)
	case r.URL.Path == "/token":
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error": "invalid_client", "error_description": %q}`, password+r.Form.Encode())
	case m.uses[token] <= 0:
		http.Error(w, token+r.URL.String(), http.StatusUnauthorized)
	default:
		m.uses[token]--
		m.servePage(w, r, token)
	}
}

func (m *mockAPI) servePage(w http.ResponseWriter, r *http.Request, token string) {
	page, _ := strconv.Atoi(strings.TrimPrefix(r.FormValue("page"), marker))
	key := fmt.Sprint(r.URL.Path, page)
	m.requests[key]++
	link := fmt.Sprintf("http://%s%s?page=%d&key=%s&access_token=%s", r.Host, r.URL.Path, page+1, r.FormValue("key"), url.QueryEscape(token))
	switch first := m.requests[key] == 1; {
	case page == 1 && m.requests[key] <= 2:
		w.Header().Set("Retry-After", "0")
		http.Error(w, link, http.StatusTooManyRequests)
		return
	case page == 2 && first:
		http.Error(w, link, http.StatusInternalServerError)
		return
	case page == 3 && first:
		w.Header().Set("Content-Length", "1000")
		fmt.Fprint(w, `{"data": [{"id": 6}, `)
		return
	case page == 4 && r.URL.Path == "/broken":
		http.Error(w, link, http.StatusForbidden)
		return
	}
	paging := map[string]any{"self": r.URL.String()}
	switch {
	case page == 5:
	case r.URL.Path == "/cursors":
		paging["after"] = fmt.Sprint(marker, page+1)
	case r.URL.Path == "/headers":
		w.Header().Set("Link", "<"+link+`>; rel="next"`)
	default:
		paging["next"] = link
	}
	records := []any{map[string]any{"id": 2 * page}, map[string]any{"id": 2*page + 1, "more": map[string]string{"next": link}}}
	_ = json.NewEncoder(w).Encode(map[string]any{"paging": paging, "data": records})
}

func TestAnUnreliableAPIGivesEachRecordOnceAndLeaksNothing(t *testing.T) {
	t.Parallel()
	api := &mockAPI{refresh: marker + "-refresh-1", uses: map[string]int{}, requests: map[string]int{}}
	server := httptest.NewServer(api)
	defer server.Close()
	settings := fmt.Sprintf("[[alerts]]\nwebhook = '%s/alerts?key=%s-hook'\n", server.URL, marker)
	for name, own := range map[string]string{
		"links":   "next = 'paging.next'\nhistory = 'append'\noauth.client_secret = '${CLIENT}'\noauth.refresh_token = '${REFRESH}'",
		"cursors": "next = 'paging.after'\ncursor = 'page'\noauth.client_secret = '${CLIENT}'",
		"headers": "oauth.client_secret = '${CLIENT}'",
		"broken":  "next = 'paging.next'\noauth.client_secret = '${CLIENT}'",
		"refused": "oauth.client_secret = '" + marker + "-wrong'",
	} {
		settings += fmt.Sprintf("[streams.%s]\nurl = '%s/%[1]s?key=${KEY}'\nrecords = 'data'\nschedule = '@daily'\nretries = 3\n"+
			"oauth.token_url = '%[2]s/token'\noauth.client_id = 'weft'\n%s\n", name, server.URL, own)
	}
	nobody := strings.TrimPrefix(server.URL, "http://") // it does not speak SSH
	settings += fmt.Sprintf("[streams.files]\nsource = 'sftp://ann:%s-sftp@%s/*.csv'\nschedule = '@daily'\ntimeout = '1s'\nretries = 0\n"+
		"[streams.crm]\ndatabase = '${CRM}'\nquery = 'SELECT 1'\nschedule = '@daily'\nretries = 0\n", marker, nobody)
	f := newFolder(t, map[string]string{"weft.toml": settings})
	s := f.serve("KEY="+marker+"-key-123", "CLIENT="+marker+"-client-1", "REFRESH="+api.refresh, "SSH_AUTH_SOCK=",
		"CRM=postgres://ann:"+marker+"-pg@/crm?host="+url.QueryEscape(f.dir))
	f.await("the fetches", func() bool {
		log := s.log()
		return strings.Count(log, "msg=committed") >= 3 && strings.Contains(log, "page 5: ") && strings.Contains(log, "invalid_client") &&
			strings.Contains(log, "PostgreSQL: ") && strings.Contains(log, `source of \"files\"`)
	})
	var alerts string
	f.await("the alerts", func() bool {
		api.mu.Lock()
		defer api.mu.Unlock()
		alerts = api.alerts
		return strings.Contains(alerts, `"stream":"crm"`) && strings.Contains(alerts, `"stream":"files"`)
	})
	seen := map[string]string{"the alerts": alerts, "the web page": s.crawl(), "weft list": f.weft("", "list") + f.weft("", "show", "links")}
	s.terminate()
	seen["the log"] = s.log()

	for _, stream := range []string{"links", "cursors", "headers"} {
		ids := regexp.MustCompile(`(?m)^\d+`).FindAllString(f.weft("", "export", stream+"@1"), -1)
		if got := strings.Join(ids, " "); got != "0 1 2 3 4 5 6 7 8 9 10 11" {
			t.Errorf("%s has the records %s", stream, got)
		}
	}
	if broken := f.stored("broken"); len(broken) > 0 {
		t.Errorf("half of the pages made the extracts %v", broken)
	}
	seen["the store"] = f.unpackedStore()
	for place, text := range seen {
		if at := strings.Index(text, marker); at >= 0 {
			t.Errorf("%s has a secret: %q", place, text[max(at-100, 0):min(at+100, len(text))])
		}
	}
	shown, stored := strings.Contains(seen["the web page"], "access_token=[hidden]"), strings.Count(seen["the store"], `{"id":11,`)
	if !shown || stored < 3 {
		t.Errorf("the search has missed the records: on the web page %t, in the store %d times", shown, stored)
	}
}

// crawl returns every page that can be reached from the first.
func (s serving) crawl() (text string) {
	link, found := regexp.MustCompile(`href="(/[^/"#][^"#]*)`), map[string]bool{}
	for queue := []string{"/", "/metrics"}; len(queue) > 0 && len(found) < 300; queue = queue[1:] {
		request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.address()+queue[0], nil)
		s.check(err)
		request.SetBasicAuth("", s.storedToken())
		response, err := http.DefaultClient.Do(request)
		s.check(err)
		body, err := io.ReadAll(response.Body)
		s.check(errors.Join(err, response.Body.Close()))
		text += string(body)
		for _, match := range link.FindAllStringSubmatch(string(body), -1) {
			if path := html.UnescapeString(match[1]); !found[path] {
				found[path], queue = true, append(queue, path)
			}
		}
	}
	return text
}

// unpackedStore returns the names and contents of all files in the store, with received files and zstd frames unpacked.
func (f folder) unpackedStore() (text string) {
	decoder, err := zstd.NewReader(nil)
	f.check(err)
	defer decoder.Close()
	f.check(filepath.WalkDir(f.path("data"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if text += path; err == nil && strings.HasSuffix(path, ".s2.gz") {
			outer, bad := gzip.NewReader(bytes.NewReader(content))
			f.check(bad)
			content, err = io.ReadAll(s2.NewReader(outer))
		}
		const magic = "\x28\xb5\x2f\xfd"
		for i, frame := range strings.Split(string(content), magic) {
			if unpacked, _ := decoder.DecodeAll([]byte(magic+frame), nil); i > 0 && len(unpacked) > 0 {
				frame = string(unpacked)
			}
			text += frame
		}
		return err
	}))
	return text
}
