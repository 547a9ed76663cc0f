package web

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const (
	behindGuard = "the data"
	token       = "s3cret:with a colon"
)

// ask returns the answer of a guard to a request, and fails the test if a refusal gives anything away.
func ask(t *testing.T, guard func(http.Handler) http.Handler, r *http.Request) *httptest.ResponseRecorder {
	t.Helper()
	data := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(behindGuard)) })
	answer := httptest.NewRecorder()
	guard(data).ServeHTTP(answer, r)
	body := answer.Body.String()
	if strings.Contains(body, behindGuard) != (answer.Code == http.StatusOK) || strings.Contains(body, token) {
		t.Errorf("status %d came with %q", answer.Code, body)
	}
	return answer
}

func requestFor(host string) *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Host = host
	return r
}

func TestLoopbackAnswersOnlyToLoopbackNames(t *testing.T) {
	hosts := map[int][]string{
		http.StatusOK: {"localhost", "LocalHost:8080", "127.0.0.1:8080", "127.8.9.1", "[::1]", "[::1]:8080"},
		http.StatusForbidden: {
			"", "example.test", "example.test:8080", "localhost.example.test", "127.0.0.1.example.test", "notlocalhost",
			"0.0.0.0:8080", "192.0.2.1", "[::]", "example.test@localhost",
		},
	}
	for want, names := range hosts {
		for _, host := range names {
			r := requestFor(host)
			r.Header.Set("X-Forwarded-Host", "localhost")
			if got := ask(t, RequireLoopbackHost, r).Code; got != want {
				t.Errorf("host %q got status %d, want %d", host, got, want)
			}
		}
	}
}

func TestToken(t *testing.T) {
	header := func(value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set("Authorization", value) }
	}
	for _, test := range []struct {
		name  string
		offer func(*http.Request)
		admit bool
	}{
		{"bearer", header("Bearer " + token), true},
		{"bearer in lower case", header("bearer " + token), true},
		{"password", func(r *http.Request) { r.SetBasicAuth("anyone", token) }, true},
		{"nothing", func(*http.Request) {}, false},
		{"empty bearer", header("Bearer "), false},
		{"prefix", header("Bearer " + token[:6]), false},
		{"longer", header("Bearer " + token + "x"), false},
		{"no scheme", header(token), false},
		{"wrong password", func(r *http.Request) { r.SetBasicAuth("anyone", "guess") }, false},
		{"in the URL", func(r *http.Request) { r.URL.RawQuery = "token=" + token }, false},
	} {
		r := requestFor("localhost")
		test.offer(r)
		answer := ask(t, func(next http.Handler) http.Handler { return RequireToken(token, next) }, r)
		prompted := answer.Code == http.StatusUnauthorized && strings.HasPrefix(answer.Header().Get("WWW-Authenticate"), "Basic ")
		if (answer.Code == http.StatusOK) != test.admit || prompted == test.admit {
			t.Errorf("%s: status %d, headers %v", test.name, answer.Code, answer.Header())
		}
	}
}
