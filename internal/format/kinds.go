package format

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/phrase"
)

// kind is a format and its compression, if any.
type kind struct {
	format
	compression *compression
}

// Names returns the formats. Those that are text may be followed by ".gz" or ".zst".
func Names() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.extensions[0])
	}
	return names
}

// kindNamed understands "csv", ".csv" and "csv.gz".
func kindNamed(name string) (kind, bool) {
	var k kind
	name, k.compression = cutCompression(strings.ToLower(name))
	name = strings.TrimPrefix(name, ".")
	i := slices.IndexFunc(formats, func(f format) bool { return slices.Contains(f.extensions, name) })
	if i < 0 {
		return k, false
	}
	k.format = formats[i]
	return k, k.compression == nil || k.encode != nil
}

// kindOf returns the kind that is named, or else the one of a file's extension. Any other file is CSV.
func kindOf(path, named string) (kind, error) {
	bare, compression := cutCompression(strings.ToLower(path))
	k, ok := kindNamed(cmp.Or(named, filepath.Ext(bare)))
	if !ok && named != "" {
		return k, fmt.Errorf("format cannot be %s; use %s", phrase.Quote(named), phrase.QuoteAll(Names(), "or"))
	}
	if !ok {
		k, _ = kindNamed("csv")
	}
	k.compression = cmp.Or(k.compression, compression)
	if k.compression != nil && k.encode == nil {
		return k, fmt.Errorf("%s: %s is compressed already; use the file without .%s",
			path, k.extensions[0], k.compression.extensions[0])
	}
	return k, nil
}
