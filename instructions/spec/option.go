package spec

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/phrase"
)

// Option describes one option of an instruction.
type Option struct {
	Name, Help string
	Required   bool
	Choices    []string
	// Default is the value as a script would write it, or empty if that is the type's zero.
	Default string
	// Leading says that the option may be given without its name.
	Leading bool
	// NamesStreams says that the value is the name of a stream, or several.
	NamesStreams bool

	// Takes says in words what kind of value the option takes.
	Takes string

	kind    reflect.Type
	index   []int
	routing bool // a field of Routing, not of the instruction's struct
}

var (
	columnType      = reflect.TypeFor[Column]()
	formulaType     = reflect.TypeFor[Formula]()
	assignmentsType = reflect.TypeFor[[]Assignment]()
	durationType    = reflect.TypeFor[time.Duration]()
)

// Options returns all the options that the instruction takes, leading ones first. The caller must not change them.
func (s *Spec) Options() []Option {
	s.declare.Do(func() { s.options = s.findOptions() })
	return s.options
}

// takes reports whether the instruction has such an option.
func (s *Spec) takes(such func(Option) bool) bool { return slices.ContainsFunc(s.Options(), such) }

func (s *Spec) findOptions() []Option {
	options := declared(s.New())
	routing := RoutingOptions()
	switch {
	case s.Source:
		into := routing[1]
		into.Required, into.Help = true, "The subtable to make, or \"main\"."
		options = slices.Insert(options, 1, into)
	case !s.NoRows:
		options = append(options, routing...)
	}
	for i, leading := 0, s.Leading; i < len(options) && leading > 0; i++ {
		if o := &options[i]; !o.IsAssignments() && (!o.routing || o.Required) {
			o.Leading = true
			leading--
		}
	}
	return options
}

// RoutingOptions returns the options that every instruction on rows has.
func RoutingOptions() []Option { return declared(&Routing{}) }

func declared(pointer any) []Option {
	value := reflect.ValueOf(pointer).Elem()
	var options []Option
	for _, field := range reflect.VisibleFields(value.Type()) {
		tag, ok := field.Tag.Lookup("option")
		if !ok {
			continue
		}
		words := strings.Split(tag, ",")
		takes, _ := inWords(field.Type)
		options = append(options, Option{
			Name:         words[0],
			Help:         field.Tag.Get("help"),
			Required:     slices.Contains(words[1:], "required"),
			NamesStreams: slices.Contains(words[1:], "stream"),
			Choices:      strings.FieldsFunc(field.Tag.Get("choices"), func(r rune) bool { return r == '|' }),
			Default:      literal(value.FieldByIndex(field.Index)),
			Takes:        takes,
			kind:         field.Type,
			index:        field.Index,
			routing:      value.Type() == reflect.TypeFor[Routing](),
		})
	}
	return options
}

func literal(value reflect.Value) string {
	switch {
	case value.IsZero():
		return ""
	case value.Type() == durationType:
		return strconv.Quote(phrase.Span(time.Duration(value.Int())))
	case value.Kind() == reflect.String:
		return strconv.Quote(value.String())
	}
	return fmt.Sprint(value)
}

// IsAssignments reports whether the option stands for the arguments of the form {Name} = value.
func (o Option) IsAssignments() bool { return o.kind == assignmentsType }

// IsCommon reports whether the option is one of [RoutingOptions] in its usual meaning.
func (o Option) IsCommon() bool { return o.routing && !o.Required }

// inWords says what an option of a type takes, and what a list of them does.
func inWords(t reflect.Type) (one, many string) {
	switch {
	case t.Kind() == reflect.Pointer:
		return inWords(t.Elem())
	case t.Kind() == reflect.Slice:
		_, many = inWords(t.Elem())
		return many, many
	case t == formulaType, t == assignmentsType.Elem():
		return "a formula", "formulas"
	case t == columnType:
		return "a column", "a list of columns"
	case t == durationType:
		return `a duration such as "36h"`, "a list of durations"
	case t.Kind() == reflect.Bool:
		return "true or false", "true or false, or a list of them"
	case t.Kind() == reflect.String:
		return "text", "a list of texts"
	case t.Kind() == reflect.Int, t.Kind() == reflect.Int64:
		return "a whole number", "a list of whole numbers"
	}
	panic("an option cannot be of type " + t.String() + "; package spec lists those that it can")
}

// Usage returns the shape of a call, with the leading and the required options.
func (s *Spec) Usage() string {
	var parts []string
	more := false
	for _, o := range s.Options() {
		switch {
		case o.IsAssignments():
			parts = append(parts, "{Column} = value, ...")
		case o.Leading:
			parts = append(parts, o.Name)
		case o.Required:
			parts = append(parts, o.Name+" = ...")
		case !o.routing:
			more = true
		}
	}
	usage := strings.Join(parts, ", ")
	if more && !strings.HasSuffix(usage, "...") {
		usage = strings.TrimPrefix(usage+", ...", ", ")
	}
	return s.Name + "(" + usage + ")"
}
