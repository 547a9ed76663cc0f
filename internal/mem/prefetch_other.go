//go:build !amd64

package mem

import "runtime"

// prefetch loads each first byte. Loads that do not depend on each other overlap their misses too. The values are
// not used, so a concurrent write does no harm.
//
//go:norace
func prefetch(pointers []*byte, _ int) {
	var sum byte
	for _, p := range pointers {
		if p != nil {
			sum += *p
		}
	}
	runtime.KeepAlive(sum)
}
