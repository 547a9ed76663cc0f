package project

import (
	"slices"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/format"
)

// TrialManifest describes the extract that a script would make when it is tried on a stored one. If the script is
// that of a stream computed from there, it is that stream's result for it. Otherwise it is the stored one itself.
func (p *Project) TrialManifest(scriptPath string, on *extracts.Extract) (*extracts.Manifest, error) {
	for _, name := range p.Names() {
		if stream := p.Streams[name]; stream.From == on.KnownAs() && p.ScriptPosition(stream, scriptPath) >= 0 {
			return p.resultFor(stream, on)
		}
	}
	m := on.Manifest
	m.Stream = on.KnownAs()
	if p.Streams[m.Stream] != nil {
		m.Recipe.Params = p.Streams[m.Stream].Params
	}
	return &m, nil
}

func (p *Project) resultFor(stream *config.Stream, from *extracts.Extract) (*extracts.Manifest, error) {
	view, err := p.Library.View(stream.Name)
	if err != nil {
		return nil, err
	}
	results, err := view.Results(from.Date)
	number := view.NextNumber()
	if i := slices.IndexFunc(results, func(r extracts.Result) bool { return !r.Deleted && r.From.Number == from.Number }); i >= 0 {
		number = results[i].Number
	}
	return &extracts.Manifest{
		Stream: stream.Name,
		Entry:  extracts.Entry{Number: number, Date: from.Date, From: from.AsStart(stream.From)},
		Recipe: extracts.Recipe{Params: stream.Params},
	}, err
}

// ReadSettings returns how a rerun would read an extract's kept file.
func (p *Project) ReadSettings(x *extracts.Extract) format.Settings {
	if stream := p.Streams[x.KnownAs()]; stream != nil {
		return config.Override(stream.Settings, x.Recipe.ReadFlags)
	}
	return x.Recipe.Read
}
