package project

import (
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/format"
)

// TrialManifest describes the extract that a script would make when it is tried on a stored one. If the script is
// that of a stream computed from there, it is that stream's next extract. Otherwise it is the stored one itself.
func (p *Project) TrialManifest(scriptPath string, on *extracts.Extract) (*extracts.Manifest, error) {
	for _, name := range p.Names() {
		if stream := p.Streams[name]; stream.From == on.KnownAs() && p.ScriptPosition(stream, scriptPath) >= 0 {
			return p.nextComputed(stream, on)
		}
	}
	m := on.Manifest
	m.Stream = on.KnownAs()
	if p.Streams[m.Stream] != nil {
		m.Recipe.Params = p.Streams[m.Stream].Params
	}
	return &m, nil
}

func (p *Project) nextComputed(stream *config.Stream, from *extracts.Extract) (*extracts.Manifest, error) {
	inputs, err := p.Inspect(stream, p.reads(stream))
	if err != nil {
		return nil, err
	}
	view, err := p.Library.View(stream.Name)
	if err != nil {
		return nil, err
	}
	return &extracts.Manifest{
		Stream: stream.Name,
		Entry:  extracts.Entry{Number: view.NextNumber(), Date: inputs.Newest},
		Recipe: extracts.Recipe{Params: stream.Params},
		Inputs: []extracts.Input{{Role: extracts.FromRole, Stream: stream.From, Extracts: []extracts.Used{{Number: from.Number}}}},
	}, nil
}

// ReadSettings returns how a rerun would read an extract's kept file.
func (p *Project) ReadSettings(x *extracts.Extract) format.Settings {
	if stream := p.Streams[x.KnownAs()]; stream != nil {
		return config.Override(stream.Settings, x.Recipe.ReadFlags)
	}
	return x.Recipe.Read
}
