package source

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/format"
)

// listURL gives what the stream's URL answers: the records of all pages if that is JSON, and otherwise the file. Any
// part of a URL can be a secret, so only its host is ever shown, and the file is named after the stream.
func listURL(_ context.Context, p Pull) ([]Delivery, error) {
	address, _, _ := strings.Cut(p.Stream.URL, "?")
	d := download{Pull: p, name: p.Stream.Name}
	if strings.Count(address, "/") >= len("///") {
		d.name += extracts.Extensions(path.Base(address))
	}
	return []Delivery{{About: extracts.Received{Name: d.name}, Open: d.open}}, nil
}

// download is the file at a stream's URL.
type download struct {
	Pull
	name string
}

// packed has the extensions that say that a file is compressed, which no format setting takes back.
var packed = []string{".gz", ".gzip", ".zst", ".zstd", ".zip"}

// endsIn reports whether the file's name or its format setting ends in one of some extensions.
func (d download) endsIn(extensions ...string) bool {
	own, set := path.Ext(strings.ToLower(d.name)), path.Ext("."+strings.ToLower(d.Stream.Format))
	return slices.Contains(extensions, set) || slices.Contains(extensions, own) && (d.Stream.Format == "" || slices.Contains(packed, own))
}

func (d download) isBinary() bool {
	return d.endsIn(packed...) || d.endsIn(".xlsx", ".xlsm", ".parquet")
}

// hasFormat reports whether the name or the settings say what the file is.
func (d download) hasFormat() bool {
	extension := strings.TrimPrefix(d.name, d.Stream.Name)
	return d.isBinary() || d.Stream.Format != "" || extension != "" && format.Settings{Format: extension}.Validate() == nil
}

func (d download) open(ctx context.Context) (Content, error) {
	c, err := newClient(ctx, d.Pull)
	if err != nil {
		return Content{}, err
	}
	gzipped := d.endsIn(".gz", ".gzip")
	c.header.Del("Accept-Encoding") // without this header, the client asks for gzip and unpacks it
	if gzipped {
		c.header.Set("Accept-Encoding", "gzip")
	}
	response, err := retry(c, func() (*http.Response, error) { return c.send(c.first) })
	if err != nil {
		return Content{}, err
	}
	if !d.isBinary() && (d.Stream.Member != "" || !d.hasFormat() && isZip(response)) {
		d.name = d.Stream.Name + ".zip"
	}
	if d.holdsRecords(response) {
		return readPages(c, response), nil
	}
	if response.StatusCode == http.StatusNoContent {
		err = statusError(response)
	} else if nextLink(response) != "" && d.Stream.Next != config.NoPaging {
		err = errors.New(`the answer has further pages, which weft joins only for JSON; ask for that, or set next = "none"`)
	}
	if err != nil {
		_ = response.Body.Close()
		return Content{}, c.explain(c.first, err)
	}
	var body io.Reader = response.Body
	if gzipped {
		body = gzippedOnce(body)
	} else if !d.isBinary() {
		// Any other reader notices if its file is cut off.
		if endsByClosing(response) && !d.endsIn(".json", ".jsonl", ".ndjson") {
			body = &wholeLines{Reader: body}
		}
		body = c.credentials.HideIn(body)
	}
	read := explained(body.Read, func(err error) error { return c.explain(c.first, err) })
	return Content{Name: d.name, ReadCloser: readCloser{read, response.Body.Close}}, nil
}

func isZip(response *http.Response) bool {
	kind, _, _ := strings.Cut(response.Header.Get("Content-Type"), ";")
	return kind == "application/zip" || kind == "application/x-zip-compressed"
}

// holdsRecords reports whether an answer is that of a JSON API.
func (d download) holdsRecords(response *http.Response) bool {
	switch {
	case d.isBinary():
		return false
	case d.Stream.Records != "":
		return true
	case d.endsIn(".jsonl", ".ndjson"):
		return nextLink(response) != ""
	case d.hasFormat():
		return d.endsIn(".json") && cmp.Or(d.Stream.Encoding, "utf-8") == "utf-8"
	}
	// Some servers call everything JSON.
	return strings.Contains(response.Header.Get("Content-Type"), "json") && startsAsJSON(response)
}

func startsAsJSON(response *http.Response) bool {
	body := bufio.NewReader(response.Body)
	start, _ := body.Peek(64) // a body that has failed gives its error again
	response.Body = readCloser{body.Read, response.Body.Close}
	start = bytes.TrimLeft(start, "\uFEFF \t\r\n")
	return len(start) > 0 && (start[0] == '{' || start[0] == '[')
}
