package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/errs"
)

// TokenVariable is the environment variable that holds the token.
const TokenVariable = "WEFT_TOKEN"

// Guard decides who may reach next, for a server that listens on addr. A token, if there is one, is asked of every
// request, and any address but loopback needs one. On loopback only loopback host names are answered, because any
// website can point a name of its own at 127.0.0.1 and so read the page through its visitor's browser.
func Guard(addr net.Addr, token string, next http.Handler) (http.Handler, error) {
	if token != "" {
		next = requireToken(token, next)
	}
	switch {
	case isLoopback(addr.String()):
		return requireLoopbackHost(next), nil
	case token == "":
		return nil, errs.Usagef("listening on %s would show the project's data to other machines; "+
			"set %s to a long random text, or listen on 127.0.0.1", addr, TokenVariable)
	}
	return next, nil
}

// isLoopback takes a host with or without a port, and looks no name up.
func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func requireLoopbackHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !isLoopback(r.Host) {
			http.Error(w, "this server listens on loopback; ask for it as localhost or 127.0.0.1", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func requireToken(token string, next http.Handler) http.Handler {
	// Comparing digests hides the token's length too.
	want := sha256.Sum256([]byte(token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := sha256.Sum256([]byte(offeredToken(r))); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", `Basic realm="weft", charset="UTF-8"`)
			http.Error(w, "give the server's "+TokenVariable+" as the password, with any user name, or as a bearer token",
				http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// offeredToken never looks in the URL, which ends up in histories and logs.
func offeredToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	_, password, _ := r.BasicAuth()
	return password
}
