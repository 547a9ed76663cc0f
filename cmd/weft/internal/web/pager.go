package web

import (
	"maps"
	"net/http"
	"net/url"
	"strconv"
)

// pageSize is how many rows or extracts a view lists at once.
const pageSize = 100

// pager is one page of a long list. A view may have several, each under its own query parameter.
type pager struct {
	Noun  string
	Total int
	// Start and Stop bound the page, as in a slice.
	Start, Stop int

	parameter  string
	query      url.Values
	page, last int
}

// newPager takes the nearest page if the request names one that is not there.
func newPager(r *http.Request, parameter, noun string, total, size int) pager {
	p := pager{Noun: noun, Total: total, parameter: parameter, query: r.URL.Query(), last: max(1, (total+size-1)/size)}
	asked, _ := strconv.Atoi(p.query.Get(parameter))
	p.page = min(max(asked, 1), p.last)
	p.Start, p.Stop = (p.page-1)*size, min(p.page*size, total)
	return p
}

// paged is the part of a list that its pager shows.
type paged[T any] struct {
	Items []T
	Pager pager
}

func paginate[T any](r *http.Request, parameter, noun string, all []T, size int) paged[T] {
	p := newPager(r, parameter, noun, len(all), size)
	return paged[T]{all[p.Start:p.Stop], p}
}

// turn leads to another page. Its Link is empty if it would lead nowhere.
type turn struct{ Label, Link string }

// Turns returns nothing if there is only one page.
func (p pager) Turns() []turn {
	if p.last == 1 {
		return nil
	}
	return []turn{p.to("First", 1), p.to("Previous", p.page-1), p.to("Next", p.page+1), p.to("Last", p.last)}
}

func (p pager) to(label string, page int) turn {
	if page < 1 || page > p.last || page == p.page {
		return turn{Label: label}
	}
	p.query.Set(p.parameter, strconv.Itoa(page))
	return turn{label, "?" + p.query.Encode()}
}

// jump is a form that leads to any page.
type jump struct {
	Parameter  string
	Page, Last int
	// Others are the rest of the query.
	Others url.Values
}

// Jump returns nil if the turns reach every page.
func (p pager) Jump() *jump {
	if p.last <= 3 {
		return nil
	}
	others := maps.Clone(p.query)
	others.Del(p.parameter)
	return &jump{p.parameter, p.page, p.last, others}
}
