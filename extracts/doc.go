// Package extracts is the versioned store of a project's data, and the choice of extracts for a script.
package extracts
