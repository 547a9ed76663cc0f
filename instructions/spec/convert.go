package spec

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/phrase"
	"github.com/weft/weft/internal/scalar"
)

// convert returns a constant as the type of an option takes it.
func convert(from item, to reflect.Type) (any, bool) {
	text, isText := asText(from.value)
	_, isCell := from.value.(expression.Cell)
	_, isColumn := from.value.(Column)
	switch {
	case isColumn:
		return from.value, true
	case to == columnType && isText:
		return Column{Name: text, At: from.at}, true
	case to == columnType:
		index, ok := asInt(from.value)
		return Column{Index: int(index), ByIndex: true, At: from.at}, ok
	case to == durationType:
		duration, err := time.ParseDuration(text)
		return duration, err == nil && duration > 0
	case to.Kind() == reflect.String:
		return text, isText
	case to.Kind() == reflect.Bool && isCell:
		flag, err := scalar.ParseBool(text)
		return flag, err == nil
	case to.Kind() == reflect.Bool:
		flag, ok := from.value.(bool)
		return flag, ok
	}
	return asInt(from.value)
}

func asText(value any) (string, bool) {
	if cell, ok := value.(expression.Cell); ok {
		return string(cell), true
	}
	text, ok := value.(string)
	return text, ok
}

func asInt(value any) (int64, bool) {
	switch value := value.(type) {
	case scalar.Number:
		return value.Int()
	case expression.Cell:
		n, err := strconv.ParseInt(strings.TrimSpace(string(value)), 10, 64)
		return n, err == nil
	}
	return 0, false
}

func describe(value any) string {
	if text, ok := asText(value); ok {
		return "the text " + phrase.Quote(text)
	}
	switch value := value.(type) {
	case nil:
		return "empty"
	case []any:
		return "a list in a list"
	case scalar.Number:
		return "the number " + value.String()
	}
	return fmt.Sprint(value)
}
