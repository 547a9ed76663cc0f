package project

import (
	"fmt"
	"slices"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
)

// Texts returns scripts as a recipe keeps them: each in its order, and then what they import.
func Texts(scripts []*dsl.Script) []extracts.Script {
	var own, imported []extracts.Script
	for _, script := range scripts {
		own = append(own, extracts.Script{Name: script.Name, Source: script.Source})
		for _, file := range script.Imports() {
			if !slices.Contains(imported, file) {
				imported = append(imported, file)
			}
		}
	}
	return append(own, imported...)
}

// Recorded returns the scripts that [Texts] made a recipe of. It reads no file.
func Recorded(texts []extracts.Script) (scripts []*dsl.Script) {
	imports := dsl.WithImports(func(name string) (string, error) {
		i := slices.IndexFunc(texts, func(s extracts.Script) bool { return s.Imported && s.Name == name })
		if i < 0 {
			return "", fmt.Errorf("the recipe does not hold %s", name)
		}
		return texts[i].Source, nil
	})
	for _, text := range texts {
		if !text.Imported {
			scripts = append(scripts, dsl.Parse(text.Name, text.Source, imports))
		}
	}
	return scripts
}

// ScriptFiles returns the names of a stream's scripts and of all that they import, or try to.
func (p *Project) ScriptFiles(scripts []string) []string {
	names := slices.Clone(scripts)
	for _, name := range scripts {
		source, _ := p.readSource(name)
		dsl.Parse(name, source, dsl.WithImports(func(name string) (string, error) {
			names = append(names, name)
			return p.readSource(name)
		}))
	}
	return names
}

func (p *Project) readSource(name string) (string, error) { return dsl.ReadSource(p.Path(name)) }
