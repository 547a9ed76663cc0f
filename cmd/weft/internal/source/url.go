package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/secret"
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
		return download(ctx, stream, name)
	}})
}

func download(ctx context.Context, stream *config.Stream, name string) (io.ReadCloser, error) {
	var secrets secret.Set
	request, err := newRequest(ctx, stream, &secrets)
	if err != nil {
		return nil, err
	}
	// The name or the format setting says what the file is, and either can say that it is compressed.
	endings := []string{path.Ext(strings.ToLower(name)), path.Ext(strings.ToLower("." + cmp.Or(stream.Format, name)))}
	gzipped := slices.Contains(endings, ".gz") || slices.Contains(endings, ".gzip")
	request.Header.Del("Accept-Encoding") // without this header, the client asks for gzip and unpacks it
	if gzipped {
		request.Header.Set("Accept-Encoding", "gzip")
	}
	response, err := (&http.Client{CheckRedirect: guardRedirect}).Do(request)
	if err != nil {
		return nil, withoutSecrets(err, request, &secrets)
	}
	if code := response.StatusCode; code != http.StatusOK {
		_ = response.Body.Close()
		err := fmt.Errorf("the server answered %d %s; check url and headers", code, http.StatusText(code))
		return nil, withoutSecrets(err, request, &secrets)
	}
	var body io.Reader = response.Body
	if gzipped {
		body = gzippedOnce(body)
	} else if endsByClosing(response) && !marksItsEnd(endings[0], endings[1]) {
		body = &wholeLines{Reader: body}
	}
	return readCloser{func(data []byte) (int, error) {
		n, err := body.Read(data)
		if err != nil && err != io.EOF { //nolint:errorlint // a broken connection may wrap it
			err = withoutSecrets(err, request, &secrets)
		}
		return n, err
	}, response.Body.Close}, nil
}

func newRequest(ctx context.Context, stream *config.Stream, secrets *secret.Set) (*http.Request, error) {
	address, missing := secrets.Expand(stream.URL)
	header := http.Header{}
	for name, text := range stream.Headers {
		value, err := secrets.Expand(text)
		missing = cmp.Or(missing, err)
		header.Set(name, value)
	}
	if missing != nil {
		return nil, errs.Usagef("stream %q %w", stream.Name, missing)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || request.URL.Host == "" {
		return nil, errs.Usagef("the url of stream %q is not a valid one; check it in %s", stream.Name, config.FileName)
	}
	request.Header, request.Host = header, cmp.Or(header.Get("Host"), request.Host) // the client ignores it as a header
	return request, nil
}

// withoutSecrets rewords the error of a request so that it can be shown.
func withoutSecrets(err error, request *http.Request, secrets *secret.Set) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	// What an error quotes is the server's words, which may repeat the request.
	cause, _, _ := strings.Cut(err.Error(), ` "`)
	return errors.New(secrets.Hide(request.URL.Host + ": " + cause))
}

// guardRedirect keeps the headers, and the first URL, from any other server.
func guardRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	switch {
	case len(earlier) >= maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	case first.URL.Scheme == "https" && next.URL.Scheme != "https":
		return errors.New("it redirects to a connection without encryption")
	case next.URL.Host == first.URL.Host:
		next.Host = first.Host
	default:
		maps.DeleteFunc(next.Header, func(name string, _ []string) bool { return name != "Accept-Encoding" })
	}
	return nil
}
