package expression

import "github.com/weft/weft/internal/expression/pattern"

func patternFunctions() []function {
	return []function{{
		usage: "matches(text, pattern)",
		summary: "Whether the pattern occurs anywhere in the text, like `text matches pattern`. In a pattern, `\\w` and `\\b` " +
			"know only ASCII; `\\pL` is a letter of any language.",
		example: "\"Brand_2026\" matches `(?i)^brand_\\d+$`", result: "true",
		form: plain2(func(text string, p *pattern.Pattern) bool { return p.Matches(text) }),
	}, {
		usage: "regex_extract(text, pattern, group?)",
		summary: "A group of the first match, by number or name; empty if there is no match. " +
			"The default is the first group, or the whole match if the pattern has none.",
		example: "regex_extract(\"Brand_DE_2026\", `_([A-Z]{2})_`)", result: "DE",
		form: withGroups(fn3(regexExtract), groupOrFirst).or(omitted),
	}, {
		usage:   "regex_replace(text, pattern, replacement)",
		summary: "Replaces every match. As in Python, `\\1` and `\\g<name>` in the replacement stand for groups.",
		example: "regex_replace(\"DE_Brand\", `([^_]+)_(.+)`, `\\2 (\\1)`)", result: "Brand (DE)",
		form: withGroups(fn3(regexReplace), (*pattern.Pattern).Template).inserts(2),
	}}
}

// withGroups prepares the third argument, which refers to the groups of the second.
func withGroups[T any](f form, parse func(*pattern.Pattern, string) (T, error)) form {
	prepare := fn2(func(w *work, text string, p *pattern.Pattern) *T {
		parsed, err := parse(p, text)
		if err != nil {
			w.failWith(err)
			return nil
		}
		return &parsed
	})
	return form{3, 3, func(b *binder, args []value) value {
		return f.bind(b, []value{args[0], args[1], prepare.bind(b, []value{args[2], args[1]})})
	}}
}

func groupOrFirst(p *pattern.Pattern, name string) (int, error) {
	if name == omitted {
		return min(p.NumSubexp(), 1), nil
	}
	return p.GroupIndex(name)
}

func regexExtract(_ *work, text string, p *pattern.Pattern, group *int) string {
	return p.First(text).Group(*group)
}

func regexReplace(w *work, text string, p *pattern.Pattern, t *pattern.Template) string {
	replaced, ok := p.Replace(w.Bytes, text, *t, func(length int) bool { return w.mayGrow(text, int64(length)) })
	if !ok || text == "" {
		return ""
	}
	w.Bytes = replaced
	return w.Done()
}
