// Package instructions holds what a script can do. Each instruction is one file and one row of the table below;
// package spec says how to declare one. What several of them share is in columns.go and cells.go.
package instructions

import (
	"slices"
	"strings"

	"github.com/weft/weft/instructions/internal/join"
	"github.com/weft/weft/instructions/spec"
)

// Register adds an instruction for every script. Call it from an init function, as package sql does.
func Register(s *spec.Spec) {
	all = append(all, s)
	slices.SortFunc(all, func(a, b *spec.Spec) int { return strings.Compare(a.Name, b.Name) })
}

// All returns every instruction, in alphabetical order.
func All() []*spec.Spec { return slices.Clone(all) }

var all = []*spec.Spec{
	&addfieldSpec,
	&addrownumbersSpec,
	&aggregateSpec,
	&appendSpec,
	&captureSpec,
	&conflictsSpec,
	&convertSpec,
	&convertdatesSpec,
	&convertnumbersSpec,
	&currencySpec,
	&cutSpec,
	&cutoutSpec,
	&deltaSpec,
	&distinctSpec,
	&expectSpec,
	&expectheaderSpec,
	&explodeSpec,
	&extendmissingSpec,
	&fieldmapSpec,
	&filldatesSpec,
	&filldownSpec,
	&headSpec,
	&join.Spec,
	&loadSpec,
	&mapSpec,
	&meltSpec,
	&pivotSpec,
	&renameSpec,
	&reorderSpec,
	&schemaSpec,
	&selectSpec,
	&setTagsSpec,
	&skipuntilSpec,
	&sortSpec,
	&splitdownSpec,
	&splitfieldSpec,
	&spreadSpec,
	&sumupSpec,
	&windowSpec,
}

// Find returns the instruction of this name, or nil.
func Find(name string) *spec.Spec {
	if i := slices.IndexFunc(all, func(s *spec.Spec) bool { return s.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

// Names returns the names of all instructions.
func Names() []string {
	var names []string
	for _, s := range All() {
		names = append(names, s.Name)
	}
	return names
}
