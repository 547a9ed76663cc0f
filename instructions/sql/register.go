package sql

import "github.com/weft/weft/instructions"

// Importing the package is what adds the instruction, so that only the programs that want DuckDB link it.
func init() { instructions.Register(&Spec) }
