package project

import (
	"encoding/json"
	"time"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/extracts"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/expression"
)

// Steps returns the report of each step that made an extract.
func Steps(m *extracts.Manifest) ([]*spec.Report, error) {
	var steps []*spec.Report
	if len(m.Steps) == 0 {
		return nil, nil
	}
	return steps, json.Unmarshal(m.Steps, &steps)
}

// Warnings returns those of the checks in an extract's scripts. It is for `weft verify` to report a damaged manifest.
func Warnings(m *extracts.Manifest) []string {
	steps, _ := Steps(m)
	return spec.Warnings(steps)
}

// Env returns all that the scripts which make an extract see, and tells the snapshot which extract that is.
func Env(m *extracts.Manifest, zone *time.Location, snapshot *extracts.Snapshot) dsl.Env {
	snapshot.Stream, snapshot.Number, snapshot.Date = m.Stream, m.Number, m.Date.In(zone)
	return dsl.Env{Catalog: snapshot, Params: m.Recipe.Params, Meta: Meta(m, zone), Zone: zone}
}

// Meta returns what the scripts that make an extract see of it.
func Meta(m *extracts.Manifest, zone *time.Location) expression.Meta {
	meta := expression.Meta{
		Stream: m.Stream, Extract: m.Number, Date: m.Date.In(zone), Scheduled: m.Scheduled,
		Tags: m.Recipe.Tags, Source: m.Received.Name,
	}
	if from := m.Start(); from.Number > 0 {
		meta.Source, meta.From = from.Ref().String(), from.Stream
	}
	return meta
}
