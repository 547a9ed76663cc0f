package engine

// Finder is [Header.Find] for a caller that may look up thousands of names: it indexes a header that is asked often.
// A header must keep its names, but may grow. A nil Finder indexes none.
type Finder map[*Field]*nameIndex

type nameIndex struct {
	asked, length int
	positions     map[string][]int // by folded name
}

// Find returns what h.Find does.
func (f Finder) Find(h Header, name string) (int, error) {
	const worthIndexing = 64
	if f == nil || len(h) < worthIndexing {
		return h.Find(name)
	}
	if f[&h[0]] == nil {
		f[&h[0]] = &nameIndex{positions: map[string][]int{}}
	}
	index := f[&h[0]]
	if index.asked++; index.asked < worthIndexing || index.length > len(h) {
		return h.Find(name)
	}
	for ; index.length < len(h); index.length++ {
		folded := FoldName(h[index.length].Name)
		index.positions[folded] = append(index.positions[folded], index.length)
	}
	alike := index.positions[FoldName(name)]
	if i, err := h.Pick(alike).Find(name); err == nil {
		return alike[i], nil
	}
	return h.Find(name)
}
