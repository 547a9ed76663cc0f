// Weft runs transformation scripts over the versioned extracts of datastreams. Run `weft help` for its commands.
package main

import (
	"os"
	"runtime"
	"runtime/debug"
	_ "time/tzdata" // so that a project's time zone is known on any machine

	_ "github.com/weft/weft/instructions/sql" // adds the instruction
)

func main() {
	// Go ends a crash with status 2, which here means a wrong call that is not worth retrying. This makes it SIGABRT.
	debug.SetTraceback("crash")
	postponeFirstCollection()
	os.Exit(execute(os.Args[1:]))
}

// postponeFirstCollection lets the heap reach 8 MB for each core, instead of 4 in all, before garbage is collected. Until
// then it is mostly the workers' scratch memory, and small runs never get there.
func postponeFirstCollection() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(200 * max(runtime.GOMAXPROCS(0), 2))
		runtime.AddCleanup(new(*int), func(percent int) { debug.SetGCPercent(percent) }, usual)
	}
}
