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
	// Parameter is that of the query which has the number of the Page.
	Parameter  string
	Page, Last int

	query url.Values
}

// newPager takes the nearest page if the request names one that is not there.
func newPager(r *http.Request, parameter, noun string, total, size int) pager {
	p := pager{Noun: noun, Total: total, Parameter: parameter, query: r.URL.Query(), Last: max(1, (total+size-1)/size)}
	asked, _ := strconv.Atoi(p.query.Get(parameter))
	p.Page = min(max(asked, 1), p.Last)
	p.Start, p.Stop = (p.Page-1)*size, min(p.Page*size, total)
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
	if p.Last == 1 {
		return nil
	}
	return []turn{p.to("First", 1), p.to("Previous", p.Page-1), p.to("Next", p.Page+1), p.to("Last", p.Last)}
}

func (p pager) to(label string, page int) turn {
	if page < 1 || page > p.Last || page == p.Page {
		return turn{Label: label}
	}
	p.query.Set(p.Parameter, strconv.Itoa(page))
	return turn{label, "?" + p.query.Encode()}
}

// NeedsJump reports whether some page is out of reach of the turns, so that a form must lead there.
func (p pager) NeedsJump() bool { return p.Last > 3 }

// Others returns the rest of the query, for that form to pass on.
func (p pager) Others() url.Values {
	others := maps.Clone(p.query)
	others.Del(p.Parameter)
	return others
}
