package dsl

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/instructions"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/expression"
)

// Option adds to the language of one script. Give it to [Parse], [Compile] or [ReadFile].
type Option func(*Script)

// WithFunction adds a function of that many arguments. It gets their values as text, with "" for an empty one, and
// gives text. It is called on several cores at once, in no set order, and maybe once for many equal calls. Its error
// stops the run. WithFunction panics if the name is that of a built-in function.
func WithFunction(name string, arguments int, call func(arguments []string) (string, error)) Option {
	if expression.IsBuiltIn(name) {
		panic(fmt.Sprintf("weft: the function %s is built in; choose another name", name))
	}
	return func(s *Script) { s.functions[name] = expression.Function{Arguments: arguments, Call: call} }
}

// WithInstruction adds an instruction. It panics if the name is that of a built-in one.
func WithInstruction(instruction *spec.Spec) Option {
	if instructions.Find(instruction.Name) != nil {
		panic(fmt.Sprintf("weft: the instruction %s is built in; choose another name", instruction.Name))
	}
	return func(s *Script) { s.instructions[instruction.Name] = instruction }
}

// instruction returns the built-in or added instruction of a name, or nil.
func (s *Script) instruction(name string) *spec.Spec {
	return cmp.Or(instructions.Find(name), s.instructions[name])
}
