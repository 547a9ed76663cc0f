package spec

// JoinReport is what matched in one join.
type JoinReport struct{}

// Lines returns the report as text.
func (r JoinReport) Lines() []string { return nil }
