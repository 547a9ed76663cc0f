package source

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/zeebo/xxh3"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/format/input"
	"github.com/weft/weft/internal/format/jsonrows"
)

// pager writes the records of an API's pages as JSON Lines. The rest of a page is dropped, since its links often carry
// a token.
type pager struct {
	*client
	out     *bufio.Writer
	number  int // of the page, from 1
	records int64
	// seen has the number of each page so far, by the hash of its request and by that of its records.
	seen map[xxh3.Uint128]int
}

// page is an answer that has arrived whole, so that a broken connection never leaves half of its records.
type page struct {
	*http.Response
	body input.Spool
}

// readPages returns the records of an answer and of all pages after it.
func readPages(c *client, first *http.Response) Content {
	return Content{
		Name: c.stream.Name + ".jsonl", Settings: format.Settings{Format: "jsonl", Encoding: "utf-8", Records: jsonrows.TopLevel},
		ReadCloser: input.Produced(func(out *bufio.Writer) (err error) {
			p := &pager{client: c, out: out, seen: map[xxh3.Uint128]int{}}
			for next := &c.first; next != nil && err == nil; first = nil {
				next, err = p.copyPage(*next, first)
			}
			if err == nil && p.records == 0 {
				_, err = out.WriteString("[]\n") // an empty file would be taken for a broken one
			}
			return err
		}),
	}
}

// copyPage sends a request, unless it has its answer already, and returns the request for the next page or nil.
func (p *pager) copyPage(r request, answer *http.Response) (*request, error) {
	p.number++
	if err := p.checkNew(xxh3.HashString128(r.url.String() + "\n" + r.body)); err != nil {
		return nil, p.explain(r, err)
	}
	got, err := p.download(r, answer)
	if err != nil && p.number > 1 {
		err = fmt.Errorf("page %d: %w", p.number, err)
	}
	if err != nil {
		return nil, err
	}
	defer got.body.Close()
	var further pointers
	if got.StatusCode != http.StatusNoContent {
		if further, err = p.copyRecords(got); err != nil {
			return nil, p.explain(r, err)
		}
	}
	next, err := p.nextRequest(got, further)
	if err != nil {
		return nil, p.explain(r, err)
	}
	return next, nil
}

func (p *pager) checkNew(hash xxh3.Uint128) error {
	if earlier, found := p.seen[hash]; found {
		return fmt.Errorf("page %d is page %d again; check next and cursor", p.number, earlier)
	}
	p.seen[hash] = p.number
	return nil
}

func (p *pager) download(r request, answer *http.Response) (*page, error) {
	return retry(p.client, func() (got *page, err error) {
		if got, answer = (&page{Response: answer}), nil; got.Response == nil {
			if got.Response, err = p.send(r); err != nil { //nolint:bodyclose // just below
				return nil, err
			}
		}
		defer got.Body.Close()
		if _, err = io.Copy(&got.body, got.Body); err != nil {
			_ = got.body.Close()
			return nil, &temporary{error: p.explain(r, err)}
		}
		return got, nil
	})
}

func (p *pager) copyRecords(got *page) (further pointers, err error) {
	name := fmt.Sprint("page ", p.number)
	text := func() io.Reader {
		body, _ := input.Text(io.NopCloser(got.body.Reader()), nil)
		return cmp.Or[io.Reader](body, got.body.Reader()) // if the spool cannot be read, that is reported next
	}
	if p.stream.Records == "" {
		if err := jsonrows.CheckNotEnvelope(name, text()); err != nil {
			return further, err
		}
	}
	hash, before := xxh3.New(), p.records
	envelope := jsonrows.Envelope{Name: name, Path: cmp.Or(p.stream.Records, jsonrows.TopLevel)}
	envelope.Value = func(path string, value jsontext.Token) { further.note(p.stream.Next, path, value) }
	var compact jsontext.Value
	envelope.Record = func(record []byte) error {
		if bytes.IndexByte(record, '\n') >= 0 {
			compact = append(compact[:0], record...)
			if err := compact.Compact(); err != nil {
				return err
			}
			record = compact
		}
		p.records, record = p.records+1, p.credentials.Hide(record)
		_, _ = hash.Write(record)
		_, _ = p.out.Write(record)
		return p.out.WriteByte('\n')
	}
	if err := envelope.Read(text()); err != nil || p.records == before {
		return further, err
	}
	return further, p.checkNew(hash.Sum128())
}

// pointers is what a page says, outside its records, about the page after it.
type pointers struct {
	// isGiven says that the path of the next setting is there. Next is its value as JSON, unless that means "no more".
	isGiven bool
	next    string
	// other is the path of another value that, by its name, tells of a further page.
	other string
}

func (found *pointers) note(wanted, path string, value jsontext.Token) {
	text := value.String()
	if value.Kind() == 'n' || value.Kind() == 'f' {
		text = ""
	}
	if path == wanted {
		found.isGiven, found.next = true, text
		if text != "" && value.Kind() == '"' {
			quoted, _ := jsontext.AppendQuote(nil, text)
			found.next = string(quoted)
		}
	} else if !slices.Contains([]string{"", "0", "-1", "false"}, text) && tellsOfMore().MatchString(path) {
		found.other = cmp.Or(found.other, path)
	}
}

var tellsOfMore = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|\.)(next(_?(page|records))?(_?(url|uri|link|token|cursor)|\.(href|link|after|uri))?|has_?(more|next(_?page)?))$`)
})

func (p *pager) nextRequest(got *page, further pointers) (_ *request, err error) {
	var next request
	switch link := nextLink(got.Response); {
	case p.stream.Next == config.NoPaging:
		return nil, nil
	case further.next != "" && p.stream.Cursor != "":
		next, err = p.atCursor(further.next)
	case further.next != "":
		unquoted, _ := jsontext.AppendUnquote(nil, further.next)
		if !bytes.ContainsAny(unquoted, "/?") {
			return nil, errNoLink
		}
		next, err = p.atLink(got.Request.URL, string(unquoted))
	case link != "" && !further.isGiven:
		next, err = p.atLink(got.Request.URL, link)
	case further.other != "" && !further.isGiven && (p.number == 1 || p.stream.Next != ""):
		err = errors.New("the answer tells of a further page at " + strconv.Quote(further.other) +
			`; set next to the path of that page's URL or cursor, or to "none" for the first page alone`)
	default:
		return nil, nil
	}
	return &next, err
}

// linkPattern matches one link of a Link header, with its address and its parameters.
var linkPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([^>]*)>((?:[^,"]|"(?:[^"\\]|\\.)*")*)`) })

var parameterPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`;\s*([^\s;=]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^\s;]*)`)
})

// nextLink returns the address with rel="next" in an answer's Link headers (RFC 8288), if any.
func nextLink(response *http.Response) string {
	for _, header := range response.Header.Values("Link") {
		for _, link := range linkPattern().FindAllStringSubmatch(header, -1) {
			for _, parameter := range parameterPattern().FindAllStringSubmatch(strings.ToLower(link[2]), -1) {
				if parameter[1] == "rel" && slices.Contains(strings.Fields(strings.Trim(parameter[2], `"'`)), "next") {
					return link[1]
				}
			}
		}
	}
	return ""
}
