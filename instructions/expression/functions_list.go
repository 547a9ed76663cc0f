package expression

import (
	"strings"
	"unicode"
)

func listFunctions() []function {
	return []function{{
		usage:   "split(text, separator?, splits?)",
		summary: "The parts between separators, or between runs of spaces. As in Python, `splits` is the most cuts to make.",
		example: `"DE_Brand_2026".split("_")[1]`, result: "Brand",
		form: fn3(split).or(omitted, -1),
	}, {
		usage:   "splitAfter(text, separator)",
		summary: "Like `split`, but each part keeps the separator that ends it.",
		example: `splitAfter("a/b/c", "/")[1]`, result: "b/",
		form: fn2(splitAfter),
	}, {
		usage:   "get(list, position)",
		summary: "Like `list[position]`, but empty where the list is too short.",
		example: `get(split("DE_Brand", "_"), 2) ?? "none"`, result: "none",
		form: fn2(func(_ *work, l list, position int) string {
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

func split(w *work, text, separator string, splits int) list {
	switch {
	case !w.canSplit(text, separator):
		return ""
	case separator == omitted:
		return splitAtSpaces(w, text, splits)
	}
	for ; splits != 0; splits-- {
		item, rest, found := strings.Cut(text, separator)
		if !found {
			break
		}
		w.addItem(item)
		text = rest
	}
	w.addItem(text)
	return list(w.Done())
}

func (w *work) canSplit(text, separator string) bool {
	if separator == "" {
		w.failf("the separator is empty; give one, or pick characters with [0] or [0:2]")
	}
	return text != "" && separator != ""
}

func splitAtSpaces(w *work, text string, splits int) list {
	for ; ; splits-- {
		if text = strings.TrimLeftFunc(text, unicode.IsSpace); text == "" {
			return list(w.Done())
		}
		end := strings.IndexFunc(text, unicode.IsSpace)
		if end < 0 || splits == 0 {
			end = len(text)
		}
		w.addItem(text[:end])
		text = text[end:]
	}
}

func splitAfter(w *work, text, separator string) list {
	if !w.canSplit(text, separator) {
		return ""
	}
	for item := range strings.SplitAfterSeq(text, separator) {
		w.addItem(item)
	}
	return list(w.Done())
}

func join(w *work, l list, separator string) string {
	return replace(w, strings.TrimSuffix(string(l), itemEnd), itemEnd, separator, -1)
}
