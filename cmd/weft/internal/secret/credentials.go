package secret

import (
	"bytes"
	"encoding/json"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Credentials is the secrets that must not even be kept in data, as when a server repeats a token in a link. It is
// narrower than a [Set], which also hides values such as the number of an account: those are data too.
type Credentials struct{ spellings [][]byte }

// tellingName matches the name of a variable, header or parameter that holds a credential.
var tellingName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)token|secret|passw|pwd|(api|access|private).?key|authorization|signature|^(key|auth|sig)$`)
})

// AddNamed adds a value if its name says that it is a credential. Of "Bearer X", it adds X.
func (c *Credentials) AddNamed(name, value string) {
	if tellingName().MatchString(name) {
		c.Add(value[strings.LastIndexByte(value, ' ')+1:])
	}
}

// Add adds a value in each spelling that it can have in a URL and in JSON, unless it is so short that other data might
// hold it by chance.
func (c *Credentials) Add(value string) {
	if len(value) < 8 || len(value) < 12 && strings.ContainsAny(value, "0123456789") == (strings.Trim(value, "0123456789") == "") {
		return
	}
	decoded, _ := url.PathUnescape(value)
	quoted, _ := json.Marshal(value)
	for _, spelling := range []string{
		value, decoded, url.QueryEscape(value), url.PathEscape(value),
		strings.Trim(string(quoted), `"`), strings.ReplaceAll(value, "/", `\/`), strings.ReplaceAll(value, "=", `\u003d`),
	} {
		if spelling != "" && !slices.ContainsFunc(c.spellings, func(s []byte) bool { return string(s) == spelling }) {
			c.spellings = append(c.spellings, []byte(spelling))
		}
	}
	slices.SortStableFunc(c.spellings, func(a, b []byte) int { return len(b) - len(a) }) // one may be part of another
}

// Hide returns data with [hidden] in place of each credential.
func (c *Credentials) Hide(data []byte) []byte {
	for _, spelling := range c.spellings {
		if bytes.Contains(data, spelling) {
			data = bytes.ReplaceAll(data, spelling, []byte(hidden))
		}
	}
	return data
}

// HideIn is [Credentials.Hide] for all that r gives.
func (c *Credentials) HideIn(r io.Reader) io.Reader {
	if len(c.spellings) == 0 {
		return r
	}
	return &hidingReader{r: r, credentials: c, buffer: make([]byte, 128<<10+len(c.spellings[0]))}
}

type hidingReader struct {
	r           io.Reader
	credentials *Credentials
	buffer      []byte
	// ready can be handed out. Held follows it, and may be the start of a credential.
	ready, held []byte
	err         error
}

func (h *hidingReader) Read(into []byte) (int, error) {
	for len(h.ready) == 0 && h.err == nil {
		kept := copy(h.buffer, h.held)
		var n int
		n, h.err = h.r.Read(h.buffer[kept:])
		h.ready = h.credentials.Hide(h.buffer[:kept+n])
		if h.err == nil {
			safe := max(len(h.ready)-len(h.credentials.spellings[0]), 0)
			h.ready, h.held = h.ready[:safe], h.ready[safe:]
		}
	}
	if len(h.ready) == 0 {
		return 0, h.err
	}
	n := copy(into, h.ready)
	h.ready = h.ready[n:]
	return n, nil
}
