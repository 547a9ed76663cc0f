package source

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
)

const (
	jsonType = "application/json"
	formType = "application/x-www-form-urlencoded"
)

var errNoLink = errors.New("the next page is not given as a URL; if it is a token or a number, set cursor to the name of its parameter")

// request is what differs from page to page.
type request struct {
	url  *url.URL
	body string
}

// prepare fills in the stream's URL, headers and body.
func (c *client) prepare(p Pull) error {
	var missing error
	fill := func(text string, escape func(string) string) string {
		for _, name := range []string{"from", "to", "date"} {
			day, err := p.day(name)
			filled := strings.NewReplacer("${", "${", "{"+name+"}", day).Replace(text)
			if filled != text {
				text, missing = filled, cmp.Or(missing, err)
			}
		}
		text, err := c.expand(text, escape)
		missing = cmp.Or(missing, err)
		return text
	}
	for name, text := range c.stream.Headers {
		value, err := c.expand(text, asItIs)
		missing = cmp.Or(missing, err)
		c.header.Set(name, value)
		c.credentials.AddNamed(name, value)
	}
	if c.stream.Body != "" && c.header.Get("Content-Type") == "" {
		c.header.Set("Content-Type", typeOf(c.stream.Body))
	}
	address, body := fill(c.stream.URL, asItIs), fill(c.stream.Body, escaperFor(c.header.Get("Content-Type")))
	if missing != nil {
		return missing
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" {
		return errs.Usagef("the url of stream %q is not a valid one; check it in %s", c.stream.Name, config.FileName)
	}
	for name, values := range parsed.Query() {
		c.credentials.AddNamed(name, values[0])
	}
	password, _ := parsed.User.Password()
	c.credentials.Add(password)
	c.first = request{parsed, body}
	c.method = strings.ToUpper(c.stream.Method)
	if c.method == "" && body != "" {
		c.method = http.MethodPost
	}
	return nil
}

// expand fills in a setting's environment variables, and notes their values as secrets.
func (c *client) expand(text string, escape func(string) string) (string, error) {
	text, err := c.secrets.ExpandWith(text, func(name, value string) string {
		c.credentials.AddNamed(name, value)
		return escape(value)
	})
	if err != nil {
		return "", errs.Usagef("stream %q %w", c.stream.Name, err)
	}
	return text, nil
}

func asItIs(value string) string { return value }

func typeOf(body string) string {
	switch strings.TrimSpace(body + "=")[0] {
	case '{', '[':
		return jsonType
	case '<':
		return "application/xml"
	}
	return formType
}

// escaperFor returns what keeps a value from changing the structure of a body.
func escaperFor(contentType string) func(string) string {
	switch contentType = strings.ToLower(contentType); {
	case strings.Contains(contentType, "json"):
		return func(value string) string {
			quoted, _ := json.Marshal(value)
			return string(quoted[1 : len(quoted)-1])
		}
	case strings.Contains(contentType, "xml"):
		return func(value string) string {
			var escaped strings.Builder
			_ = xml.EscapeText(&escaped, []byte(value))
			return escaped.String()
		}
	case strings.HasPrefix(contentType, formType):
		return url.QueryEscape
	}
	return asItIs
}

// atCursor returns the first request with a cursor, which is JSON text: in the body if there is one, unless the URL has
// a parameter of that name.
func (c *client) atCursor(cursor string) (next request, err error) {
	name, value, address := c.stream.Cursor, gjson.Parse(cursor).String(), *c.first.url
	next = request{&address, c.first.body}
	switch contentType := strings.ToLower(c.header.Get("Content-Type")); {
	case next.body == "" || address.Query().Has(name):
		address.RawQuery = setParameter(address.RawQuery, name, value)
	case strings.HasPrefix(contentType, formType):
		next.body = setParameter(next.body, name, value)
	case gjson.Valid(next.body):
		next.body, err = sjson.SetRaw(next.body, name, cursor)
	default:
		err = fmt.Errorf("the body is neither JSON nor a form, so it cannot take the cursor; add %s= to the url", name)
	}
	return next, err
}

// setParameter leaves the other parameters as they are written.
func setParameter(query, name, value string) string {
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		written, _, _ := strings.Cut(pair, "=")
		if other, _ := url.QueryUnescape(written); pair != "" && other != name {
			kept = append(kept, pair)
		}
	}
	return strings.Join(append(kept, url.QueryEscape(name)+"="+url.QueryEscape(value)), "&")
}

// atLink returns the request for a link in the answer to another.
func (c *client) atLink(from *url.URL, link string) (request, error) {
	address, err := from.Parse(link)
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https":
		return request{}, errNoLink
	case from.Scheme == "https" && address.Scheme != "https":
		return request{}, errors.New("the next page is on a connection without encryption")
	}
	address.RawQuery = strings.ReplaceAll(address.RawQuery, " ", "%20")
	if c.isOwn(address) {
		address.User = c.first.url.User
	}
	return request{address, c.first.body}, nil
}
