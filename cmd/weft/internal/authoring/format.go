package authoring

import (
	"strings"

	"github.com/weft/weft/dsl"
	"github.com/weft/weft/internal/durable"
)

// FindScripts returns the paths that are files, and the scripts in those that are folders and below.
func FindScripts(paths []string) ([]string, error) {
	return FindFiles(paths, func(name string) bool { return strings.HasSuffix(name, ".weft") })
}

// FormatFile reports whether a script is not in the standard layout and, if write is set, puts it in that.
func FormatFile(path string, write bool) (changed bool, err error) {
	source, err := dsl.ReadSource(path)
	if err != nil {
		return false, err
	}
	formatted, err := dsl.Format(path, source)
	if err != nil || formatted == source {
		return false, err
	}
	if write {
		err = durable.WriteBytes(path, []byte(formatted))
	}
	return true, err
}
