package expression

import (
	"strings"
	"unicode"
)

func listFunctions() []function {
	return []function{{
		usage: "split(text, separator?, parts?)",
		summary: "The parts between separators, or between runs of spaces; at most so many, of which the last takes " +
			"the rest. As in Python, the method `text.split(separator, cuts)` counts the cuts instead.",
		example: `split("DE_Brand_2026", "_", 2)[1]`, result: "Brand_2026",
		form:   fn3(split).or(omitted, -1),
		method: fn3(splitByCuts).or(omitted, -1),
	}, {
		usage:   "splitAfter(text, separator, parts?)",
		summary: "Like `split`, but each part keeps the separator that ends it.",
		example: `splitAfter("a/b/c", "/")[1]`, result: "b/",
		form: fn3(func(w *work, text, separator string, parts int) list {
			return cutUp(w, text, separator, len(separator), parts)
		}).or(-1),
	}, {
		usage:   "get(list, position)",
		summary: "Like `list[position]`, but empty where the list is too short.",
		example: `get(split("DE_Brand", "_"), 2) ?? "none"`, result: "none",
		form: plain2(func(l list, position int) string {
			item, _ := l.item(position)
			return item
		}),
	}, {
		usage:   "join(list, separator?)",
		summary: "The items as one text.",
		example: `join(split("a_b_c", "_")[1:], " ")`, result: "b c",
		form: fn2(join).inserts(1).or(""),
	}}
}

func split(w *work, text, separator string, parts int) list {
	if separator == omitted && parts != 0 {
		return splitAtSpaces(w, text, parts)
	}
	return cutUp(w, text, separator, 0, parts)
}

func splitByCuts(w *work, text, separator string, cuts int) list {
	if cuts < 0 {
		return split(w, text, separator, -1)
	}
	return split(w, text, separator, cuts+1)
}

// cutUp leaves kept bytes of each separator on the part before it. Negative parts set no limit.
func cutUp(w *work, text, separator string, kept, parts int) list {
	if separator == "" {
		w.failf("the separator is empty; give one, or pick characters with [0] or [0:2]")
	}
	if text == "" || separator == "" || parts == 0 {
		return ""
	}
	for ; parts != 1; parts-- {
		at := strings.Index(text, separator)
		if at < 0 {
			break
		}
		w.addItem(text[:at+kept])
		text = text[at+len(separator):]
	}
	w.addItem(text)
	return list(w.Done())
}

func splitAtSpaces(w *work, text string, parts int) list {
	for ; ; parts-- {
		if text = strings.TrimLeftFunc(text, unicode.IsSpace); text == "" {
			return list(w.Done())
		}
		end := strings.IndexFunc(text, unicode.IsSpace)
		if end < 0 || parts == 1 {
			end = len(text)
		}
		w.addItem(text[:end])
		text = text[end:]
	}
}

func join(w *work, l list, separator string) string {
	return replace(w, strings.TrimSuffix(string(l), itemEnd), itemEnd, separator, -1)
}
