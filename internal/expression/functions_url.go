package expression

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/internal/phrase"
)

func urlFunctions() []function {
	return []function{{
		usage:   "url_scheme(url)",
		summary: "What comes before `://`, in lower case.",
		example: `url_scheme("HTTPS://example.com")`, result: "https",
		form: fn1(func(w *work, text string) string { return lower(w, splitURL(text).scheme) }),
	}, {
		usage:   "url_host(url)",
		summary: "The host in lower case, without user or port. The scheme may be missing.",
		example: `url_host("Shop.example.com:8080/cart")`, result: "shop.example.com",
		form: fn1(func(w *work, text string) string { return lower(w, splitURL(text).host()) }),
	}, {
		usage:   "url_path(url)",
		summary: "The path, as written.",
		example: `url_path("https://example.com/shoes/red?size=9")`, result: "/shoes/red",
		form: plain(func(text string) string { return splitURL(text).path }),
	}, {
		usage:   "url_query(url)",
		summary: "What follows the `?`, as written.",
		example: `url_query("/shoes?size=9&sort=new#top")`, result: "size=9&sort=new",
		form: plain(func(text string) string { return splitURL(text).query }),
	}, {
		usage:   "url_fragment(url)",
		summary: "What follows the `#`, as written.",
		example: `url_fragment("/shoes?size=9#top")`, result: "top",
		form: plain(func(text string) string { return splitURL(text).fragment }),
	}, {
		usage:   "url_param(url, name)",
		summary: "The first query parameter of that name, decoded.",
		example: `url_param("/search?q=red+shoes%21", "q")`, result: "red shoes!",
		form: fn2(func(w *work, text, name string) string {
			return w.parameter(text, func(key string) bool { return key == name })
		}).respells(),
	}, {
		usage: "utm(url, tag)",
		summary: "A UTM parameter such as `source`, `medium`, `campaign`, `term`, `content` or `id`, " +
			"named in any letter case.",
		example: `utm("https://example.com/?UTM_Source=news&utm_medium=email", "source")`, result: "news",
		form: fn2(func(w *work, text string, tag *utmTag) string {
			return w.parameter(text, func(key string) bool { return strings.EqualFold(key, tag.name) })
		}).respells(),
	}, {
		usage:   "url_decode(text)",
		summary: "Turns `%20` and `+` into spaces, and so on. Text that would not give UTF-8 stays as it is.",
		example: `url_decode("caf%C3%A9+50%")`, result: "café 50%",
		form: fn1(urlDecode).respells(),
	}, {
		usage:   "url_encode(text)",
		summary: "The text as the value of a query parameter.",
		example: `url_encode("café & tea")`, result: "caf%C3%A9+%26+tea",
		form: plain(url.QueryEscape),
	}}
}

type urlParts struct{ scheme, authority, path, query, fragment string }

// splitURL never fails. Reports hold many addresses that net/url refuses or misreads: those without a scheme, and
// those with spaces, stray percent signs or {placeholders}.
func splitURL(text string) (u urlParts) {
	text, u.fragment, _ = strings.Cut(strings.TrimSpace(text), "#")
	u.path, u.query, _ = strings.Cut(text, "?")
	first, rest, _ := strings.Cut(u.path, "/")
	switch {
	case strings.HasPrefix(rest, "/") && (first == "" || strings.HasSuffix(first, ":")):
		u.scheme, rest = strings.TrimSuffix(first, ":"), rest[1:]
	case strings.Contains(first, ".") && first[0] != '.', strings.HasPrefix(first+":", "localhost:"):
		rest = u.path
	default:
		return u
	}
	u.authority, _, _ = strings.Cut(rest, "/")
	u.path = rest[len(u.authority):]
	return u
}

func (u urlParts) host() string {
	host := u.authority[strings.LastIndexByte(u.authority, '@')+1:]
	return (&url.URL{Host: host}).Hostname()
}

func (w *work) parameter(address string, wanted func(key string) bool) string {
	for pair := range strings.SplitSeq(splitURL(address).query, "&") {
		if key, text, _ := strings.Cut(pair, "="); wanted(urlDecode(w, key)) {
			return urlDecode(w, text)
		}
	}
	return ""
}

// urlDecode leaves a stray percent sign alone, as browsers and Python do, and as net/url does not.
func urlDecode(w *work, text string) string {
	if strings.IndexByte(text, '%') < 0 && strings.IndexByte(text, '+') < 0 {
		return text
	}
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		w.Bytes = append(w.Bytes, c)
	}
	if decoded := w.Done(); utf8.ValidString(decoded) {
		return decoded
	}
	return text
}

type utmTag struct{ name string }

func parseUTMTag(text string) (*utmTag, error) {
	tags := []string{
		"source", "medium", "campaign", "term", "content", "id", "source_platform", "creative_format", "marketing_tactic",
	}
	tag := strings.TrimPrefix(strings.ToLower(text), "utm_")
	if !slices.Contains(tags, tag) {
		return nil, fmt.Errorf("there is no UTM tag %s; use url_param for other parameters, or %s",
			phrase.Quote(text), phrase.Suggest(tag, tags))
	}
	return &utmTag{"utm_" + tag}, nil
}
