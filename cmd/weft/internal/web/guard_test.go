package web

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/weft/weft/cmd/weft/internal/errs"
)

// madeUp is an address that nothing listens on.
type madeUp string

func (madeUp) Network() string  { return "tcp" }
func (a madeUp) String() string { return string(a) }

const behindGuard = "the data"

// ask returns the answer of a guard to a request, and fails the test if a refusal gives anything away.
func ask(t *testing.T, addr net.Addr, token string, r *http.Request) *httptest.ResponseRecorder {
	t.Helper()
	guard, err := Guard(addr, token, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(behindGuard))
	}))
	if err != nil {
		t.Fatal(err)
	}
	answer := httptest.NewRecorder()
	guard.ServeHTTP(answer, r)
	body := answer.Body.String()
	if strings.Contains(body, behindGuard) != (answer.Code == http.StatusOK) || token != "" && strings.Contains(body, token) {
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
	for _, addr := range []madeUp{"127.0.0.1:8080", "[::1]:8080"} {
		for want, names := range hosts {
			for _, host := range names {
				r := requestFor(host)
				r.Header.Set("X-Forwarded-Host", "localhost")
				if got := ask(t, addr, "", r).Code; got != want {
					t.Errorf("on %s, host %q got status %d, want %d", addr, host, got, want)
				}
			}
		}
	}
}

func TestOtherAddressesNeedAToken(t *testing.T) {
	for _, addr := range []net.Addr{
		madeUp("0.0.0.0:8080"), madeUp("[::]:8080"), madeUp("192.0.2.1:80"), madeUp("[2001:db8::1]:80"),
		&net.TCPAddr{Port: 8080}, &net.UnixAddr{Name: "weft.sock"},
	} {
		_, err := Guard(addr, "", http.NotFoundHandler())
		if !errs.IsUsage(err) || !strings.Contains(err.Error(), TokenVariable) {
			t.Errorf("on %s without a token, got %v", addr, err)
		}
	}
}

func TestToken(t *testing.T) {
	const token = "s3cret:with a colon"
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
		for addr, host := range map[madeUp]string{"192.0.2.1:80": "weft.example.test", "127.0.0.1:80": "localhost"} {
			r := requestFor(host)
			test.offer(r)
			answer := ask(t, addr, token, r)
			prompted := answer.Code == http.StatusUnauthorized && strings.HasPrefix(answer.Header().Get("WWW-Authenticate"), "Basic ")
			if (answer.Code == http.StatusOK) != test.admit || prompted == test.admit {
				t.Errorf("%s on %s: status %d, headers %v", test.name, addr, answer.Code, answer.Header())
			}
		}
	}
}

func TestTokenDoesNotLiftTheHostRule(t *testing.T) {
	r := requestFor("example.test")
	r.SetBasicAuth("", "s3cret")
	if got := ask(t, madeUp("127.0.0.1:80"), "s3cret", r).Code; got != http.StatusForbidden {
		t.Errorf("got status %d", got)
	}
}
