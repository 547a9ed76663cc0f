package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// TokenVariable is the environment variable that holds the token.
const TokenVariable = "WEFT_TOKEN"

// IsLoopback reports whether a host, with or without a port, is this machine. It looks no name up.
func IsLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// RequireLoopbackHost answers only requests for a loopback host. Any website can point a name of its own at 127.0.0.1,
// and so reach a local server through its visitor's browser.
func RequireLoopbackHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !IsLoopback(r.Host) {
			http.Error(w, "this server listens on loopback; ask for it as localhost or 127.0.0.1", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// RequireToken answers only requests that give the token, as a password or a bearer token.
func RequireToken(token string, next http.Handler) http.Handler {
	// Comparing digests hides the token's length too.
	want := sha256.Sum256([]byte(token))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if got := sha256.Sum256([]byte(offeredToken(r))); subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			w.Header().Set("WWW-Authenticate", `Basic realm="weft", charset="UTF-8"`)
			http.Error(w, "give the token as the password, with any user name, or as a bearer token; "+
				"it is "+TokenVariable+", or else in the file that the log of `weft serve` names", http.StatusUnauthorized)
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
