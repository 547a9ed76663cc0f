package authoring

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/cmd/weft/internal/terminal"
	"github.com/weft/weft/instructions"
	"github.com/weft/weft/instructions/spec"
	"github.com/weft/weft/internal/expression"
)

// The topics that list others.
const (
	instructionsTopic = "instructions"
	functionsTopic    = "functions"
)

const helpWidth = 100

// Topics returns the names that [Help] knows.
func Topics() []string {
	topics := append(instructions.Names(), instructionsTopic, functionsTopic)
	for _, f := range expression.Functions() {
		topics = append(topics, f.Name)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// Help describes the instruction and the function of a name, or lists either kind. It reports whether there was any.
func Help(out *terminal.Output, topic string) bool {
	switch topic {
	case instructionsTopic:
		listInstructions(out)
		return true
	case functionsTopic:
		listFunctions(out)
		return true
	}
	s, functions := instructions.Find(topic), expression.Functions()
	if s != nil {
		instructionHelp(out, s)
	}
	i := slices.IndexFunc(functions, func(f expression.FunctionDoc) bool { return f.Name == topic })
	if i >= 0 {
		if s != nil {
			out.Printf("")
		}
		functionHelp(out, functions[i])
	}
	return s != nil || i >= 0
}

// HelpForeign says what weft has for a word of another tool, with the page of that instruction. It reports whether it
// knows the word.
func HelpForeign(out *terminal.Output, word string) bool {
	hint, instead := instructions.Foreign(word)
	if hint == "" {
		return false
	}
	out.Printf("%s", wrap(out, word+": "+hint, ""))
	if instead != nil {
		out.Printf("")
		instructionHelp(out, instead)
	}
	return true
}

func listInstructions(out *terminal.Output) {
	for _, s := range instructions.All() {
		out.Labelf(terminal.Bold, s.Name, "%*s%s", 16-len(s.Name), "", s.Summary)
	}
	out.Printf("\n`weft help NAME` gives the options and an example.")
}

func listFunctions(out *terminal.Output) {
	family := ""
	for _, f := range expression.Functions() {
		if f.Family != family {
			out.Styledf(terminal.Bold, "%s", f.Family)
		}
		out.Printf("  %s", f.Usage)
		family = f.Family
	}
	out.Printf("\n`weft help NAME` describes one.")
}

func functionHelp(out *terminal.Output, f expression.FunctionDoc) {
	out.Styledf(terminal.Bold, "%s", f.Usage)
	out.Printf("\n%s\n", wrap(out, f.Summary, ""))
	switch f.Family {
	case expression.WindowFunctions:
		hint, _ := instructions.Foreign(f.Name)
		out.Printf("It goes in window: %s. `weft help window` has the options.", hint)
	case expression.Aggregates:
		out.Printf("It goes in aggregate, pivot and window; `weft help aggregate` has an example.")
	default:
		out.Printf("  %s\n  gives %s", f.Example, cmp.Or(f.Result, "an empty cell"))
	}
}

func instructionHelp(out *terminal.Output, s *spec.Spec) {
	out.Styledf(terminal.Bold, "%s", s.Usage())
	out.Printf("\n%s\n", wrap(out, description(s), ""))
	out.Styledf(terminal.Bold, "Options:")
	for _, o := range s.Options() {
		out.Labelf(terminal.Bold, "  "+optionName(o), ": %s\n%s", optionValues(o), wrap(out, o.Help, "      "))
	}
	out.Styledf(terminal.Bold, "\nExample:")
	out.Printf("%s", strings.TrimSpace(s.Example.Script))
	for _, t := range exampleTables(s.Example) {
		out.Printf("\n%s:", t.title)
		out.Table(t.rows[0], t.rows[1:])
	}
}

// wrap breaks each line of text between words.
func wrap(out *terminal.Output, text, indent string) string {
	width := min(cmp.Or(out.Width, helpWidth), helpWidth)
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && utf8.RuneCountInString(line+word) >= width {
				lines, line = append(lines, line), ""
			}
			if line == "" {
				line = indent + word
			} else {
				line += " " + word
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
