package authoring

import (
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/weft/weft/instructions"
	"github.com/weft/weft/instructions/spec"
	_ "github.com/weft/weft/instructions/sql" // adds the instruction
	"github.com/weft/weft/internal/expression"
	"github.com/weft/weft/internal/phrase"
)

//go:generate go test -run TestReferenceIsCurrent -update

const generated = "<!-- Made from the declarations by `go generate ./...`. Do not edit. -->\n\n"

// InstructionReference returns the manual's page of instructions, as Markdown.
func InstructionReference() string {
	var page strings.Builder
	page.WriteString(generated + "# Instructions\n\n" +
		"[The script language](language.md) says how calls are written, and `weft help NAME` shows an entry of this page.\n" +
		"Options that appear in a usage line without `=` may be given without their names, in that order. Rows keep their\n" +
		"order unless an entry says otherwise. Every example is a test.\n\n")
	index := [][]string{{"Instruction", "What it does"}}
	for _, s := range instructions.All() {
		index = append(index, []string{fmt.Sprintf("[`%s`](#%[1]s)", s.Name), s.Summary})
	}
	page.WriteString(markdownTable(index))
	page.WriteString("\nEvery instruction that works on rows also takes these. See [subtables](language.md#subtables).\n\n")
	page.WriteString(optionTable(spec.RoutingOptions()))
	for _, s := range instructions.All() {
		page.WriteString(instructionEntry(s))
	}
	return page.String()
}

func instructionEntry(s *spec.Spec) string {
	entry := fmt.Sprintf("\n## %s\n\n`%s`\n\n%s\n\n", s.Name, s.Usage(), description(s))
	if options := slices.DeleteFunc(slices.Clone(s.Options()), spec.Option.IsCommon); len(options) > 0 {
		entry += optionTable(options) + "\n"
	}
	entry += "```weft\n" + strings.TrimSpace(s.Example.Script) + "\n```\n"
	for _, t := range exampleTables(s.Example) {
		for _, row := range t.rows {
			for i, cell := range row {
				row[i] = markdownText.Replace(cell)
			}
		}
		entry += "\n" + t.title + ":\n\n" + markdownTable(t.rows)
	}
	return entry
}

func description(s *spec.Spec) string { return strings.TrimSpace(s.Summary + "\n\n" + s.Details) }

func optionTable(options []spec.Option) string {
	rows := [][]string{{"Option", "Takes", "Meaning"}}
	for _, o := range options {
		rows = append(rows, []string{"`" + optionName(o) + "`", optionValues(o), o.Help})
	}
	return markdownTable(rows)
}

func optionName(o spec.Option) string {
	if o.IsAssignments() {
		return "{Column} = value"
	}
	return o.Name
}

// optionValues says what an option takes, and what holds if it is left out.
func optionValues(o spec.Option) string {
	words := o.Takes
	if len(o.Choices) > 0 {
		words = phrase.QuoteAll(o.Choices, "or")
	}
	switch {
	case o.Required:
		return words + "; required"
	case o.Default != "":
		return words + "; default " + o.Default
	}
	return words
}

type exampleTable struct {
	title string
	rows  [][]string
}

func exampleTables(e spec.Example) []exampleTable {
	var tables []exampleTable
	add := func(title, text string) {
		// The examples are tested, so they parse.
		if rows, _ := csv.NewReader(strings.NewReader(text)).ReadAll(); len(rows) > 0 {
			tables = append(tables, exampleTable{title, rows})
		}
	}
	add("Input", e.Input)
	add("An earlier extract", e.Earlier)
	for _, name := range slices.Sorted(maps.Keys(e.Streams)) {
		add(fmt.Sprintf("The stream %q", name), e.Streams[name])
	}
	add("Result", e.Want)
	return tables
}

// FunctionReference returns the manual's page of functions, as Markdown.
func FunctionReference() string {
	page := generated + "# Functions\n\n" +
		"[Expressions](expressions.md) covers operators, types and empty cells, and `weft help NAME` shows an entry of this\n" +
		"page. Every example is a test.\n"
	functions := slices.DeleteFunc(expression.Functions(), func(f expression.FunctionDoc) bool { return f.Example == "" })
	for i, f := range functions {
		if i == 0 || f.Family != functions[i-1].Family {
			page += "\n## " + f.Family + "\n\n" + markdownTable([][]string{{"Function", "What it gives", "Example", "Result"}})
		}
		page += markdownRow([]string{code(f.Usage), f.Summary, code(f.Example), code(f.Result)})
	}
	return page
}

func code(text string) string {
	switch {
	case text == "":
		return ""
	case strings.Contains(text, "`"):
		return "`` " + text + " ``"
	}
	return "`" + text + "`"
}

var markdownText = strings.NewReplacer("*", `\*`, "<", "&lt;", "\n", "<br>")

func markdownTable(rows [][]string) string {
	text := markdownRow(rows[0]) + strings.Repeat("|---", len(rows[0])) + "|\n"
	for _, row := range rows[1:] {
		text += markdownRow(row)
	}
	return text
}

func markdownRow(cells []string) (text string) {
	for _, cell := range cells {
		text += "| " + strings.ReplaceAll(cell, "|", `\|`) + " "
	}
	return text + "|\n"
}
