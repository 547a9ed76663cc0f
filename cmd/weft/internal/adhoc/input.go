package adhoc

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/engine"
	"github.com/weft/weft/internal/format"
)

// Input is the INPUT of a command: a file or a stored extract. Close it.
type Input struct {
	Name string
	Rows engine.Rows

	file    *format.File
	extract *extracts.Extract
}

// OpenInput opens a path, - for standard input, or STREAM@N of the project, which may be nil.
func OpenInput(ctx context.Context, p *project.Project, argument string, settings format.Settings) (*Input, error) {
	if _, err := os.Stat(argument); err != nil && p != nil && isAddress(argument) {
		x, err := p.Extract(argument)
		if err != nil {
			return nil, err
		}
		return &Input{Name: x.Name, Rows: x.Table(), extract: x}, x.CheckCompleted()
	}
	file, err := openFile(ctx, argument, settings)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && p != nil && p.Streams[argument] != nil:
		return nil, errs.Usagef("there is no file %s; for the stream of that name, write %[1]s@latest", argument)
	case missing && isAddress(argument):
		return nil, errs.Usagef("there is no file %s, and no project here to hold such an extract; name one with -C DIR",
			argument)
	case err != nil:
		return nil, err
	}
	return &Input{Name: DisplayName(argument), Rows: file.Stream(), file: file}, nil
}

// openReceived opens the file that an extract was made from, also a failed one. It is read as a rerun would read
// it, except where settings say otherwise.
func openReceived(ctx context.Context, p *project.Project, address string, settings format.Settings) (*Input, error) {
	if p == nil {
		return nil, errs.Usagef("--received is for STREAM@N, and there is no project here; name one with -C DIR")
	}
	x, err := p.Attempt(address)
	if err != nil {
		return nil, err
	}
	file, err := x.OpenFile(ctx, config.Override(p.ReadSettings(x), settings), p.Limits)
	if err != nil {
		return nil, err
	}
	return &Input{Name: x.Received.Name, Rows: file.Stream(), file: file, extract: x}, nil
}

func isAddress(argument string) bool {
	_, err := project.ParseAddress(argument)
	return err == nil && strings.Contains(argument, "@")
}

func openFile(ctx context.Context, path string, settings format.Settings) (*format.File, error) {
	if err := settings.Validate(); err != nil {
		return nil, errs.Usage(err)
	}
	if reader := Piped(ctx, path); reader != nil {
		return format.OpenReaderContext(ctx, DisplayName(path), reader, settings, engine.Limits{})
	}
	file, err := format.OpenContext(ctx, path, settings, engine.Limits{})
	if info, missing := os.Stat(path); err != nil && (missing != nil || info.IsDir()) {
		err = errs.Usage(err)
	}
	return file, err
}

// Skipped returns what was left out of the input.
func (in *Input) Skipped() []format.Skipped {
	if in.file == nil {
		return nil
	}
	return in.file.Skipped()
}

// Close closes the file.
func (in *Input) Close() {
	if in.file != nil {
		_ = in.file.Close()
	}
}
