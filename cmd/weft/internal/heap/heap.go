// Package heap postpones the first garbage collection, from a heap of 4 MB to one of 8 MB for each core. Until then the
// heap is mostly the workers' scratch memory, and small runs never get there.
//
// It is a package of its own so that it is initialised before the libraries that would fill those 4 MB.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(200 * max(runtime.GOMAXPROCS(0), 2))
		runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
