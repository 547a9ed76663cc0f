package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/secret"
	"github.com/weft/weft/internal/phrase"
)

const (
	maxRedirects = 10
	// A request is sent again up to maxResends times, after a pause that starts at firstPause and doubles.
	maxResends = 5
	firstPause = 500 * time.Millisecond
	// idleWait is the longest Retry-After that is waited out before the first answer, when failing would lose nothing.
	idleWait = 2 * time.Minute
)

// client sends the requests of one fetch.
type client struct {
	ctx      context.Context
	stream   *config.Stream
	deadline time.Time

	first  request
	method string
	header http.Header
	oauth  *tokens // nil without that setting

	secrets     secret.Set
	credentials secret.Credentials
	answered    bool
}

func newClient(ctx context.Context, p Pull) (*client, error) {
	c := &client{ctx: ctx, stream: p.Stream, header: http.Header{}, deadline: time.Now().Add(p.Stream.TimeLimit())}
	err := c.prepare(p)
	if err == nil && p.Stream.OAuth != nil {
		c.oauth, err = newTokens(c, *p.Stream.OAuth)
	}
	return c, err
}

// temporary is a failure that may be over soon.
type temporary struct {
	error
	// retryAt is set if the server has said when.
	retryAt time.Time
}

// retry calls try until it ends in anything but a [*temporary] error, or has been called too often.
func retry[T any](c *client, try func() (T, error)) (T, error) {
	for resends := 0; ; resends++ {
		result, err := try()
		failure, ok := errors.AsType[*temporary](err)
		if !ok {
			return result, err
		}
		pause := firstPause << resends
		if !failure.retryAt.IsZero() {
			pause = time.Until(failure.retryAt)
		}
		if resends >= min(maxResends, c.stream.RetryLimit()) || pause > time.Until(c.deadline) || pause > idleWait && !c.answered {
			if !failure.retryAt.IsZero() && pause >= time.Second {
				err = fmt.Errorf("%w; it asks for a pause of %s", err, phrase.Span(pause.Round(time.Second)))
			}
			return result, err
		}
		if err := sleep(c.ctx, pause); err != nil {
			return result, err
		}
	}
}

// send returns the answer to a request if that is a success. Its errors can be shown.
func (c *client) send(r request) (*http.Response, error) {
	response, err := c.sendOnce(r)
	if err == nil && response.StatusCode == http.StatusUnauthorized && c.oauth != nil && c.isOwn(r.url) {
		_ = response.Body.Close()
		c.oauth.current = nil // a token may end before its time
		response, err = c.sendOnce(r)
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusNoContent {
		c.answered = true
		return response, nil
	}
	_ = response.Body.Close()
	return nil, markTemporary(c.explain(r, statusError(response)), response)
}

func (c *client) sendOnce(r request) (*http.Response, error) {
	own := c.isOwn(r.url)
	method := c.method
	if !own {
		method, r.body = http.MethodGet, ""
	}
	sent, err := http.NewRequestWithContext(c.ctx, method, r.url.String(), strings.NewReader(r.body))
	if err != nil {
		return nil, c.explain(r, err)
	}
	if own {
		sent.Header, sent.Host = c.header.Clone(), cmp.Or(c.header.Get("Host"), sent.Host) // the client ignores it as a header
	}
	if own && c.oauth != nil {
		if err := c.oauth.authorize(sent); err != nil {
			return nil, err
		}
	}
	response, err := (&http.Client{CheckRedirect: guardRedirect}).Do(sent)
	switch {
	case err == nil:
		return response, nil
	case c.answered: // so the address is right, and the pages so far are worth another try
		return nil, &temporary{error: c.explain(r, err)}
	}
	return nil, c.explain(r, err)
}

// isOwn reports whether an address is on the server that the stream's credentials are meant for.
func (c *client) isOwn(address *url.URL) bool { return sameServer(address, c.first.url) }

func sameServer(a, b *url.URL) bool {
	server := func(u *url.URL) string {
		return strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	}
	return server(a) == server(b)
}

func statusError(response *http.Response) error {
	advice := "; check url and headers"
	if isBusy(response) {
		advice = ""
	}
	return fmt.Errorf("the server answered %d %s%s", response.StatusCode, http.StatusText(response.StatusCode), advice)
}

func isBusy(response *http.Response) bool {
	return response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError
}

// markTemporary makes the error of an answer [*temporary] if the server is busy, or says when to come back.
func markTemporary(err error, response *http.Response) error {
	after := response.Header.Get("Retry-After")
	if seconds, bad := strconv.ParseFloat(after, 64); bad == nil && seconds >= 0 {
		const year = 365 * 24 * 60 * 60 // which keeps a length of time from overflowing
		return &temporary{err, time.Now().Add(time.Duration(min(seconds, year) * float64(time.Second)))}
	}
	if at, bad := http.ParseTime(after); bad == nil {
		if now, bad := http.ParseTime(response.Header.Get("Date")); bad == nil { // the server's clock may differ
			at = time.Now().Add(at.Sub(now))
		}
		return &temporary{err, at}
	}
	if isBusy(response) {
		return &temporary{error: err}
	}
	return err
}

// explain rewords the error of a request so that it can be shown.
func (c *client) explain(r request, err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		// What such an error quotes is the server's words, which may repeat the request.
		cause, _, _ := strings.Cut(withURL.Err.Error(), ` "`)
		err = errors.New(cause)
	}
	text := c.secrets.Hide(r.url.Host + ": " + err.Error())
	return errors.New(string(c.credentials.Hide([]byte(text))))
}

// guardRedirect keeps the headers, the body and the first URL from any other server.
func guardRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	switch {
	case len(earlier) >= maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	case first.URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it redirects to a connection without encryption")
	case sameServer(next.URL, first.URL):
		next.Host = first.Host
	case next.ContentLength != 0:
		return errors.New("it redirects the request and its body to another host")
	default:
		maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return name != "Accept-Encoding" })
	}
	return nil
}
