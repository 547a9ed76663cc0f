// Weft runs transformation scripts over the versioned extracts of datastreams. Run `weft help` for its commands.
package main

import (
	"os"
	_ "time/tzdata" // so that a project's time zone is known on any machine
)

func main() { os.Exit(execute(os.Args[1:])) }
