package source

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

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/extracts"
)

const maxRedirects = 10

// URL downloads a stream's URL. Any part of one can be a secret, so only its host is ever shown, and the file is named
// after the stream.
func URL(stream *config.Stream) Delivery {
	address, _, _ := strings.Cut(stream.URL, "?")
	name := stream.Name + extracts.Extensions(path.Base(address))
	if strings.Count(address, "/") < len("///") {
		name = stream.Name
	}
	return limited(stream, Delivery{extracts.Received{Name: name}, func(ctx context.Context) (io.ReadCloser, error) {
		return download(ctx, stream)
	}})
}

func download(ctx context.Context, stream *config.Stream) (io.ReadCloser, error) {
	var env environment
	request, err := env.request(ctx, stream)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{CheckRedirect: guardRedirect}).Do(request) //nolint:bodyclose // the caller does
	if err != nil {
		return nil, env.discreet(request, err)
	}
	if code := response.StatusCode; code != http.StatusOK {
		_ = response.Body.Close()
		err := fmt.Errorf("the server answered %d %s; check url and headers", code, http.StatusText(code))
		return nil, env.discreet(request, err)
	}
	return readCloser{func(data []byte) (int, error) {
		n, err := response.Body.Read(data)
		if err != nil && err != io.EOF { //nolint:errorlint // a broken connection may wrap it
			err = env.discreet(request, err)
		}
		return n, err
	}, response.Body.Close}, nil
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
	e.secrets = append(e.secrets, value)
	if value == "" {
		e.missing = append(e.missing, name)
	}
	return before + value + e.expand(after)
}

func (e *environment) request(ctx context.Context, stream *config.Stream) (*http.Request, error) {
	address, header := e.expand(stream.URL), http.Header{}
	for name, value := range stream.Headers {
		header.Set(name, e.expand(value))
	}
	if len(e.missing) > 0 {
		return nil, errs.Usagef("stream %q needs the environment variable %s; set it", stream.Name, e.missing[0])
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Host == "" {
		return nil, errs.Usagef("the url of stream %q is not a valid one; check it in %s", stream.Name, config.FileName)
	}
	request.Header = header
	return request, nil
}

// discreet rewords the error of a request so that it holds no secret.
func (e *environment) discreet(request *http.Request, err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	// What an error quotes is the server's words, which may repeat the request.
	cause, _, _ := strings.Cut(err.Error(), ` "`)
	return errors.New(redact(request.URL.Host+": "+cause, e.secrets))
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
