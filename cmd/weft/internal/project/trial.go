package project

import (
	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/internal/format"
)

// TrialManifest describes the extract that a script would make when it is tried on a stored one. If the script is
// that of a stream computed from there, it is that stream's result for it, without a number. Otherwise it is the
// stored one itself.
func (p *Project) TrialManifest(scriptPath string, on *extracts.Extract) *extracts.Manifest {
	for _, name := range p.Names() {
		if stream := p.Streams[name]; stream.From == on.KnownAs() && p.ScriptPosition(stream, scriptPath) >= 0 {
			result := extracts.Entry{Date: on.Date, From: on.AsStart(stream.From)}
			return &extracts.Manifest{Stream: name, Entry: result, Recipe: extracts.Recipe{Params: stream.Params}}
		}
	}
	m := on.Manifest
	m.Stream = on.KnownAs()
	if p.Streams[m.Stream] != nil {
		m.Recipe.Params = p.Streams[m.Stream].Params
	}
	return &m
}

// ReadSettings returns how a rerun would read an extract's kept file.
func (p *Project) ReadSettings(x *extracts.Extract) format.Settings {
	if stream := p.Streams[x.KnownAs()]; stream != nil {
		return config.Override(stream.Settings, x.Recipe.ReadFlags)
	}
	return x.Recipe.Read
}
