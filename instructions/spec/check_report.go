package spec

// CheckReport is the result of one quality check.
type CheckReport struct{}

// Lines returns the report as text.
func (r CheckReport) Lines() []string { return nil }
