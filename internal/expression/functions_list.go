package expression

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/scalar"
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
		form: pick(func(_ *work, l list, position int) string {
			item, _ := l.item(position)
			return item
		}),
	}, {
		usage:   "join(list, separator?)",
		summary: "The items as one text.",
		example: `join(split("a_b_c", "_")[1:], " ")`, result: "b c",
		form: fn2(join).inserts(1).or(""),
	}, {
		usage:   "any(list, condition)",
		summary: "Whether the condition holds for some item. In it the item is `it`, and `.field` is short for `it.field`.",
		example: `any(split("brand;promo_may", ";"), it startsWith "promo")`, result: "true",
		overItems: (*binder).anyItem,
	}, {
		usage:   "all(list, condition)",
		summary: "Whether the condition holds for every item, as it does in an empty list.",
		example: `all([4, 0], it > 0)`, result: "false",
		overItems: (*binder).allItems,
	}, {
		usage:   "find(list, condition)",
		summary: "The first item for which the condition holds, or else an empty value.",
		example: "find(fromJSON(`[{\"type\": \"sale\", \"value\": 2.50}]`), .type == \"sale\")?.value", result: "2.50",
		overItems: (*binder).findItem,
	}, {
		usage:   "filter(list, condition)",
		summary: "The items for which the condition holds.",
		example: `join(filter(["DE", "", "Brand"], it != ""), "_")`, result: "DE_Brand",
		overItems: (*binder).filterItems,
	}, {
		usage:   "map(list, value)",
		summary: "The value for each item.",
		example: `join(map(split("de, at", ","), upper(trim(it))), "+")`, result: "DE+AT",
		overItems: (*binder).mapItems,
	}, {
		usage:   "uniq(list)",
		summary: "The items without their repeats. Untyped ones are compared as text.",
		example: `join(uniq(split("b;a;b", ";")), ";")`, result: "b;a",
		form: form{1, 1, uniq},
	}, {
		usage:   "sort(list, order?)",
		summary: "The items in the order of `<`, or with `\"desc\"` in the reverse. Empty values come last.",
		example: `join(sort([9, 10, 2.5], "desc"), " ")`, result: "10 9 2.5",
		form: form{2, 2, sortItems}.or("asc"),
	}}
}

func uniq(b *binder, args []value) value {
	l := b.asItems(args[0])
	return b.rearrange(l, func(_ *work, all []string) []string {
		seen := map[string]bool{}
		return slices.DeleteFunc(all, func(item string) bool {
			cell := l.cell(item)
			repeated := seen[cell]
			seen[cell] = true
			return repeated
		})
	})
}

func sortItems(b *binder, args []value) value {
	order, _ := args[1].constantText()
	sign, ok := map[string]int{"asc": 1, "desc": -1}[order]
	if !ok && args[1].kind != kindUnknown {
		return b.errorf(args[1].at, `the order is the same for every row; write "asc" or "desc"`)
	}
	type keyed struct {
		item, key string
		empty     bool
	}
	l := b.asItems(args[0])
	return b.rearrange(l, func(w *work, all []string) []string {
		keys := make([]keyed, len(all))
		for i, item := range all {
			cell := l.cell(item)
			if keys[i] = (keyed{item, cell, cell == ""}); l.kind != kindText {
				keys[i].key, keys[i].empty = strings.Clone(naturalKey(side[string]{w, cell})), scalar.IsMissing(cell)
			}
		}
		slices.SortStableFunc(keys, func(x, y keyed) int {
			return cmp.Or(bit(x.empty)-bit(y.empty), sign*strings.Compare(x.key, y.key))
		})
		for i := range keys {
			all[i] = keys[i].item
		}
		return all
	})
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
