// Weft runs transformation scripts over the versioned extracts of datastreams. Run `weft help` for its commands.
package main

import (
	"os"
	"runtime/debug"
	_ "time/tzdata" // so that a project's time zone is known on any machine

	_ "github.com/weft/weft/cmd/weft/internal/heap" // postpones the first garbage collection
	_ "github.com/weft/weft/instructions/sql"       // adds the instruction
)

func main() {
	// Go ends a crash with status 2, which here means a wrong call that is not worth retrying. This makes it SIGABRT.
	debug.SetTraceback("crash")
	os.Exit(execute(os.Args[1:]))
}
