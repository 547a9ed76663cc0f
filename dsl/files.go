package dsl

import (
	"context"

	"github.com/weft/weft/extracts"
	"github.com/weft/weft/extracts/table"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
	"github.com/weft/weft/internal/handle"
)

// Files says what [Script.RunFiles] reads and writes. Each file's extension gives its format.
type Files struct {
	Input, Output string
	// Streams has a file for each stream that the script reads.
	Streams map[string]string
	Params  map[string]string
	// Settings settle what the files that are read leave in doubt.
	Settings format.Settings
	Limits   table.Limits
}

// RunFiles runs the script from file to file. The output is put in place only if the run succeeds.
func (s *Script) RunFiles(ctx context.Context, files Files) (*Result, error) {
	input, err := format.OpenContext(ctx, files.Input, files.Settings, files.Limits)
	if err != nil {
		return &Result{}, err
	}
	defer input.Close()
	catalog := extracts.Files(files.Streams, files.Settings, nil)
	catalog.Open = func(_, path string) (*format.File, error) {
		return format.OpenContext(ctx, path, files.Settings, files.Limits)
	}
	defer catalog.Close()
	run := engine.NewRun(ctx, files.Limits)
	defer run.Close()
	env := Env{Catalog: catalog, Params: files.Params, Meta: Meta{Source: files.Input}}
	var writer format.Writer
	result, err := s.Run((*table.Run)(run), handle.Of(input.Stream()), env, func(out table.Stream) error {
		return writer.WriteFile(run, files.Output, "", handle.Rows(out), func() { _, _ = input.Close(), catalog.Close() })
	})
	result.Respelled = writer.Respelled
	return result, err
}
