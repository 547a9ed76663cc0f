package config

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"github.com/weft/weft/cmd/weft/internal/errs"
	"github.com/weft/weft/internal/phrase"
)

// Each is the [each.NAME] tables: for each name, such as client, its entries and their values.
type Each map[string]map[string]map[string]any

// maxStreams bounds what a few lines can declare, since each table in a stream's name multiplies it.
const maxStreams = 10_000

// takenPlaceholders are filled in later, for a fetch or an export.
var takenPlaceholders = []string{"stream", "extract", "date", "time", "from", "to"}

// placeholder matches {name} and {name.key}. It also matches ${NAME}, so that this can be left alone.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$?\{([\pL\d_-]+)(?:\.([^{}]+))?\}`) })

// decode reads weft.toml. Streams with a placeholder in their name are written out first, on the plain tables, so that
// a placeholder works in every setting, of any type.
func (f *File) decode(text []byte) error {
	var plain struct {
		Each    Each                      `toml:"each"`
		Streams map[string]map[string]any `toml:"streams"`
	}
	asWritten := decodeStrictly(text, f)
	if errs.Has[*toml.StrictMissingError](asWritten) || toml.Unmarshal(text, &plain) != nil || len(plain.Each) == 0 {
		return explainTOML(asWritten, true)
	}
	streams, err := plain.Each.expand(plain.Streams)
	if err != nil {
		return fmt.Errorf("%s: %w", FileName, err)
	}
	var all map[string]any
	if err := toml.Unmarshal(text, &all); err != nil {
		return explainTOML(err, true)
	}
	all["streams"] = streams
	if text, err = toml.Marshal(all); err != nil {
		return err
	}
	*f = File{dir: f.dir}
	return explainTOML(decodeStrictly(text, f), false)
}

func (each Each) expand(declared map[string]map[string]any) (map[string]any, error) {
	if err := each.check(); err != nil {
		return nil, err
	}
	streams, origins := map[string]any{}, map[string]string{}
	for _, template := range slices.Sorted(maps.Keys(declared)) {
		choices, err := each.choices(template, maxStreams-len(streams))
		if err != nil {
			return nil, fmt.Errorf("stream %s: %w", phrase.Quote(template), err)
		}
		for _, chosen := range choices {
			x := &expansion{Each: each, chosen: chosen}
			name := x.text(template)
			streams[name] = x.stream(declared[template])
			switch {
			case x.err != nil:
				return nil, fmt.Errorf("stream %s: %w", phrase.Quote(template), x.err)
			case origins[name] != "":
				return nil, fmt.Errorf("the stream %q is declared twice, by %q and by %q; rename one", name, origins[name], template)
			}
			origins[name] = template
		}
	}
	return streams, nil
}

func (each Each) check() error {
	for _, table := range slices.Sorted(maps.Keys(each)) {
		if m := placeholder().FindStringSubmatch("{" + table + "}"); m == nil || m[1] != table || slices.Contains(takenPlaceholders, table) {
			return fmt.Errorf("[each.%s]: {%[1]s} cannot be its placeholder; choose another name, such as client", table)
		}
		for _, entry := range slices.Sorted(maps.Keys(each[table])) {
			for key, value := range each[table][entry] {
				if _, isList := value.([]any); !isList && !isScalar(value) {
					return fmt.Errorf("[each.%s]: %s.%s must be text, a whole number, true, false or a list; put it in quotes",
						table, entry, key)
				}
			}
		}
	}
	return nil
}

// isScalar leaves out fractions, whose digits TOML does not keep.
func isScalar(value any) bool {
	switch value.(type) {
	case string, int64, bool:
		return true
	}
	return false
}

// choices returns each way to choose an entry from every table that a stream's name uses.
func (each Each) choices(name string, limit int) ([]map[string]string, error) {
	all, used := []map[string]string{{}}, map[string]bool{}
	for _, m := range placeholder().FindAllStringSubmatch(name, -1) {
		table := m[1]
		entries, known := each[table]
		switch {
		case !known:
			return nil, fmt.Errorf("there is no [each.%s]; %s", table, phrase.Suggest(table, slices.Sorted(maps.Keys(each))))
		case used[table]:
			continue
		case len(all)*len(entries) > limit:
			return nil, fmt.Errorf("with it the project would have more than %d streams; split the project", maxStreams)
		}
		var more []map[string]string
		for _, before := range all {
			for _, entry := range slices.Sorted(maps.Keys(entries)) {
				more = append(more, maps.Clone(before))
				more[len(more)-1][table] = entry
			}
		}
		all, used[table] = more, true
	}
	return all, nil
}

// expansion makes one stream. It keeps its first error.
type expansion struct {
	Each
	chosen map[string]string // the entry of each table
	err    error
}

func (x *expansion) failf(format string, args ...any) {
	if x.err == nil {
		x.err = fmt.Errorf(format, args...)
	}
}

func (x *expansion) stream(declared map[string]any) map[string]any {
	settings, _ := x.value(declared, toml.Key{"streams", ""}).(map[string]any)
	own, isTable := settings["params"].(map[string]any)
	if len(x.chosen) == 0 || !isTable && settings["params"] != nil {
		return settings
	}
	params := map[string]any{}
	add := func(key string, value any) {
		if params[key] != nil && own[key] == nil {
			x.failf("[each] gives it params.%s twice; rename one, or set it in the stream's params", key)
		}
		params[key] = fmt.Sprint(value)
	}
	for table, entry := range x.chosen {
		add(table, entry)
		for key, value := range x.Each[table][entry] {
			if isScalar(value) {
				add(key, value)
			}
		}
	}
	maps.Copy(params, own)
	settings["params"] = params
	return settings
}

// value returns a copy of the setting at a key, with its placeholders filled in.
func (x *expansion) value(setting any, key toml.Key) any {
	switch setting := setting.(type) {
	case map[string]any:
		filled := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(setting)) {
			filled[name] = x.value(setting[name], append(slices.Clip(key), name))
		}
		return filled
	case []any:
		filled := []any{}
		for _, item := range setting {
			if text, isText := item.(string); isText {
				filled = append(filled, x.text(text))
			} else {
				filled = append(filled, x.value(item, key))
			}
		}
		return filled
	case string:
		// A setting that is not text takes the value as it is, if the placeholder is all that it holds.
		m, want := placeholder().FindStringSubmatch(setting), typeAt[File](key)
		if m != nil && m[0] == setting && want != nil && want.Kind() != reflect.String {
			return x.lookUp(m)
		}
		return x.text(setting)
	}
	return setting
}

func (x *expansion) text(text string) string {
	return placeholder().ReplaceAllStringFunc(text, func(written string) string {
		value := x.lookUp(placeholder().FindStringSubmatch(written))
		if !isScalar(value) {
			x.failf("%s is a list, and stands where text must; use it as a whole setting", written)
		}
		return fmt.Sprint(value)
	})
}

// lookUp returns what a match of [placeholder] stands for. One that is not of [Each] stays as it is.
func (x *expansion) lookUp(m []string) any {
	written, table, key := m[0], m[1], m[2]
	entry, chosen := x.chosen[table]
	entries, known := x.Each[table]
	switch {
	case !known || strings.HasPrefix(written, "$"):
	case !chosen:
		x.failf("it uses %s, but its name does not; put {%s} in the name, to get a stream for each", written, table)
	case key == "":
		return entry
	case entries[entry][key] == nil:
		x.failf("it uses %s, but %s has no %s; add that in [each.%s]", written, entry, key, table)
	default:
		return entries[entry][key]
	}
	return written
}
