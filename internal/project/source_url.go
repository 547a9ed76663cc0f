package project

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/weft/weft/extracts"
)

const maxRedirects = 10

func (s *Stream) checkURL() error {
	if s.URL != "" && !strings.HasPrefix(s.URL, "https://") && !strings.HasPrefix(s.URL, "http://") &&
		!strings.HasPrefix(s.URL, "${") {
		return errors.New("url must start with https:// or http://")
	}
	return nil
}

// urlDelivery downloads the stream's URL. Any part of one can be a secret, so only its host is ever shown, and the
// file is named after the stream.
func urlDelivery(stream *Stream) delivery {
	address, _, _ := strings.Cut(stream.URL, "?")
	name := stream.Name + extracts.Extensions(path.Base(address))
	if strings.Count(address, "/") < len("///") {
		name = stream.Name
	}
	return delivery{extracts.Received{Name: name}, func(ctx context.Context, w io.Writer) error {
		var env environment
		request, err := env.request(ctx, stream)
		if err != nil {
			return err
		}
		if err = download(request, w); err == nil {
			return nil
		}
		if withURL, ok := errors.AsType[*url.Error](err); ok {
			err = withURL.Err
		}
		// What an error quotes is the server's words, which may repeat the request.
		cause, _, _ := strings.Cut(err.Error(), ` "`)
		return errors.New(redact(request.URL.Host+": "+cause, env.secrets))
	}}
}

// environment fills in ${NAME}, and remembers the values.
type environment struct{ secrets, missing []string }

func (e *environment) expand(text string) string {
	before, rest, opened := strings.Cut(text, "${")
	name, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return text
	}
	value := os.Getenv(name)
	if e.secrets = append(e.secrets, value); value == "" {
		e.missing = append(e.missing, name)
	}
	return before + value + e.expand(after)
}

func (e *environment) request(ctx context.Context, stream *Stream) (*http.Request, error) {
	address, header := e.expand(stream.URL), http.Header{}
	for name, value := range stream.Headers {
		header.Set(name, e.expand(value))
	}
	if len(e.missing) > 0 {
		return nil, Wrongf("stream %q needs the environment variable %s; set it", stream.Name, e.missing[0])
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Host == "" {
		return nil, Wrongf("the url of stream %q is not a valid one; check it in %s", stream.Name, FileName)
	}
	request.Header = header
	return request, nil
}

func download(request *http.Request, w io.Writer) error {
	response, err := (&http.Client{CheckRedirect: guardRedirect}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if code := response.StatusCode; code != http.StatusOK {
		return fmt.Errorf("the server answered %d %s; check url and headers", code, http.StatusText(code))
	}
	return copyUntil(request.Context(), w, response.Body)
}

// guardRedirect keeps the headers, and the first URL, from any other server.
func guardRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0].URL
	switch {
	case len(earlier) >= maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	case first.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it redirects to a connection without encryption")
	case next.URL.Host != first.Host:
		clear(next.Header)
	}
	return nil
}
