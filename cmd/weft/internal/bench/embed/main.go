// Embed runs a benchmark job through the Go API, with Go's default runtime settings:
// embed SCRIPT INPUT DATA_DIR OUTPUT.
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"

	"github.com/weft/weft/dsl"
)

func main() {
	if len(os.Args) != 5 {
		log.Fatal("usage: embed SCRIPT INPUT DATA_DIR OUTPUT")
	}
	script, err := dsl.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	files := dsl.Files{Input: os.Args[2], Output: os.Args[4], Streams: map[string]string{}}
	for _, stream := range script.Streams(nil) {
		files.Streams[stream] = filepath.Join(os.Args[3], stream+".csv")
	}
	if _, err := script.RunFiles(context.Background(), files); err != nil {
		log.Fatal(err)
	}
}
