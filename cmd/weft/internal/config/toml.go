package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/weft/weft/internal/phrase"
)

func decodeStrictly(text []byte, f *File) error {
	return toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(f)
}

// explainTOML puts the decoder's errors in the user's terms. It quotes no line, because one may hold a secret, and
// names one only if the text was the file as it is written.
func explainTOML(err error, asWritten bool) error {
	if err == nil {
		return nil
	}
	place := func(failure *toml.DecodeError) string {
		if line, column := failure.Position(); asWritten {
			return fmt.Sprintf("%s:%d:%d", FileName, line, column)
		}
		return FileName
	}
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		var all []error
		for _, unknown := range strict.Errors {
			all = append(all, fmt.Errorf("%s: %s", place(&unknown), unknownSetting(unknown.Key())))
		}
		return errors.Join(all...)
	}
	failure, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %s", FileName, strings.TrimPrefix(err.Error(), "toml: "))
	}
	message := strings.TrimPrefix(failure.Error(), "toml: ")
	if want := typeAt[File](failure.Key()); want != nil && strings.HasPrefix(message, "cannot ") {
		message = fmt.Sprintf("%s must be %s", strings.Join(failure.Key(), "."), describe(want))
	}
	return fmt.Errorf("%s: %s", place(failure), message)
}

func unknownSetting(key toml.Key) string {
	name, choices := FirstUnknown[File](key)
	if _, ofStream := fieldsOf(reflect.TypeFor[Stream]())[name]; ofStream && typeAt[File](key[:1]) == nil {
		return fmt.Sprintf("%q is a setting of a stream; put it below [streams.NAME]", name)
	}
	if typeAt[File](toml.Key{name}) != nil {
		return fmt.Sprintf("%q is a setting of the project; put it above the first [streams.NAME]", name)
	}
	return fmt.Sprintf("there is no setting %s; %s", phrase.Quote(name), phrase.Suggest(name, choices))
}

// FirstUnknown returns the first part of a key that names no setting of a T, and the settings that could stand there.
func FirstUnknown[T any](key toml.Key) (name string, choices []string) {
	known := 0
	for known < len(key)-1 && typeAt[T](key[:known+1]) != nil {
		known++
	}
	return key[known], slices.Sorted(maps.Keys(fieldsOf(typeAt[T](key[:known]))))
}

// typeAt returns the type of the setting at a key of a T, or nil if there is none.
func typeAt[T any](key toml.Key) reflect.Type {
	at := reflect.TypeFor[T]()
	for _, part := range key {
		if at.Kind() == reflect.Map {
			at = at.Elem()
		} else {
			at = fieldsOf(at)[part]
		}
		if at == nil {
			return nil
		}
		if at.Kind() == reflect.Pointer {
			at = at.Elem()
		}
	}
	return at
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("toml"), ","); name != "" && name != "-" {
				fields[name] = field.Type
			}
		}
	}
	return fields
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "text in quotes"
	case reflect.Int:
		return "a whole number"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Struct {
			return "a list of tables, each below a [[section]]"
		}
		return `a list of texts, such as ["a", "b"]`
	case reflect.Map:
		if t.Elem().Kind() == reflect.String {
			return `a table of texts in quotes, such as { name = "1.19" }`
		}
	}
	return "a table: a [section] or { name = value }"
}
