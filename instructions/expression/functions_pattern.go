package expression

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"
	"sync"

	"github.com/weft/weft/extracts/table"
)

func patternFunctions() []function {
	return []function{{
		usage:   "matches(text, pattern)",
		summary: "Whether the pattern occurs anywhere in the text, like `text matches pattern`.",
		example: "\"Brand_2026\" matches `(?i)^brand_\\d+$`", result: "true",
		form: fn2(func(_ *work, text string, p *pattern) bool { return p.MatchString(text) }),
	}, {
		usage: "regex_extract(text, pattern, group?)",
		summary: "A group of the first match, by number or name; empty if there is no match. " +
			"The default is the first group, or the whole match if the pattern has none.",
		example: "regex_extract(\"Brand_DE_2026\", `_([A-Z]{2})_`)", result: "DE",
		form: withTemplate(fn3(regexExtract), groupTemplate).or(omitted),
	}, {
		usage:   "regex_replace(text, pattern, replacement)",
		summary: "Replaces every match. As in Python, `\\1` and `\\g<name>` in the replacement stand for groups.",
		example: "regex_replace(\"DE_Brand\", `(\\w+)_(\\w+)`, `\\2 (\\1)`)", result: "Brand (DE)",
		form: withTemplate(fn3(regexReplace), replacementTemplate).inserts(2),
	}}
}

// CompilePattern is [regexp.Compile] with an error that says what to do.
func CompilePattern(text string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(text)
	var fault *syntax.Error
	if !errors.As(err, &fault) {
		return compiled, err
	}
	fix := "correct it, or put a backslash before a character that stands for itself"
	if fault.Code == syntax.ErrInvalidPerlOp || fault.Code == syntax.ErrInvalidEscape || fault.Code == syntax.ErrInvalidNamedCapture {
		fix = "use RE2's syntax, which has no lookahead, lookbehind or back-references"
	}
	return nil, fmt.Errorf("the pattern has a fault at %s: %s; %s", table.Quote(fault.Expr), fault.Code, fix)
}

type pattern struct{ *regexp.Regexp }

func (*pattern) prepare(text string) (setting, error) {
	compiled, err := CompilePattern(text)
	return &pattern{compiled}, err
}

// template is what to make of a match.
type template []templatePiece

// templatePiece is some text, and then a group unless that is negative.
type templatePiece struct {
	text  string
	group int
}

// withTemplate prepares the third argument, which refers to the groups of the second.
func withTemplate(f form, parse func(*pattern, string) (template, error)) form {
	prepare := fn2(func(w *work, p *pattern, text string) *template {
		t, err := parse(p, text)
		if err != nil {
			w.failWith(err)
			return nil
		}
		return &t
	})
	return form{3, 3, func(b *binder, args []value) value {
		return f.bind(b, []value{args[0], args[1], prepare.bind(b, []value{args[1], args[2]})})
	}}
}

func (p *pattern) group(name string) (int, error) {
	group, err := strconv.Atoi(name)
	if err != nil {
		group = p.SubexpIndex(name)
	}
	if group < 0 || group > p.NumSubexp() {
		return 0, fmt.Errorf("the pattern has no group %s; put (...) or (?P<name>...) around the part you want", table.Quote(name))
	}
	return group, nil
}

func groupTemplate(p *pattern, name string) (template, error) {
	if name == omitted {
		return template{{group: min(p.NumSubexp(), 1)}}, nil
	}
	group, err := p.group(name)
	return template{{group: group}}, err
}

var reference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\g<\w*>|\\\d\d?|\\.?|\$\d|\$\{\w+\}`)
})

func replacementTemplate(p *pattern, text string) (template, error) {
	var t template
	for {
		at := reference().FindStringIndex(text)
		if at == nil {
			return append(t, templatePiece{strings.Clone(text), -1}), nil
		}
		piece, found := templatePiece{strings.Clone(text[:at[0]]), -1}, text[at[0]:at[1]]
		name := strings.Trim(strings.TrimPrefix(found, `\g`), `\$<>{}`)
		group, err := p.group(name)
		switch escaped := map[string]string{`\\`: `\`, `\$`: "$", `\n`: "\n", `\t`: "\t"}[found]; {
		case escaped != "":
			piece.text += escaped
		case found[0] == '$' && err == nil:
			return nil, fmt.Errorf("write `\\g<%s>` for that group, or `\\%s` for the text itself", name, found)
		case found[0] == '$':
			piece.text += found
		case err != nil:
			return nil, err
		default:
			piece.group = group
		}
		t, text = append(t, piece), text[at[1]:]
	}
}

// groupText returns the text of a group, given the offsets of a match.
func groupText(text string, match []int, group int) string {
	if match == nil || group < 0 || match[2*group] < 0 {
		return ""
	}
	return text[match[2*group]:match[2*group+1]]
}

func regexExtract(_ *work, text string, p *pattern, t *template) string {
	return groupText(text, p.FindStringSubmatchIndex(text), (*t)[0].group)
}

func regexReplace(w *work, text string, p *pattern, t *template) string {
	if text == "" {
		return ""
	}
	copied := 0
	for _, match := range p.FindAllStringSubmatchIndex(text, -1) {
		w.add(text[copied:match[0]])
		for _, piece := range *t {
			w.add(piece.text)
			if w.add(groupText(text, match, piece.group)); !w.mayGrow(text, int64(len(w.Bytes))) {
				return ""
			}
		}
		copied = match[1]
	}
	w.add(text[copied:])
	return w.Done()
}
