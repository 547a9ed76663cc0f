package authoring

import (
	"context"
	"errors"
	"fmt"

	"github.com/weft/weft/cmd/weft/internal/config"
	"github.com/weft/weft/cmd/weft/internal/project"
	"github.com/weft/weft/dsl"
	"github.com/weft/weft/internal/engine"
)

// Checked is the result of checking one script.
type Checked struct {
	Script string `json:"script"`
	// Stream is the one that it was checked for, if any.
	Stream string `json:"stream,omitempty"`
	// Notes say what could not be checked.
	Notes []string `json:"notes,omitempty"`
	// Err is nil if the script has no error. Diagnostics has its parts if it is [dsl.Errors].
	Err         error      `json:"-"`
	Diagnostics dsl.Errors `json:"errors,omitempty"`

	columns engine.Header // of the result
}

// Check checks a script against the columns of its input. If these are nil, unknown says why.
func Check(script *dsl.Script, in engine.Header, unknown string, env dsl.Env) Checked {
	c := Checked{Script: script.Name}
	if in == nil {
		c.Notes = append(c.Notes, "column names are not checked, because "+unknown)
	}
	env.Waiting = func(err error) {
		if waiting, ok := errors.AsType[*dsl.RunError](err); ok {
			c.Notes = append(c.Notes,
				fmt.Sprintf("column names from line %d on are not all checked: %v", waiting.Line, waiting.Err))
		}
	}
	c.columns, c.Err = script.Check(in, env)
	c.Diagnostics, _ = errors.AsType[dsl.Errors](c.Err)
	if in != nil && c.columns == nil && c.Err == nil && len(c.Notes) == 0 {
		c.Notes = append(c.Notes, "column names after pivot or sql are checked when the script runs")
	}
	return c
}

// CheckStream checks a stream's scripts, in their order, as its next fetch would: against the columns of its newest
// file. Params override the stream's own.
func CheckStream(ctx context.Context, p *project.Project, stream *config.Stream, params map[string]string) ([]Checked, error) {
	scripts, err := p.Scripts(stream)
	if err != nil || len(scripts) == 0 {
		return nil, err
	}
	var unknown string
	rows, closeRows, err := OpenInput(ctx, p, stream)
	if err != nil {
		unknown = err.Error()
	} else {
		closeRows()
	}
	columns, env := rows.Header, StreamEnv(p, stream, params)
	all := make([]Checked, len(scripts))
	for i, script := range scripts {
		all[i] = Check(script, columns, unknown, env)
		all[i].Stream = stream.Name
		if columns != nil {
			columns, unknown = all[i].columns, "those that "+script.Name+" gives are not known"
		}
	}
	return all, nil
}

// CheckUses checks a script for each stream of the project that runs it.
func CheckUses(ctx context.Context, p *project.Project, path string, params map[string]string) ([]Checked, error) {
	var uses []Checked
	for _, name := range p.Names() {
		position := p.ScriptPosition(p.Streams[name], path)
		if position < 0 {
			continue
		}
		all, err := CheckStream(ctx, p, p.Streams[name], params)
		if err != nil {
			return nil, err
		}
		uses = append(uses, all[position])
	}
	return uses, nil
}
